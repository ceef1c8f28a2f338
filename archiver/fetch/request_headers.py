"""What a request says about us, and who is trusted with the secrets."""

import re
from dataclasses import dataclass

import httpx

from archiver.fetch.auth import Auth
from archiver.fetch.cookies import merged
from archiver.fetch.decoding import ACCEPT_ENCODING
from archiver.fetch.session import Session
from archiver.model.records import Headers, Request
from archiver.regexes import regex
from archiver.settings import AccessSettings
from archiver.urls import Parts

SECRET_NAME = regex(r"auth|cookie|token|secret|session|passw|key|signature", re.IGNORECASE)
# Apache and Caddy add this to the ETag of what they compress.
CODING_SUFFIX = regex(r'-(gzip|br|zstd)(?="$)')
Fields = dict[str, tuple[str, str]]  # a header's name and value, by its name in lower case


def _fields(headers: Headers) -> Fields:
    return {name.lower(): (name, value) for name, value in headers}


def recorded_headers(response: httpx.Response) -> Headers:
    """A response's headers as they came, less the values of cookies."""
    headers = ((name.decode("latin-1"), value.decode("latin-1")) for name, value in response.headers.raw)
    return tuple(
        (name, _blanked(value)) if name.lower().startswith("set-cookie") else (name, value)
        for name, value in headers
    )


def _blanked(set_cookie: str) -> str:
    # The attributes go too: some servers fold further cookies in behind them.
    name, equals, _ = set_cookie.partition(";")[0].partition("=")
    return name + equals if equals else ""


@dataclass
class Hosts:
    """The hosts that a run trusts. Discovery updates this as it learns where the site lives."""

    site: set[str]  # only these get secrets
    named: tuple[str, ...]  # the user typed these (globs too), so they may be private addresses
    is_secure: bool = False  # the site is on https, so secrets never go over anything else

    def trusts(self, parts: Parts) -> bool:
        return parts.host in self.site and (parts.scheme == "https" or not self.is_secure)


class RequestHeaders:
    """The source of each request's headers: the user agent, the user's own headers, cookies and passwords."""

    def __init__(self, user_agent: str, access: AccessSettings, hosts: Hosts, auth: Auth) -> None:
        self.hosts, self.auth = hosts, auth
        self._usual = _fields(
            (("User-Agent", user_agent), ("Accept", "*/*"), ("Accept-Encoding", ACCEPT_ENCODING))
        )
        lines = [line.partition(":") for line in access.header]
        given = tuple((name.strip(), value.strip()) for name, _, value in lines)
        self._site_fields = _fields(tuple(pair for pair in given if pair[0].lower() != "cookie"))
        self.session = Session(access, hosts.trusts)

    def prepare(self, request: Request, parts: Parts, resuming: Headers) -> tuple[httpx.Request, Headers]:
        """The request to send, and those of its headers that may be recorded."""
        is_trusted = self.hosts.trusts(parts)
        secret = self._site_fields if is_trusted else {}
        own = _fields(request.headers)
        usual = {"host": ("Host", parts.host), **self._usual, **_fields(request.default_headers)}
        fields = {**usual, **secret, **_validators(request), **own}
        given_cookies = fields.pop("cookie", ("", ""))[1]
        recorded = tuple(
            pair
            for key, pair in fields.items()
            if pair[1] and key not in secret and not (key in own and SECRET_NAME.search(key))
        )
        if given_cookies or "cookie" not in own:
            fields["cookie"] = ("Cookie", merged(given_cookies, self.session.header_for(request, parts)))
        fields |= _fields(resuming)
        headers = [(name.encode(), value.encode()) for name, value in fields.values() if value]
        # A password inside a link is the page's, not the user's, and is left out.
        url = request.url if "@" not in request.url else parts.origin + parts.target
        outgoing = httpx.Request("GET", url, headers=headers, stream=httpx.ByteStream(b""))
        if is_trusted:
            self.auth.sign(outgoing, parts)
        return outgoing, recorded

    def meet_challenge(self, refusal: httpx.Response, parts: Parts) -> bool:
        has_own_header = "authorization" in self._site_fields
        return self.hosts.trusts(parts) and not has_own_header and self.auth.meet_challenge(refusal, parts)


def _validators(request: Request) -> Fields:
    """A validator that is not plain ASCII is left out: it would be sent changed, and never match."""
    etag = request.etag
    if etag and (plain := CODING_SUFFIX.sub("", etag)) != etag:
        # Apache compares with the ETag that it had before the suffix. Other servers want it as they sent it.
        etag = f"{plain}, {etag}"
    pairs = (("If-None-Match", etag), ("If-Modified-Since", request.last_modified))
    return {name.lower(): (name, v) for name, v in pairs if v and v.isascii() and v.isprintable()}
