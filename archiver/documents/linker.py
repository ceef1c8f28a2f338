"""Resolves the URLs written in one document, and gets from the caller what to write instead."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import quote_from_bytes, unquote

import webencodings  # type: ignore[import-untyped]

from archiver import limits
from archiver.documents import guesses
from archiver.documents.charset import UTF8
from archiver.documents.model import Relink
from archiver.model.records import NamedValue, Reference, Role, UrlTemplate
from archiver.regexes import regex
from archiver.urls import SCHEMES, join, split

CONTROLS_AND_SPACE = "".join(map(chr, range(33)))
# Paths that the URL standard would copy unchanged: no dot segment, and nothing to escape.
PLAIN_PATH = regex(r"/|/?[\w-][\w.-]*+(?:/[\w-][\w.-]*+)*+/?", re.ASCII)
FULL_URL = regex(r"(?:https?:/)?/")  # needs no more of the base than its origin
WITH_PATH = regex(r"[^?:]++(?:\?|\Z)")  # needs no more than its folder
PLACEHOLDER = regex(r"\{\{|\{%|<%|\$\{|<\?")
NOT_ASCII = regex(r"[^\0-\x7f]+")
UNSAFE = regex(r"""[\0-\x20"'<>\\`\x7f]""")
NOT_PATH = regex(r"\Ahttps?://[^/]*|[?#].*", re.DOTALL)
LOADED_BY_SCRIPTS = int(Role.DATA | Role.GUESS)
LONGEST_CACHED = 500
_cached_join = lru_cache(maxsize=8192)(join)


@dataclass(slots=True)
class Notes:
    """What a document and its scripts show besides references."""

    templates: dict[UrlTemplate, None] = field(default_factory=dict)
    named_values: dict[NamedValue, None] = field(default_factory=dict)
    base_folder: str | None = None  # of the page's `<base>`
    has_made_up_folder: bool = False  # a program makes the page, so no file lies beside it
    needs_rooting: bool = False  # they will ask for paths from the top of the host: see `rooting.py`


