"""The names of one site, and the one spelling under which each of its URLs is recorded."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from archiver.urls import hostname_of, plain_escapes, split, without_reply, without_tracking

NEEDS_TIDYING = re.compile(r"[?%;#]")
LONGEST_CACHED = 500


class Link(NamedTuple):
    """A reference, with its URL as the archive records it."""

    url: str
    roles: int  # Role's bits; plain numbers are several times quicker to compare and to pickle
    written: str | None = None  # the name and escapes that the document used, where they differ


@dataclass(frozen=True, slots=True)
class Site:
    """A site's hostnames, and the rules that give each of its URLs one recorded spelling."""

    origin: str  # the site's URLs are recorded here for good, wherever it moves
    live_origin: str  # and fetched from here
    names: frozenset[str]  # every host that means this site
    separate: tuple[str, ...] = ()  # origins of named hosts that hold a different site
    dead_names: frozenset[str] = frozenset()
    ignored_keys: tuple[str, ...] = ()
    drops_replies: bool = True
    image_cdns: tuple[str, ...] = ()  # patterns for what such a service puts before the original's address

    @property
    def hosts(self) -> frozenset[str]:
        """The hosts that the user named, and those that the front page led to."""
        return self.names | {split(origin).host for origin in self.separate}

    def owns(self, url: str) -> bool:
        """Whether a recorded URL is the site's own, and so is saved with no host folder."""
        return url.startswith(self.origin) and url[len(self.origin) : len(self.origin) + 1] == "/"

    def canonical(self, url: str) -> str:
        return self.link(url, 0).url

    def link(self, url: str, roles: int) -> Link:
        if self.owns(url) and not NEEDS_TIDYING.search(url):
            return Link(url, roles)
        return (_cached_tidied if len(url) <= LONGEST_CACHED else Site._tidied)(self, url, roles)

    def _tidied(self, url: str, roles: int) -> Link:
        url = self._behind_image_cdn(url) or url
        parts = without_tracking(split(without_reply(url) if self.drops_replies else url), self.ignored_keys)
        origin = self._origin_for(parts.scheme, parts.host)
        recorded = origin + plain_escapes(parts.target)
        is_preferred = parts.host in (split(origin).host, split(self.live_origin).host)
        written = (origin if is_preferred else parts.origin) + parts.target
        return Link(recorded, roles, None if written == recorded else written)

    def request_url(self, url: str, written: str | None = None) -> str:
        """What to ask for: the URL as it was written, on the preferred name and scheme."""
        origin = self.live_origin if self.owns(url) else split(url).origin
        return origin + split(written or url).target

    def other_name(self, written: str | None) -> str | None:
        """The URL as written, if that was on a further name that may still answer."""
        if written is None:
            return None
        host = split(written).host
        is_preferred = host in (split(self.origin).host, split(self.live_origin).host)
        return written if host in self.names and not is_preferred and host not in self.dead_names else None

    def _behind_image_cdn(self, url: str) -> str | None:
        """The site's own picture that a CDN's URL stands for. The query only asks the CDN for a size."""
        quoted = _cdn_pattern(self.image_cdns).match(url) if self.image_cdns else None
        if quoted and any(are_twins(quoted["host"].lower(), name) for name in self.names):
            return self.origin + quoted["path"]
        return None

    def _origin_for(self, scheme: str, host: str) -> str:
        if host in self.names and (scheme == "ftp") == self.origin.startswith("ftp:"):
            return self.origin
        if scheme != "ftp":
            for origin in self.separate:
                if split(origin).host == host and not origin.startswith("ftp:"):
                    return origin
        return f"{scheme}://{host}"


# A site's pages share most of their links.
_cached_tidied = lru_cache(maxsize=2048)(Site._tidied)


@cache
def _cdn_pattern(cdns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"https?://(?:{'|'.join(cdns)})(?:https?://)?(?P<host>[^/?#]++)(?P<path>/[^?#]*+)")


def are_twins(host: str, other: str) -> bool:
    """Whether two hosts differ only in `www.` and their port."""
    return hostname_of(host).removeprefix("www.") == hostname_of(other).removeprefix("www.")
