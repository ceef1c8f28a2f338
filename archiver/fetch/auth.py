"""Basic and Digest log-in, with the password from --auth, ARCHIVER_AUTH or .netrc."""

import netrc
import os
import re
from pathlib import Path

import httpx

from archiver.errors import UsageError
from archiver.urls import Parts

DIGEST_CHALLENGE = re.compile(r"(?:^|,)\s*(digest\s.*)", re.IGNORECASE)


class Login:
    def __init__(self, auth: str | None) -> None:
        self._given = auth or os.environ.get("ARCHIVER_AUTH")
        if self._given and ":" not in self._given:
            raise UsageError("ARCHIVER_AUTH is not a user, a colon and a password. Example: user:password")
        self._netrc = {} if self._given else _netrc_machines()
        self._methods: dict[str, httpx.Auth] = {}  # by origin, once it has said which it wants

    def _password_for(self, parts: Parts) -> tuple[str, str] | None:
        if self._given:
            user, _, password = self._given.partition(":")
            return user, password
        return self._netrc.get(parts.host) or self._netrc.get(parts.hostname)

    def sign(self, request: httpx.Request, parts: Parts) -> None:
        """Over plain http nothing is sent unasked: Basic would give away a password that Digest hides."""
        password = self._password_for(parts)
        if password and "authorization" not in request.headers:
            unasked = None if parts.scheme == "http" else httpx.BasicAuth(*password)
            if method := self._methods.get(parts.origin, unasked):
                next(method.sync_auth_flow(request))

    def answer_challenge(self, refusal: httpx.Response, parts: Parts) -> bool:
        """Sign the refused request as its 401 asks. False if there is nothing new to try."""
        password = self._password_for(parts)
        if not password:
            return False
        request = refusal.request
        method = _answer_digest(refusal, password)
        if method is None:
            offers = refusal.headers.get("www-authenticate", "basic").lower()
            if "authorization" in request.headers or ("digest" in offers and "basic" not in offers):
                return False
            method = httpx.BasicAuth(*password)
            next(method.sync_auth_flow(request))
        self._methods[parts.origin] = method
        return True


def _answer_digest(refusal: httpx.Response, password: tuple[str, str]) -> httpx.Auth | None:
    for line in refusal.headers.get_list("www-authenticate"):
        if challenge := DIGEST_CHALLENGE.search(line):
            method = httpx.DigestAuth(*password)
            flow = method.sync_auth_flow(refusal.request)
            next(flow)
            headers = {b"www-authenticate": challenge[1].encode()}
            try:
                flow.send(httpx.Response(401, headers=headers, request=refusal.request))
            except (httpx.ProtocolError, KeyError, ValueError, NotImplementedError, StopIteration):
                continue  # malformed, or an algorithm that httpx lacks
            return method
    return None


def _netrc_machines() -> dict[str, tuple[str, str]]:
    """The named machines only: a `default` entry would hand its password to any site that is archived."""
    try:
        machines = netrc.netrc(os.environ.get("NETRC") or Path.home() / ".netrc").hosts
    except (OSError, RuntimeError, UnicodeError, netrc.NetrcParseError):
        return {}
    machines.pop("default", None)
    return {name.lower(): (user, password or "") for name, (user, _, password) in machines.items()}