class Linker:
    """The resolver of one document's URLs. It calls `relink` once for each distinct reference."""

    def __init__(
        self, base: str, encoding: str, relink: Relink, page: str = "", notes: Notes | None = None
    ) -> None:
        self.base, self.encoding = base, encoding
        self.page = page  # the whole markup, if the document is a page
        self.module_folders: dict[str, str] = {}  # by prefix, from the page's import map
        self.relink, self.notes = relink, notes or Notes()
        self._allows_relative = True
        self._cache: dict[Reference, str | None] = {}
        address = base.partition("#")[0].partition("?")[0]
        self.origin = "/".join(address.split("/", 3)[:3])
        self.folder = address[: address.rfind("/") + 1] if address != self.origin else address + "/"

    def based_on(self, href: str) -> "Linker":
        """A linker for the part of the document to which a base URL applies."""
        base = self.resolve(href.partition("#")[0]) or self.base
        linker = Linker(base, self.encoding, self.relink, self.page, self.notes)
        linker._cache, linker._allows_relative = self._cache, self._allows_relative
        return linker

    def absolute_only(self) -> "Linker":
        """A linker for the part of the document in which no relative URL may be written."""
        linker = self.based_on(self.base)
        linker._allows_relative = False
        return linker

    def resolve(self, address: str) -> str | None:
        """The absolute URL for an address with no fragment, or None if it is never fetched."""
        if PLAIN_PATH.fullmatch(address):
            return (self.origin if address[0] == "/" else self.folder) + address
        if address[:5].lower() == "data:" or PLACEHOLDER.search(address):
            return None
        if not address.isascii():
            address = _with_encoded_query(address, self.encoding)
        address = address.strip(CONTROLS_AND_SPACE)
        if len(address) <= LONGEST_CACHED and FULL_URL.match(address):
            return _cached_join(self.origin, address)
        if len(address) <= LONGEST_CACHED and WITH_PATH.match(address):
            return _cached_join(self.folder, address)
        return join(self.base, address)

    def meanings(self, address: str) -> list[str]:
        """The absolute URLs that an address may stand for."""
        return list(filter(None, [self.resolve(address)]))

    def link(
        self,
        written: str,
        role: Role,
        tag: str = "",
        attribute: str = "",
        may_be_relative: bool = True,
        may_be_rooted: bool = False,
    ) -> str | None:
        """What to write instead, or None to leave it. Only its fragment can hold quotes or spaces."""
        address, mark, fragment = written.strip(CONTROLS_AND_SPACE).partition("#")
        url = self.resolve(address) if address else None
        if url is None or len(url) > limits.URL_LENGTH * 4:
            return None
        allows = self._allows_relative
        reference = Reference(url, role, tag, attribute, may_be_relative and allows, may_be_rooted and allows)
        try:
            relinked = self._cache[reference]
        except KeyError:
            relinked = self._cache[reference] = _escaped(self.relink(reference))
        if relinked is None:
            return None
        if relinked == url == address:
            return written
        # The addresses in data stay rooted, and they are used by the page that loads the data.
        if int(role) & LOADED_BY_SCRIPTS and (role & Role.DATA or guesses.names_data(url)):
            self.notes.needs_rooting = True
        return relinked.partition("#")[0] + mark + fragment if mark else relinked

    def link_from_top(self, written: str, role: Role, tag: str = "", attribute: str = "") -> str | None:
        """Like `link`, for a rooted or absolute address that must be right on any page.

        A path stays as it is written if a static host would find the saved file there, because scripts
        compare paths too.
        """
        relinked = self.link(written, role, tag, attribute, may_be_relative=False, may_be_rooted=True)
        if relinked is None or self.is_live(written, relinked):
            return relinked
        if written.startswith("/") and not written.startswith("//"):
            old, new = (unquote(NOT_PATH.sub("", address)) for address in (written, relinked))
            if new in (old, f"{old}/", f"{old.removesuffix('/')}/index.html"):
                relinked = written
        self.notes.needs_rooting |= not guesses.is_absolute(relinked)
        return relinked

    def way_to_top(self) -> str | None:
        """The URL of the top of the copy. None if that is known to be the top of a host."""
        top = Linker.link(self, f"{self.origin}/", Role.FOLDER)
        return None if top is None or top == "/" or top.startswith(SCHEMES) else top

    def relocate(
        self, written: str, role: Role, tag: str = "", attribute: str = "", may_be_relative: bool = True
    ) -> str | None:
        """Like `link`, but None if the result is the live URL: a script's input is best left alone."""
        relinked = self.link(written, role, tag, attribute, may_be_relative)
        if relinked is None or self.is_live(written, relinked):
            return None
        # Routers put their own base before a path, so one that has not changed must not gain an origin.
        if relinked.startswith(SCHEMES) and split(relinked).target == written:
            return None
        return (relinked or "./") if role is Role.FOLDER else relinked

    def is_live(self, written: str, relinked: str) -> bool:
        """Whether the relinked URL still leads to the live site."""
        if not relinked.startswith(SCHEMES):
            return False
        live = self.resolve(written.strip(CONTROLS_AND_SPACE).partition("#")[0])
        return relinked.partition("#")[0] in (live, _escaped(live))


def _escaped(url: str | None) -> str | None:
    if url is None or not UNSAFE.search(url):
        return url
    return UNSAFE.sub(lambda unsafe: f"%{ord(unsafe[0]):02X}", url)


def _with_encoded_query(address: str, encoding: str) -> str:
    """Browsers send a path as UTF-8, but a query in the page's own encoding."""
    path, mark, query = address.partition("?")
    if not query or encoding == UTF8 or encoding.startswith("utf-16"):
        return address
    codec = webencodings.lookup(encoding).codec_info

    def escape(run: re.Match[str]) -> str:
        return quote_from_bytes(codec.encode(run[0], "xmlcharrefreplace")[0], safe="@[\\]^`{|}")

    return path + mark + NOT_ASCII.sub(escape, query)
