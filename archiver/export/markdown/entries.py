"""Which saved pages make one Markdown file, and that file's name and new address."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import NamedTuple
from urllib.parse import unquote

from archiver import pathmap
from archiver.documents.articles import Article, Kind
from archiver.urls import split

LONGEST_SLUG = 60  # characters, which may take three bytes each
# Generators rewrite or act on other characters in an address, such as the colon of `:title`.
PLAIN_SEGMENT = re.compile(r"(?![_.~+-])[\w.~+\u00a1-\u1fff\u2600-\ufe0f\U00010000-\U0001ffff-]+(?<!\.)")
PAGE_EXTENSION = re.compile(r"\.(x?html?|php\d?|aspx?|jsp|cfm|shtml|cgi)$", re.IGNORECASE)
HOME_FILE = "content/_index.md"


class Source(NamedTuple):
    """A saved page, with its article less the content."""

    id: int
    url: str
    href: str  # of its file in the mirror
    article: Article


@dataclass
class Entry:
    """One post or page: a Markdown file."""

    parts: list[Source]  # in their order
    sources: list[Source]  # those, and the pages that repeat them
    file: str = ""
    path: str = ""  # its new address below the base, decoded and with no first slash
    aliases: list[str] = field(default_factory=list)
    other_addresses: list[str] = field(default_factory=list)  # old ones that cannot be aliases

    @property
    def first(self) -> Source:
        return self.parts[0]


class Names:
    """The names that are taken in one folder tree. No file may have the name of a folder, in any case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._files: set[str] = set()
        self._folders: set[str] = set()
        for path in taken:
            self.claim(path)

    def claim(self, path: str) -> bool:
        """Take a file's name, or the `index.html` of a folder's, if it is free."""
        name = pathmap.fold(path if path.rpartition("/")[2] else path + pathmap.FRONT_PAGE)
        folders = pathmap.folders_of(name)
        if name in self._files or name in self._folders or not self._files.isdisjoint(folders):
            return False
        self._files.add(name)
        self._folders.update(folders)
        return True

    def claim_like(self, stem: str, ending: str) -> str:
        """Take this name or, if it is not free, one with a number."""
        if not self._files.isdisjoint(pathmap.folders_of(pathmap.fold(stem))):
            stem = stem.rpartition("/")[2]  # a file has the name of one of its folders
        numbered = (f"{stem}-{number}{ending}" for number in count(2))
        return next(filter(self.claim, chain([stem + ending], numbered)))


def entries_of(sources: Iterable[Source], site_paths: Names) -> list[Entry]:
    """The entries in the order of their URLs. Their addresses are claimed in `site_paths`."""
    groups: dict[str, list[Source]] = {}
    for source in sorted(sources, key=_preference):
        groups.setdefault(source.article.identity, []).append(source)
    entries = [Entry(_parts(group), group) for group in groups.values()]
    entries.sort(key=lambda entry: entry.first.url)
    _tell_titles_apart(entries)
    # Those that can keep their address come first, so that no new address takes it from them.
    moved = []
    for entry in entries:
        path = "" if any(map(_is_front_page, entry.sources)) else plain_path(entry.first.url)
        if path is not None and site_paths.claim(path):
            entry.path = path
        else:
            moved.append(entry)
    for entry in moved:
        entry.path = site_paths.claim_like(_new_stem(entry.first), "/")
    files = Names()
    for entry in entries:
        entry.file = files.claim_like(_file_stem(entry), ".md") if entry.path else HOME_FILE
    return entries


def plain_path(url: str) -> str | None:
    """The path at which a generator can put a page for this URL. None if it has a query or odd characters."""
    parts = split(url)
    path = unquote(parts.path[1:]).removesuffix("/" + pathmap.FRONT_PAGE)
    names = path.removesuffix("/").split("/")
    if parts.query or not all(PLAIN_SEGMENT.fullmatch(name) and _fits_disk(name) for name in names):
        return None
    if path.endswith(".html"):
        return path
    return None if PAGE_EXTENSION.search(path) else path.removesuffix("/") + "/"


def slug(text: str) -> str:
    letters = (each if unicodedata.category(each)[0] in "LMN" else " " for each in text.lower())
    words = "-".join("".join(letters).split())[:LONGEST_SLUG].strip("-")
    return pathmap.safe_name(words) if words else ""


def _tell_titles_apart(entries: list[Entry]) -> None:
    """Some sites give every page one title. A heading that only one page has then names it better."""
    titles = Counter(entry.first.article.facts.title for entry in entries)
    headings = Counter(entry.first.article.facts.first_heading for entry in entries)
    for entry in entries:
        article, facts = entry.first.article, entry.first.article.facts
        if titles[facts.title] > 1 and facts.first_heading and headings[facts.first_heading] == 1:
            renamed = replace(article, facts=replace(facts, title=facts.first_heading))
            entry.parts[0] = entry.first._replace(article=renamed)


def _fits_disk(name: str) -> bool:
    return len(name.encode()) <= pathmap.NAME_BYTES and pathmap.safe_name(name) == name


def _is_front_page(source: Source) -> bool:
    return source.href == pathmap.FRONT_PAGE


def _preference(source: Source) -> tuple[bool, bool, int, str]:
    """Of several URLs for one text, the canonical one is best, and then the plainest."""
    return source.article.canonical != source.url, "?" in source.url, len(source.url), source.url


def _parts(group: list[Source]) -> list[Source]:
    best = {source.article.part: source for source in reversed(group)}
    return [best[number] for number in sorted(best)]


def _new_stem(source: Source) -> str:
    parts = split(source.url)
    *folders, name = (
        slug(PAGE_EXTENSION.sub("", each)) for each in unquote(parts.path).strip("/").split("/")
    )
    if parts.query or not name:
        name = slug(source.article.facts.title) or slug(unquote(parts.query)) or "page"
    return "/".join([*filter(None, folders), *([] if name == "index" and folders else [name])])


def _file_stem(entry: Entry) -> str:
    names = [slug(name) or "page" for name in entry.path.removesuffix(".html").strip("/").split("/")]
    if names[-1] == "index":  # Hugo would take the files beside an index.md for its attachments
        names[-1] = "index-page"
    if entry.first.article.kind is Kind.PAGE:
        return "content/pages/" + "/".join(names)
    # Jekyll needs the date in a post's name.
    return "content/posts/" + "-".join(filter(None, (entry.first.article.facts.date[:10], names[-1])))
