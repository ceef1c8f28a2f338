"""Frozen values that pass between the parts. All of them can be pickled."""

import json
from dataclasses import dataclass
from enum import IntFlag, StrEnum
from pathlib import Path
from typing import NamedTuple

from archiver import open_files

Headers = tuple[tuple[str, str], ...]


def header(headers: Headers, name: str) -> str | None:
    """The first value of a header, whose `name` is given in lower case."""
    for key, value in headers:
        if key.lower() == name:
            return value
    return None


def encoded_headers(headers: Headers) -> str:
    return json.dumps(headers, separators=(",", ":"))


def decoded_headers(encoded: str) -> Headers:
    return tuple((name, value) for name, value in json.loads(encoded))


class Role(IntFlag):
    """Why a document names a URL. The numbers are stored in archives."""

    LINK = 1  # a reader goes there
    ASSET = 2  # a browser loads it to show the document
    FRAME = 4  # a page shown inside the document
    GUESS = 8  # looks like a file's address in a script or data; it may not exist
    MENTION = 16  # relinked if it is saved for another reason, never fetched for this one
    FOLDER = 32  # a prefix that a script appends to; relinked as a folder, never fetched
    BESIDE = 64  # with ASSET or GUESS: a script builds this name, so the file must keep it
    TERM_FEED = 128  # with LINK: the feed of one post, term, author or search
    OBSERVED = 256  # `archiver check` saw a browser ask for it, though no document may name it
    IF_SAVED = 512  # with another role: an engine takes the reference out unless its URL is saved
    PAGE_GUESS = 1024  # looks like a page's address in a script or data; it may not exist
    DATA = 2048  # a script seems to load it, whatever its type: JSON, text or a piece of HTML
    JOINED = 4096  # with a guess: its address was put together from two documents
    INSERTED = 8192  # with DATA: jQuery's `load` puts it into the page


GUESSES = Role.GUESS | Role.PAGE_GUESS | Role.DATA


class Reference(NamedTuple):
    """A URL that a document names."""

    url: str  # absolute, without its fragment
    role: Role
    tag: str = ""
    attribute: str = ""
    # False where a relative URL would not be resolved against this document, as in a script's strings.
    may_be_relative: bool = True
    # True where a path from the top of the mirror will do instead, as `documents/rooting.js` completes it.
    may_be_rooted: bool = False


class UrlTemplate(NamedTuple):
    """An address that a script completes with a value which another document may give."""

    name: str  # of the variable
    before: str  # the start of an absolute URL; empty if the value is a folder's URL
    after: str
    roles: int


# The name of a template that is relative to each page that loads its script. Its start is the script's URL.
EACH_PAGE = "#page"
FOLDER_MARK = "/"  # ends the name of a value that is a folder's URL


class PageFolder(NamedTuple):
    """The folder against which the strings of a page's scripts resolve."""

    url: str
    has_left: bool = False  # the page's file will lie elsewhere, so that no relative URL would work

    def pack(self) -> str:
        """Its form in the column `page_folder`. No folder's URL has a fragment, so "#" can mark the flag."""
        return f"{self.url}#" if self.has_left else self.url

    @classmethod
    def unpack(cls, packed: str) -> "PageFolder":
        return cls(packed.removesuffix("#"), packed.endswith("#"))


class NamedValue(NamedTuple):
    """A folder's URL, a file's name or an id, which a document gives under a variable's name."""

    name: str
    value: str


class Installation(NamedTuple):
    """What a page says about one piece of software that made it."""

    engine: str  # the engine's name
    home: str  # the URL of the folder in which it is installed
    shortlink: str | None = None  # an alias of the page, which the software would redirect to it
    mentions: tuple[Reference, ...] = ()  # the targets of tags that the engine takes out, and what it adds


