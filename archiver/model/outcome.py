"""What goes into a visit and what comes out. Both are frozen and can be pickled."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from archiver.model.records import Cause, PageInfo, Response, State
from archiver.model.site import Link


@dataclass(frozen=True, slots=True)
class StoredCopy:
    """The good copy that the archive already has of a URL."""

    id: int  # of its capture
    digest: str
    media_type: str
    fingerprint: str = ""
    text_hash: str = ""
    title: str = ""
    is_current: bool = True  # false once the site has answered with something else
    etag: str | None = None
    last_modified: str | None = None
    snapshot: str | None = None  # its digest
    screenshot: str | None = None
    is_unread: bool = False  # it was not searched for links, so even the same bytes must be read again


class Capture(NamedTuple):
    """A stored response that a file is to show, with its body if that is a document."""

    url_id: int
    url: str
    encoding: str | None
    page_folder: str | None
    digest: str
    size: int
    media_type: str
    headers: str
    packed: bytes | None


class Trail(NamedTuple):
    """The way by which a browser comes to a URL. It decides the request's Referer and its further cookies."""

    referrer: str | None = None  # a page or a stylesheet
    loaders: tuple[str, ...] = ()  # the page that names it, and the files between, if they set cookies
    redirects: tuple[str, ...] = ()  # those that lead to it and set cookies, in order
    is_linked: bool = True  # a visitor can also come straight to it, without those redirects
    is_start: bool = False  # the user typed it, or a URL that redirects to it


NO_TRAIL = Trail()


@dataclass(frozen=True, slots=True)
class QueuedUrl:
    """A URL that is due for a visit."""

    id: int
    url: str
    roles: int
    pass_number: int = 0
    rank: int = 0
    written: str | None = None
    encoding: str | None = None  # of the page that named it, which a stylesheet or script falls back on
    copy: StoredCopy | None = None
    max_size: int | None = None  # what is left of the run's --max-bytes
    is_health_check: bool = False  # fetched only to see how the site is doing
    overruled: str | None = None  # the digest of the version that `archiver restore` replaced with `copy`
    redirects: bool = False  # when it was last fetched
    page_folder: str | None = None  # of the page that loads it, against which a script's strings resolve
    trail: Trail = NO_TRAIL

    @property
    def position(self) -> tuple[int, int, str]:
        """The order in which URLs are visited and named."""
        return self.pass_number, self.rank, self.url


class Staged(NamedTuple):
    """A finished file that waits to be renamed into place."""

    digest: str
    size: int
    mtime: int


class SpeculativeFile(NamedTuple):
    """A page's file, made while the page was read. It is used if what it assumed turns out true."""

    path: str
    link_targets: dict[str, str | None]
    temporary: str
    staged: Staged


class Packed(NamedTuple):
    digest: str
    packed: bytes


@dataclass(frozen=True, slots=True)
class Extracted:
    """What reading a document gave."""

    info: PageInfo = field(default_factory=PageInfo)  # less its references
    links: tuple[Link, ...] = ()
    packed: bytes | None = None  # the original, compressed; None for a file that is saved as it came
    has_words: bool = True  # whether it passes --word-filter
    snapshot: Packed | None = None  # UTF-8 with a byte order mark, which outranks the original's header
    screenshot: Packed | None = None
    speculative: SpeculativeFile | None = None


class Trace(NamedTuple):
    """What a change left and took away, as hashes. Look-alikes lost different text and have the same left."""

    left: frozenset[int]
    lost: frozenset[int]


class Comparison(NamedTuple):
    """A response beside the copy that it would replace."""

    doubt: str | None = None  # why it looks like decay
    trace: Trace | None = None  # if it has lost most of the copy's content


NO_COMPARISON = Comparison()


@dataclass(frozen=True, slots=True)
class Outcome:
    """The result of visiting one URL."""

    queued: QueuedUrl
    state: State  # PENDING means that the run's byte limit left no room for it
    response: Response | None = None
    media_type: str = ""
    extracted: Extracted = Extracted()
    is_unchanged: bool = False
    redirect: Link | None = None
    fragment: str = ""
    rule: str | None = None  # the Rule that skipped it, or the Cause of its failure
    reason: str | None = None
    failure_status: int | None = None
    host_down: bool = False
    is_overruled: bool = False  # unchanged since `archiver restore` chose another version
    comparison: Comparison = NO_COMPARISON

    @property
    def status(self) -> int | None:
        return self.response.status if self.response else self.failure_status

    @property
    def size(self) -> int:
        return self.response.body.size if self.response and self.response.body else 0

    @property
    def is_new_version(self) -> bool:
        return self.state is State.SAVED and not self.is_unchanged

    @property
    def is_doubtful(self) -> bool:
        return self.rule == Cause.DOUBTFUL

    def without_file(self) -> "Outcome":
        """For a run that writes no mirror: a body that is no document is of no further use."""
        if self.response is None or self.extracted.packed is not None:
            return self
        self.discard()
        return replace(self, response=replace(self.response, body=None))

    def discard(self) -> None:
        if self.response and self.response.body:
            self.response.body.discard()
