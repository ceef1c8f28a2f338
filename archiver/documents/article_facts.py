"""What a page says about its article: the title, date, author, categories and tags."""

import html
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import turbohtml
from turbohtml import Element
from turbohtml.extract import DateExtraction, dates

from archiver.documents.layouts import Layout
from archiver.regexes import regex

ARTICLE_TYPE = regex(r"Article|BlogPosting")
TITLE_SEPARATOR = regex(r" [-–—|·»:]+ ")
LONGEST_TERM = 200  # bytes; a site generator makes a folder of each
LONGEST_DATE = 200


@dataclass(frozen=True, slots=True)
class Facts:
    """What a page says about its article. A fact that it does not state is empty."""

    title: str = ""
    date: str = ""  # in ISO 8601
    author: str = ""
    description: str = ""
    categories: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    picture: str = ""
    first_heading: str = ""  # it may be the site's name, so it is used only if the title is no better


class FactReader:
    """The reader of one page's facts. It passes over what the page says of other posts and of comments."""

    def __init__(self, tree: turbohtml.Document, layouts: Sequence[Layout]) -> None:
        self._tree, self._layouts = tree, layouts
        self._others = ",".join(selector for layout in layouts for selector in layout.others)
        self._linked_data = next(_articles_in(tree.json_ld()), {})

    def found(self, part: str) -> Iterator[list[Element]]:
        """The elements for each selector of a part of the layouts that has any, best first."""
        for layout in self._layouts:
            for selector in getattr(layout, part):
                if elements := [each for each in self._tree.select(selector) if self.is_own(each)]:
                    yield elements

    def is_own(self, element: Element) -> bool:
        # Themes give the body such classes as "sidebar" to say how the page is laid out.
        around = element.closest(self._others)
        return around is None or around.tag in ("body", "html")

    def heading(self) -> Element | None:
        """The element that is marked as the title."""
        marked = (each for elements in self.found("title") for each in elements if each.text.strip())
        return next(marked, None)

    def facts(self, heading: Element | None) -> Facts:
        picture = next(self.found("picture"), None)
        first_heading = self._tree.select_one("h1")
        return Facts(
            title=(_value(heading) if heading else "") or self._meta("og:title") or self._head_title(),
            date=self._date(),
            author=next(iter(self._values("author")), "") or self._stated("author"),
            description=self._meta("description") or self._meta("og:description"),
            categories=self._values("categories"),
            tags=self._values("tags"),
            picture=picture_address(picture[0]) if picture else "",
            first_heading=_value(first_heading) if first_heading else "",
        )

    def site_name(self) -> str:
        return self._meta("og:site_name") or TITLE_SEPARATOR.split(self._head_title())[0]

    def _head_title(self) -> str:
        title = self._tree.select_one("head > title")
        return _value(title) if title else ""

    def _meta(self, name: str) -> str:
        tag = self._tree.select_one(f"meta[name='{name}' i], meta[property='{name}']")
        return _value(tag) if tag else ""

    def _values(self, part: str) -> tuple[str, ...]:
        values = map(_value, next(self.found(part), []))
        return tuple(dict.fromkeys(value for value in values if 0 < len(value.encode()) <= LONGEST_TERM))

    def _stated(self, key: str) -> str:
        """A value of the article's JSON-LD, where a person may be a name, an object or a list of those."""
        value = self._linked_data.get(key)
        value = value[0] if isinstance(value, list) and value else value
        value = value.get("name") if isinstance(value, dict) else value
        return " ".join(html.unescape(value).split()) if isinstance(value, str) else ""

    def _date(self) -> str:
        shown = (elements[0].attr("datetime") or _value(elements[0]) for elements in self.found("date"))
        return next(filter(None, map(_iso_date, (self._stated("datePublished"), *shown))), "")


def picture_address(element: Element) -> str:
    """The address of a picture. A lazy loader keeps it in an attribute of its own until it is seen."""
    for name in ("data-src", "data-lazy-src", "data-original", "src", "data-srcset", "srcset", "content"):
        value = (element.attr(name) or "").strip()
        if value and not value.startswith("data:"):
            return value.split()[0].rstrip(",") if name.endswith("srcset") else value
    return element.attr("src") or ""


def _value(element: Element) -> str:
    return " ".join((element.attr("content") or element.text).split())


def _articles_in(data: object) -> Iterator[dict[str, Any]]:
    for item in data if isinstance(data, list) else [data]:
        if isinstance(item, dict):
            if ARTICLE_TYPE.search(str(item.get("@type"))):
                yield item
            yield from _articles_in(item.get("@graph"))


def _iso_date(text: str) -> str:
    text = text.strip()[:LONGEST_DATE]
    with suppress(ValueError):
        return date.fromisoformat(text).isoformat()
    with suppress(ValueError):
        return datetime.fromisoformat(text).isoformat(timespec="seconds")
    in_words = dates(f"<time>{html.escape(text)}</time>", DateExtraction(original=True)) if text else None
    return in_words.date if in_words else ""