@dataclass(frozen=True, slots=True)
class PageInfo:
    """What one look at a document found."""

    references: tuple[Reference, ...] = ()  # distinct, in document order
    title: str = ""
    fingerprint: str = ""  # of the markup less nonces, tokens and generated-at comments; on request
    text_hash: str = ""  # of the visible text and the images; pages only
    shape_hash: str = ""  # the same with the text's numbers and date words left out
    installations: tuple[Installation, ...] = ()  # of the engines that recognise the page
    locked: bool = False  # a page behind a password
    challenge: str | None = None  # whose bot check this page is
    uses_modules: bool = False
    has_script: bool = False
    has_form: bool = False  # one that posts to the site, and that no engine tells of
    is_app_shell: bool = False  # scripts, and next to no text or links
    unparsed: str | None = None  # why the document was not read: a limit on input, or an error
    encoding: str = ""  # its WHATWG name, which stylesheets and scripts inherit from a page
    templates: tuple[UrlTemplate, ...] = ()
    named_values: tuple[NamedValue, ...] = ()
    base_folder: str | None = None  # the URL of the folder that the page's `<base>` names

    @property
    def shortlink(self) -> str | None:
        return next((found.shortlink for found in self.installations if found.shortlink), None)


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    headers: Headers = ()  # added to, or replacing, the usual ones; an empty value removes one
    etag: str | None = None
    last_modified: str | None = None
    max_size: int | None = None
    # Asks whether the host is up: one short attempt, ahead of the queue, even if the host counts as down.
    is_health_check: bool = False
    default_headers: Headers = ()  # they replace the usual ones, and yield to the user's --header
    is_probe: bool = False  # it is no visit, as for robots.txt or a sitemap
    opens_session: bool = False  # the cookies that the response sets go with every later request
    cookies_from: tuple[str, ...] = ()  # URLs whose cookies it carries, beside those of the session
    tokens_from: tuple[str, ...] = ()  # the same, but without cookies that hold a choice, such as a language


@dataclass(frozen=True, slots=True)
class Body:
    """A whole, decoded body: `data` when it is small, else a `file` that the receiver must move or remove."""

    digest: str  # SHA-256, in hex
    size: int
    data: bytes | None = None
    file: Path | None = None

    def read(self, size: int = -1) -> bytes:
        if self.file is None:
            data = self.data or b""
            return data if size < 0 else data[:size]
        with self.file.open("rb") as stream:
            return stream.read(size)

    def discard(self) -> None:
        if self.file is not None:
            open_files.discard(self.file)


@dataclass(frozen=True, slots=True)
class Response:
    """A response that a retry would not change: 2xx, 3xx, or 4xx other than 408 and 429."""

    url: str
    status: int
    headers: Headers  # as received (latin-1), less cookie values
    request_headers: Headers  # as sent, less every secret
    fetched_at: float
    body: Body | None  # None for 304, redirects and bodies that the caller declined
    location: str | None = None  # a redirect's target, as text; it may be relative or malformed
    wire_bytes: int = 0


class Cause(StrEnum):
    """Why a fetch failed. The values are stored in archives."""

    DNS = "dns"
    TLS = "tls"
    CONNECTION = "connection"
    PROXY = "proxy"
    TIMEOUT = "timeout"
    BROKEN_BODY = "broken-body"
    SERVER = "server"  # 5xx or 408
    THROTTLED = "throttled"
    CHALLENGE = "challenge"
    DOUBTFUL = "doubtful"  # it looks like decay beside the copy that it would replace
    PLUGIN = "plugin"
    LOG_IN = "log-in"  # the site answered as it does to a visitor who is not logged in
    UNWRITTEN = "unwritten"  # it is saved as it came, because its links could not be rewritten
    UNREAD = "unread"  # it is saved as it came, and was not searched for links
    IN_USE = "in-use"  # another program has locked the copy, so the response cannot be compared with it
    # A retry cannot help with these.
    TOO_LARGE = "too-large"
    BOMB = "compression-bomb"
    PRIVATE_ADDRESS = "private-address"
    BAD_URL = "bad-url"
    NOT_CAPTURED = "not-captured"  # the run's source, such as a WARC file, lacks the URL


@dataclass(frozen=True, slots=True)
class Failure:
    """A fetch that got no usable response, after its retries."""

    url: str
    cause: Cause
    message: str  # one line: what happened and what may fix it
    status: int | None = None
    host_down: bool = False  # the host has given nothing but failures for a long while


class State(StrEnum):
    """Where a URL stands. The values are stored in archives."""

    PENDING = "pending"
    SAVED = "saved"
    REDIRECT = "redirect"
    DEAD = "dead"
    FAILED = "failed"
    SKIPPED = "skipped"
