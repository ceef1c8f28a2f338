"""Whether a page's new version looks like decay, judged by structure and never by what its words mean.

A page is its own text inside the site's frame: the menus, footer and styles that other pages have too. An
edit or a translation changes the text and keeps the frame, and a new theme does the reverse. An error page
has neither.
"""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple
from urllib.parse import unquote

from archiver import documents
from archiver.documents import Document
from archiver.documents.log_in_pages import is_log_in_page
from archiver.documents.page import UNSPACED
from archiver.model.outcome import Comparison, Trace
from archiver.model.records import Role
from archiver.regexes import regex
from archiver.urls import split

WORD = regex(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
# Reference numbers, addresses and times, which make each copy of one notice a little different.
UNIQUE_ID = regex(r"(?<![\w.:-])(?:[a-zA-Z_.:-]*+\d){4}[\w.:-]*+", re.ASCII)
DIGITS = regex(r"\d+")
CLOSING_TAG = regex(r"</(?:body|html)\s*>", re.IGNORECASE)
CONTAINER = regex(r"<(/?)(?:div|main|article|section|table)[\s>]", re.IGNORECASE)
SERVER_CODE = regex(r"<\?(?:php|=)|<%[@= ]")
MEDIA_TAGS = frozenset({"img", "source", "video", "audio", "embed", "object"})

SHRUNK = 0.4  # of its bytes; no translation is as short
NEARLY_ALL = 0.9
SUBSTANTIAL_BYTES = 200
PARAGRAPH_BYTES = 150
LINKS_OF_A_MENU = 3
MOST_TRACED = 3000
QUOTED_LETTERS = 80

Frame = frozenset[str]  # the lines of text and the addresses that a site's pages share


class Targets(NamedTuple):
    """What a page refers to."""

    links: frozenset[str]  # on the same host
    styles: frozenset[str]
    media: frozenset[str]  # pictures, players and frames


class Outline:
    """The parts of a page that are compared."""

    def __init__(self, page: Document) -> None:
        words = documents.page_text(page)
        self._page, self._here, markup = page, split(page.url), documents.decode(page)
        self.title = words.title
        self.lines = self._lines(words.text)
        # Those outside the elements that mark menus, headers and footers.
        self.main_lines = frozenset(self._lines(words.main_text))
        self.is_closed = bool(CLOSING_TAG.search(markup))
        self.open_containers = sum(-1 if slash else 1 for slash in CONTAINER.findall(markup))
        self.has_server_code = bool(SERVER_CODE.search(markup))

    @cached_property
    def targets(self) -> Targets:
        """Finding them takes another reading of the page, which most new versions do not need."""
        here, links, styles, media = self._here, set(), set(), set()
        for reference in documents.read(self._page).references:
            parts = split(reference.url)
            if reference.role & Role.LINK and parts.target != here.target:
                if parts.hostname.removeprefix("www.") == here.hostname.removeprefix("www."):
                    links.add(parts.target)
            elif reference.role & Role.FRAME or reference.tag in MEDIA_TAGS:
                media.add(parts.target)
            elif reference.role & Role.ASSET and reference.tag == "link":
                styles.add(parts.path)  # the query is often a version
        return Targets(frozenset(links), frozenset(styles), frozenset(media))

    @property
    def addresses(self) -> frozenset[str]:
        return frozenset().union(*self.targets)

    def own_lines(self, frame: Frame) -> list[str]:
        return [line for line in self.lines if line in self.main_lines and line not in frame]

    def _lines(self, text: str) -> list[str]:
        # Notices often quote the address that was asked for.
        here = self._here
        for address in (here.target, here.path) if len(here.target) > 1 else ():
            text = re.sub(rf"{re.escape(address)}|{re.escape(unquote(address))}", "", text)
        return [line for line in text.split("\n") if line.strip()]


def frame_of(pages: Sequence[Document]) -> Frame:
    """What a third of some sample pages have in common."""
    counts = Counter(mark for page in map(Outline, pages) for mark in {*page.lines, *page.addresses})
    return frozenset(mark for mark, count in counts.items() if count >= max(2, len(pages) / 3))


def compare_pages(
    old_page: Document, new_page: Document, frame: Frame, *, has_log_in: bool = False
) -> Comparison:
    """With `has_log_in`, a log-in form means that the log-in has run out, and not that a page was locked."""
    old, new = Outline(old_page), Outline(new_page)
    own_lines = old.own_lines(frame) or [line for line in old.lines if line in old.main_lines]
    own = _shingles(own_lines, old.targets.media - frame)
    # Words that only the frame's lines part are neighbours in the own text, before and after.
    lost = own - _shingles(new.lines, ()) - _shingles(new.own_lines(frame), ())
    if len(lost) >= (1 - NEARLY_ALL) * len(own):  # otherwise its pictures cannot change the verdict
        lost -= _shingles((), new.targets.media)
    kept = 1 - len(lost) / len(own) if own else 1.0
    doubt = "it has lost its end" if _is_cut_short(old, new, kept) else None
    if kept >= 0.5:
        return Comparison(doubt)
    known = {*old.lines, new.title}
    gained = _shingles(
        [line for line in new.lines if line not in known], new.targets.media - old.targets.media
    )
    # Pages that keep paragraphs of their own still differ. An error in the theme keeps headings and dates.
    paragraphs = [line for line in {*own_lines}.intersection(new.lines) if _size([line]) >= PARAGRAPH_BYTES]
    left = gained.union(*(_shingles([line], ()) for line in paragraphs))
    trace = Trace(frozenset(sorted(left)[:MOST_TRACED]), frozenset(sorted(lost)[:MOST_TRACED]))
    if has_log_in and is_log_in_page(new_page) and not is_log_in_page(old_page):
        doubt = "it now shows a log-in form in place of its text"
    elif new.has_server_code and not old.has_server_code:
        doubt = "it now holds a server's source code in place of its text"
    elif not gained and kept < 0.1 and (_size(own_lines) >= SUBSTANTIAL_BYTES or not new.lines):
        doubt = "it has lost its text, and has nothing in its place"
    elif doubt and gained and not _begins_alike(old, new):
        text = " ".join(new.lines)
        doubt = f'it has been replaced by "{text[:QUOTED_LETTERS]}{"..." * (len(text) > QUOTED_LETTERS)}"'
    return Comparison(doubt or _doubt_about_the_frame(old, new, own_lines, frame), trace)


def _is_cut_short(old: Outline, new: Outline, kept: float) -> bool:
    stops_early = (old.is_closed and not new.is_closed) or new.open_containers > max(old.open_containers, 0)
    if not stops_early:
        return False
    has_new_theme = (
        kept > NEARLY_ALL and bool(new.targets.styles) and new.targets.styles != old.targets.styles
    )
    return not has_new_theme and bool(old.lines) and not _share_in(old.lines[-1:], new.lines)


def _begins_alike(old: Outline, new: Outline) -> bool:
    """A page that was cut short still has its first lines, or the start of the first."""
    return not new.lines or old.lines[0].startswith(new.lines[0]) or bool(_share_in(old.lines, new.lines))


def _doubt_about_the_frame(old: Outline, new: Outline, own_lines: list[str], frame: Frame) -> str | None:
    """For a page that has lost most of its own text."""
    own = set(own_lines)
    addresses = (old.addresses & frame) | old.targets.styles
    lines = [line for line in old.lines if line not in own]
    has_shrunk = _size(new.own_lines(frame)) < SHRUNK * _size(own_lines)
    share = max(_share_in(lines, new.lines), len(addresses & new.addresses) / max(len(addresses), 1))
    if len(addresses) + len(lines) < 2:  # with next to no frame to go by, the title stands in for it
        has_other_title = bool(old.title) and set(_words(old.title)).isdisjoint(_words(new.title))
        has_lost_the_rest = not share and (has_other_title or bool(addresses))
        is_lost = has_shrunk and has_lost_the_rest and _size(own_lines) >= SUBSTANTIAL_BYTES
        return "it has lost most of its text, and its title or styles" if is_lost else None
    # A page that is as full as before needs less of the old frame, or else a menu of its own.
    if share <= 0.5 if has_shrunk else share < 0.2 and len(new.targets.links) < LINKS_OF_A_MENU:
        return "it has lost most of its text, together with the site's menus and styles"
    header = list(takewhile(lambda line: line not in own, old.lines))
    footer = list(takewhile(lambda line: line not in own, reversed(old.lines)))
    ends_early = (
        bool(footer) and not _share_in(footer, new.lines) and new.lines[-1:] == new.own_lines(frame)[-1:]
    )
    if has_shrunk and ends_early and _share_in(header, new.lines) > 0.8:
        return "it has lost most of its text, and its end"
    return None


def _share_in(wanted: Collection[str], lines: Iterable[str]) -> float:
    """How many of some lines are among others, whatever their years and counters say."""
    present = {DIGITS.sub("", line) for line in lines}
    return sum(DIGITS.sub("", line) in present for line in wanted) / max(len(wanted), 1)


def _shingles(lines: Iterable[str], media: Iterable[str]) -> set[int]:
    """A number for each pair of neighbouring words, and for each picture."""
    words = _words(UNIQUE_ID.sub(" ", " ".join(lines)))
    pairs = map(" ".join, pairwise(words)) if len(words) > 1 else words
    return {zlib.crc32(item.encode(errors="replace")) for item in (*pairs, *media)}


def _words(text: str) -> list[str]:
    return WORD.findall(text.casefold())


def _size(lines: Iterable[str]) -> int:
    """In bytes, which differ less between languages than letters do."""
    return sum(len(line.encode(errors="replace")) for line in lines)
