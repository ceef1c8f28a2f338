"""Telling an article from a list of articles, and taking its content out of its page."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import turbohtml
from turbohtml import Element

from archiver.documents.article_facts import FactReader, Facts, picture_address
from archiver.documents.layouts import USUAL_LAYOUT, Layout
from archiver.documents.page import MAIN_CONTENT
from archiver.regexes import regex
from archiver.urls import split

MEDIA = "img, video, audio, iframe, object, embed"
UNSEEN = "script, style, template, link, meta, dialog, [hidden]:not([role=tabpanel])"
ICONS = (
    "svg:is([aria-hidden=true], [class*=icon], [aria-hidden=true] *, [class*=icon] > *, a > *, button > *)"
)
CONTROLS = "input, select, textarea, button:not([aria-expanded], :has(img))"
# Some frameworks put the whole page in one form.
FORMS = "form:not(:has(h1, article, main, input[name=__VIEWSTATE]))"
PAGE_FRAME = (
    "body > header, body > footer, body > * > header, body > * > footer, aside:not([role=note])",
    "[role=banner], [role=contentinfo], #header, #footer, #sidebar, #menu, #nav, .navheader, .navfooter",
)
LIST_ADDRESS = regex(
    r"/(tags?|categor(y|ies)|authors?|archives?|topics?)(/|\.html?$|$)|/page/?\d+/?$"
    r"|/(19|20)\d\d(/\d\d){0,2}/?$|[?&](page|paged|start|tag|cat|category)="
)
HEADING_LINKS = ":is(h1, h2, h3, h4) a[href], a[href]:has(h2, h3, h4)"
TEASERS = "article, .post, .hentry, .h-entry, .post-preview, .post-summary, .teaser"
BACKGROUND = regex(r"""background(?:-image)?\s*:[^;]*?url\(\s*["']?([^"')]+)""")


class Kind(StrEnum):
    """What a saved page is. Only posts and pages are articles."""

    POST = "post"
    PAGE = "page"
    LIST = "list"
    ATTACHMENT = "attachment"
    MACHINERY = "machinery"
    LOCKED = "locked"
    EMPTY = "empty"
    UNREADABLE = "unreadable"


@dataclass(frozen=True, slots=True)
class Article:
    """What one page holds."""

    kind: Kind
    facts: Facts = field(default_factory=Facts)
    content: str = ""  # HTML
    identity: str = ""  # the same on all pages that show this article or a part of it
    part: int = 1
    canonical: str = ""
    fragments: frozenset[str] = frozenset()  # those that its links name
    forms: int = 0  # how many were taken out of the content
    attached_file: str = ""
    site_name: str = ""


def read_article(
    markup: str, url: str, layouts: Sequence[Layout], *, is_listing: bool = False, chosen: Sequence[str] = ()
) -> Article:
    """Read a page whose links are absolute. `chosen` has the user's selectors for the content."""
    tree, layouts = turbohtml.parse(markup), (*layouts, USUAL_LAYOUT)
    reader = FactReader(tree, layouts)
    kind = Kind.LIST if is_listing else _declared_kind(tree, layouts)
    body = tree.select_one("body")
    if kind is Kind.ATTACHMENT:
        file = next(reader.found("attached_file"), None)
        return Article(kind, attached_file=(file[0].attr("href") or picture_address(file[0])) if file else "")
    site_name = reader.site_name()
    if body is None or kind in (Kind.LIST, Kind.MACHINERY):
        return Article(kind or Kind.EMPTY, reader.facts(None), site_name=site_name)
    if kind is None and _is_list(_main(body) or body, url, reader):
        return Article(Kind.LIST, reader.facts(None), site_name=site_name)
    content = _content(body, reader, chosen)
    if clutter := [each for layout in layouts for each in layout.clutter]:
        content.remove(",".join(clutter))
    frame = ",".join(PAGE_FRAME) if content == body else ":not(*)"
    heading = reader.heading() or content.select_one(f"h1:not(:is({frame}) *)")
    facts = reader.facts(heading)
    content.remove(frame)
    canonical = tree.select_one("link[rel~=canonical][href]")
    if heading and content in heading.ancestors:
        _replace_by_anchor(heading)
    forms = len(content.select(FORMS))
    _tidy(content)
    if kind is None and not _shows_something(content) and not heading:
        return Article(Kind.EMPTY, facts, site_name=site_name)
    classes = body.attr("class") or ""
    number, part = (
        _number_in(classes, [getattr(each, name) for each in layouts]) for name in ("number", "part")
    )
    links = (link.attr("href") or "" for link in content.select("a[href*='#']"))
    digest = hashlib.sha256(f"{facts.title}\n{content.inner_html}".encode(errors="replace")).hexdigest()
    return Article(
        kind=kind or (Kind.POST if facts.date else Kind.PAGE),
        facts=facts,
        content=content.inner_html,
        identity=number or digest,
        part=int(part or 1),
        canonical=(canonical.attr("href") or "") if canonical else "",
        fragments=frozenset(link.partition("#")[2] for link in links),
        forms=forms,
        site_name=site_name,
    )


def _declared_kind(tree: turbohtml.Document, layouts: Sequence[Layout]) -> Kind | None:
    for kind in (Kind.ATTACHMENT, Kind.MACHINERY, Kind.POST, Kind.PAGE):
        if any(tree.select_one(selector) for layout in layouts for selector in getattr(layout, kind.value)):
            return kind
    return None


def _number_in(classes: str, patterns: Sequence[str | None]) -> str:
    return next((found[1] for pattern in patterns if pattern and (found := re.search(pattern, classes))), "")


def _main(body: Element) -> Element | None:
    return next((found[0] for selector in MAIN_CONTENT if len(found := body.select(selector)) == 1), None)


def _is_list(main: Element, url: str, reader: FactReader) -> bool:
    """Whether the page is mostly teasers of other pages. In doubt it is not, so that no text is lost."""

    def leads_away(link: Element) -> bool:
        address = (link.attr("href") or "").partition("#")[0]
        return address != url and address.startswith(split(url).origin + "/") and reader.is_own(link)

    headings = list(filter(leads_away, main.select(HEADING_LINKS)))
    teasers = {teaser for link in headings if (teaser := link.closest(TEASERS))}
    half = _length(main) / 2
    if len(teasers) > 1 and max(map(_length, teasers)) < 0.9 * sum(map(_length, teasers)) > half:
        return True
    links = filter(leads_away, main.select("a[href]"))
    return bool(LIST_ADDRESS.search(split(url).target)) and (
        bool(headings) or sum(map(_length, links)) > half
    )


def _length(element: Element) -> int:
    return len("".join(element.text.split()))


def _content(body: Element, reader: FactReader, chosen: Sequence[str]) -> Element:
    for selector in chosen:
        if element := body.select_one(selector):
            return element
    for elements in reader.found("content"):
        outermost = [each for each in elements if not any(other in each.ancestors for other in elements[:1])]
        # Several are the posts of a thread, or the sections of one page, so what holds them all is wanted.
        if len(outermost) == 1 and _shows_something(outermost[0]):
            return outermost[0]
    if main := _main(body):
        articles = main.select("article")
        return articles[0] if len(articles) == 1 and _length(articles[0]) > _length(main) / 2 else main
    return body


def _shows_something(element: Element) -> bool:
    return bool(element.text.strip() or element.select_one(MEDIA))


def _replace_by_anchor(heading: Element) -> None:
    """Take the title out, as the front matter has it. Links to its id still arrive."""
    names = [each.attr("id") or each.attr("name") for each in (heading, *heading.select("[id], a[name]"))]
    heading.insert_before(*(Element("span", {"id": name}) for name in names if name))
    heading.decompose()


def _tidy(content: Element) -> None:
    """Leave what a reader sees, with each picture as one plain `img`."""
    content.remove(f"{UNSEEN}, {ICONS}, {FORMS}, {CONTROLS}, picture > source")
    for fallback in content.select("noscript"):
        before = next((each for each in fallback.previous_siblings if isinstance(each, Element)), None)
        # It is the only copy of a picture unless it follows the one that a lazy loader fills in.
        if not fallback.select_one(MEDIA) or (before and (before.matches(MEDIA) or before.select_one(MEDIA))):
            fallback.decompose()
    for emoji in content.select("img.emoji[alt], img.wp-smiley[alt]"):
        emoji.replace_with(turbohtml.Text(emoji.attr("alt") or ""))
    for player in content.select("img, iframe, video, audio, source"):
        if address := picture_address(player):
            player.attrs["src"] = address
    for element in content.select("[style*='url(']"):
        if background := BACKGROUND.search(element.attr("style") or ""):
            element.insert(0, Element("img", {"src": background[1], "alt": element.attr("aria-label") or ""}))
