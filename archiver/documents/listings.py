"""Which other pages a page shows or names in its own content, apart from the site's menus and sidebars."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from archiver.documents.charset import decode
from archiver.documents.model import Document
from archiver.documents.outlines import tree_of
from archiver.documents.page import MAIN_CONTENT, UNSEEN
from archiver.documents.paging import page_number
from archiver.regexes import regex
from archiver.urls import join

BESIDE_THE_CONTENT = "aside,form,[role=complementary],#sidebar,.sidebar,#secondary,.widget-area"
AROUND_THE_CONTENT = ":is(header,footer,[role=banner],[role=contentinfo]):not(article *)"
NAVIGATION = "nav,[role=navigation]"
TITLES = ":is(h1,h2,h3,h4) a[href],a[href]:has(h1,h2,h3,h4)"
ROWS = "li,tr,dt"
DIGITS = regex(r"\d+")
LINKS_OF_A_MENU = 3
SHARE_WITH_A_MENU = 0.75

# Gives the recorded spelling of one of the site's URLs, and None for any other.
Recorded = Callable[[str], str | None]
# The places in a site's markup where nearly all pages have the same links. See `_place`.
Menus = frozenset[str]


class Listing(NamedTuple):
    """What a page's own content says of other pages. Each tuple has recorded URLs in their order."""

    links: tuple[str, ...] = ()
    entries: tuple[str, ...] = ()  # those of `links` that it shows by their title, or in rows
    navigation: tuple[str, ...] = ()  # such as the next post, or the way up
    pictures: tuple[str, ...] = ()
    is_list: bool = False  # its entries are most of its content
    text_hash: int = 0


def menus_of(samples: Sequence[Document]) -> Menus:
    """The menus and sidebars that no element's name marks as such, found by comparing some pages."""
    if len(samples) <= LINKS_OF_A_MENU:
        return frozenset()
    pages: Counter[tuple[str, str | None]] = Counter()
    for sample in samples:
        anchors = _anchors(_content(tree_of(decode(sample))))
        pages.update({(_place(anchor), join(sample.url, _href(anchor))) for anchor in anchors})
    shared = Counter(place for (place, _), n in pages.items() if n >= SHARE_WITH_A_MENU * len(samples))
    return frozenset(place for place, links in shared.items() if links >= LINKS_OF_A_MENU)


def read_listing(page: Document, recorded: Recorded, menus: Menus = frozenset()) -> Listing:
    tree = tree_of(decode(page))
    base = (tag := tree.css_first("base[href]")) and join(page.url, _href(tag))
    own_series = page_number(page.url)

    def targets(nodes: Iterable[LexborNode], attribute: str = "href") -> dict[str, LexborNode]:
        found: dict[str, LexborNode] = {}
        for node in nodes:
            url = join(base or page.url, node.attributes.get(attribute) or "")
            url = url and recorded(url.partition("#")[0])
            if url and url != page.url and not _is_in_series(url, own_series.series):
                found.setdefault(url, node)
        return found

    if (root := _content(tree)) is None:
        return Listing()
    if menus:
        _remove(root, [anchor for anchor in _anchors(root) if _place(anchor) in menus])
    navigation = targets(anchor for part in root.css(NAVIGATION) for anchor in _anchors(part))
    _remove(root, root.css(NAVIGATION))
    text = _text(root)
    if entries := targets(root.css(TITLES)):
        # A post's related posts have titles too, but follow its text.
        is_list = 2 * _length_before(next(iter(entries.values())), root) < len(text)
    else:
        rows = {first.mem_id: row for row in root.css(ROWS) if (first := row.css_first("a[href]"))}
        entries = targets(anchor for anchor in _anchors(root) if anchor.mem_id in rows)
        is_list = 2 * sum(len(_text(rows[anchor.mem_id])) for anchor in entries.values()) > len(text)
    pictures = targets(root.css("img[src]"), "src")
    return Listing(
        tuple(targets(_anchors(root))),
        tuple(entries),
        tuple(navigation),
        tuple(pictures),
        is_list,
        zlib.crc32(" ".join((text, *pictures)).encode(errors="replace")),
    )


def _is_in_series(url: str, series: str) -> bool:
    place = page_number(url)
    return place.series == series and not place.is_bare


def _content(tree: LexborHTMLParser) -> LexborNode | None:
    """The element that holds the page's own content, with its sidebars taken out."""
    tree.strip_tags(UNSEEN, recursive=True)
    main = next((found[0] for selector in MAIN_CONTENT if len(found := tree.css(selector)) == 1), None)
    if root := main or tree.body:
        # Some sites wrap the whole page in a form.
        beside = [node for node in root.css(BESIDE_THE_CONTENT) if not node.css_first("h1")]
        _remove(root, beside)
        if not main:
            _remove(root, [node for node in root.css(AROUND_THE_CONTENT) if not _is_a_title(node)])
    return root


def _is_a_title(header: LexborNode) -> bool:
    """Whether a header is that of one entry of a list, and not the site's."""
    return header.tag == "header" and header.css_first(":is(h2,h3) a[href]") is not None


def _remove(root: LexborNode, nodes: list[LexborNode]) -> None:
    # Innermost first, so that no node is touched after its parent has gone.
    for node in reversed(nodes):
        if node.mem_id != root.mem_id:
            node.remove(recursive=False)


def _anchors(root: LexborNode | None) -> list[LexborNode]:
    return root.css("a[href]") if root else []


def _href(node: LexborNode) -> str:
    return node.attributes.get("href") or ""


def _place(anchor: LexborNode) -> str:
    """The elements around a link, each with its id or first class."""
    names = (f"{node.tag}.{node.id or _first_class(node)}" for node in _ancestors(anchor))
    return DIGITS.sub("", " ".join(names))


def _first_class(node: LexborNode) -> str:
    return next(iter((node.attributes.get("class") or "").split()), "")


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent and parent.is_element_node and parent.tag != "body":
        yield parent
        parent = parent.parent


def _text(node: LexborNode) -> str:
    return "".join(node.text().split())


def _length_before(wanted: LexborNode, root: LexborNode) -> int:
    length = 0
    for node in root.traverse(include_text=True):
        if node.mem_id == wanted.mem_id:
            break
        if node.is_text_node:
            length += len("".join((node.text_content or "").split()))
    return length
