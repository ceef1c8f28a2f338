"""Parsing, comparing and tidying URLs by the WHATWG rules that browsers follow."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

import ada_url

SCHEMES = ("http://", "https://", "ftp://")
ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
UNRESERVED = frozenset("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~")
TRACKING_KEY = re.compile(
    r"utm_\w+|(fb|g|d|ms|y|tw|tt)clid|msclkid|[gw]braid|gad_source|mc_[ce]id|_ga|_gl|_hs(enc|mi)|igshid|mkt_tok"
    r"|(pk|mtm)_(campaign|kwd|source|medium)|srsltid"
    r"|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid|sessid",
    re.IGNORECASE,
)
# These names also number real things (a story, a conference session), so the value must look random.
SESSION_PAIR = re.compile(
    r"(sid|s|sess(ion)?[_-]?(id|key|token)?|\w{1,12}sess(ion)?_?id)=(?=\w*\d)(?=\w*[a-z])[0-9a-z]{26,}",
    re.IGNORECASE,
)
REPLY_PAIR = re.compile(r"replytocom=\d*")
PATH_SESSION = re.compile(r";(jsessionid|phpsessid|sid)=[^/;]*", re.IGNORECASE)


class Parts(NamedTuple):
    scheme: str
    host: str  # with the port, if it is not the scheme's own
    path: str
    query: str

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}"

    @property
    def target(self) -> str:
        return f"{self.path}?{self.query}" if self.query else self.path

    @property
    def hostname(self) -> str:
        return hostname_of(self.host)

    @property
    def extension(self) -> str:
        name = self.path.rpartition("/")[2]
        return name.rpartition(".")[2].lower() if "." in name else ""


@lru_cache(maxsize=1024)  # each part of a visit splits the same few URLs
def split(url: str) -> Parts:
    """The parts of a URL that `join` has made, less any user, password and fragment."""
    scheme, _, rest = url.partition("://")
    authority, _, rest = rest.partition("/")
    path, _, query = rest.partition("#")[0].partition("?")
    return Parts(scheme, authority.rpartition("@")[2], "/" + path, query)


def hostname_of(host: str) -> str:
    return host if host.endswith("]") else host.rsplit(":", 1)[0]


def join(base: str, reference: str) -> str | None:
    """The absolute URL, or None if it is malformed or of a scheme that is never fetched."""
    try:
        url = ada_url.join_url(base, reference)
    except ValueError:
        return None
    return url if url.startswith(SCHEMES) else None


def plain_escapes(text: str) -> str:
    """One spelling for escapes that mean the same."""
    return ESCAPE.sub(_plain_escape, text) if "%" in text else text


def _plain_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if character in UNRESERVED else match[0].upper()


def without_tracking(parts: Parts, ignored_keys: Collection[str] = ()) -> Parts:
    """The URL less its tracking and session parameters, and those that match `ignored_keys`."""
    if not parts.query and ";" not in parts.path:
        return parts
    pairs = (_without_leading_session(pair) for pair in parts.query.split("&"))
    kept = [pair for pair in pairs if not _is_ignored(pair, ignored_keys)]
    return parts._replace(path=PATH_SESSION.sub("", parts.path), query="&".join(kept))


def without_reply(url: str) -> str:
    """The page of which a reply link is a copy."""
    if "replytocom=" not in url:
        return url
    address, _, query = url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not REPLY_PAIR.fullmatch(pair))
    return f"{address}?{kept}" if kept else address


def _without_leading_session(pair: str) -> str:
    """Some forums part parameters with semicolons, as in `PHPSESSID=1f;topic=7`."""
    first, _, rest = pair.partition(";")
    return rest if "=" in rest and _is_ignored(first, ()) else pair


def _is_ignored(pair: str, ignored_keys: Collection[str]) -> bool:
    key = pair.partition("=")[0]
    if TRACKING_KEY.fullmatch(key) or SESSION_PAIR.fullmatch(pair):
        return True
    return any(fnmatchcase(key, ignored) for ignored in ignored_keys)


def typed_url(text: str) -> str:
    """A URL that a person typed. Its scheme may be missing, and stays so."""
    has_scheme = "://" in text
    try:
        url = ada_url.URL(text if has_scheme else f"ws://{text}")
    except ValueError:
        raise ValueError("it is not a web address") from None
    if url.username or url.password:
        raise ValueError("a user and password belong in --auth, which is never saved")
    if not re.fullmatch(r"[\w.-]+|\[[0-9a-f:]+\]", url.hostname):
        raise ValueError("its hostname is not valid")
    url.hash = ""
    if not has_scheme:
        port = ":80" if re.match(r"[^/]*:80(/|$)", text) else ""
        return f"{url.host}{port}{url.pathname}{url.search}"
    if not url.href.startswith(SCHEMES):
        raise ValueError("only http, https and ftp addresses can be archived")
    return url.href


def typed_hostname(text: str) -> str:
    """A hostname that a person typed, with the scheme if they gave one."""
    url = typed_url(text)
    if "/" in url.rpartition("://")[2].removesuffix("/"):
        raise ValueError(f"it has a path; to archive one folder, give it as a start URL: archiver {url}")
    return url.removesuffix("/")
