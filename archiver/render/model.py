"""What passes between a tab and the run. All of it can be pickled, as the tab may be on another machine."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from archiver.model.records import Headers
from archiver.model.site import Link


class Kind(Enum):
    """What a page wants a URL for."""

    FRAME = auto()
    CODE = auto()
    DATA = auto()  # fetch() and XMLHttpRequest
    MEDIA = auto()  # saved, but not played
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class ResourceRequest:
    """A GET request of a page."""

    url: str
    kind: Kind
    page: str  # as it is recorded
    headers: Headers = ()  # those that a script set
    referrer: str | None = None  # as the browser gave it; by default, the page
    cookies_from: tuple[str, ...] = ()  # the page, and what it has loaded that set cookies


@dataclass(frozen=True, slots=True)
class Loaded:
    """The result of a `ResourceRequest`. Status 0 means that the browser gets no response."""

    link: Link | None = None  # None if the URL is not to be recorded
    status: int = 0
    headers: Headers = ()
    body: bytes = b""
    failure: str = ""  # the message of a transient failure
    rule: str | None = None  # the rule that refused it
    reason: str | None = None
    sets_cookie_at: str | None = None  # the URL that was requested, if the response set a cookie


class Loading(Protocol):
    """The interface through which a tab loads resources, here or from a cluster's coordinator."""

    async def load(self, resource: ResourceRequest) -> Loaded: ...


@dataclass(frozen=True, slots=True)
class Source:
    """A page to be shown."""

    url: str  # where the browser believes it to be
    recorded_url: str
    body: bytes
    content_type: str


@dataclass(frozen=True, slots=True)
class View:
    """A page as its scripts left it."""

    markup: str  # without scripts
    text: str  # with that of shadow roots
    has_shadow_roots: bool
    screenshot: bytes | None
    loads: tuple[tuple[Link, Kind, bool], ...]  # and whether each turned out to be a page
    destinations: tuple[str, ...]  # where scripts went, or tried to go
    further_markup: tuple[str, ...]  # of the routes behind `#/`
    shortfall: str  # why it may be incomplete


class NotRendered(Exception):
    """The error of a page that hung or crashed its tab. The message says which."""
