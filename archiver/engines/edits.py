"""The changes to links that engines share.

Each leaves a link alone if the copy has its target, as after an --include or in an older archive. The URL is
reported either way, so --prune still finds its file linked.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from operator import attrgetter

from archiver.documents import removal
from archiver.documents.adapting import ScannedPage
from archiver.documents.forms import is_on_site
from archiver.documents.html_scanner import Splice, Tag, script_removal
from archiver.documents.nesting import is_too_deep
from archiver.model.records import Role
from archiver.regexes import regex
from archiver.urls import split

PAIR = regex(r"([?&;])(([^=&;]*)[^&;]*)")
LOADING_TAGS = ("img", "script")


def unlinked(page: ScannedPage, tag: Tag, url: str, role: Role = Role.LINK) -> Iterator[Splice]:
    """Make a link inert. With the role of a mention, no rule is needed to keep it from being fetched."""
    if not page.is_saved(url, role, tag.name):
        yield (tag.start, tag.end, "") if tag.name == "link" else tag.edited({"href": None})


def folded(page: ScannedPage, tag: Tag, href: str) -> Iterator[Splice]:
    """Point a link to an alias at the page itself. It keeps its fragment unless `href` has one."""
    address, mark, fragment = tag.get("href").partition("#")
    if not page.is_saved(page.target(tag) or address, Role.MENTION, tag.name):
        yield tag.edited({"href": href if "#" in href else href + mark + fragment})


def without_files(page: ScannedPage, is_unwanted: Callable[[str], bool]) -> Iterator[Splice]:
    """Remove images and scripts of the site, so that opening the copy does not ask the site for them."""
    for tag in page.tags:
        url = page.target(tag, "src") if tag.name in LOADING_TAGS else None
        if not (url and is_unwanted(url) and is_on_site(url, page.linker)):
            continue
        if not page.is_saved(url, Role.ASSET, tag.name, "src"):
            yield script_removal(page.text, tag) if tag.name == "script" else (tag.start, tag.end, "")


def without_elements(page: ScannedPage, selectors: tuple[str, ...], note: str = "") -> Iterator[Splice]:
    """Remove the elements that match CSS selectors. The markup `note` takes the place of the first."""
    for start, end, _ in () if is_too_deep(page.text) else removal.cuts(page.text, selectors):
        yield reported(page, (start, end, note))
        note = ""


def reported(page: ScannedPage, cut: Splice) -> Splice:
    """Report the URLs in markup that is cut out as mentions, which are never fetched."""
    first, last = (bisect_left(page.tags, position, key=attrgetter("start")) for position in cut[:2])
    for tag in page.tags[first:last]:
        for attribute in ("href", "src"):
            page.linker.link(tag.get(attribute), Role.MENTION | Role.IF_SAVED, tag.name, attribute)
    return cut


def body_classes(page: ScannedPage) -> set[str]:
    return next((set(tag.words("class")) for tag in page.tags if tag.name == "body"), set())


def posts_on_page(
    page: ScannedPage, permalink: re.Pattern[str], prefix: str, endpoint: Callable[[str], str | None]
) -> Iterator[tuple[Tag, str]]:
    """The links to posts that are on this very page, each with the post's fragment."""
    numbers = set(re.findall(rf"""\s(?:id|name)=["']?{prefix}(\d+)["'\s>]""", page.text))
    for tag, url in page.links() if numbers else ():
        post = permalink.search(split(url).target)
        if post and post[1] in numbers and tag.name == "a" and not endpoint(url):
            yield tag, f"#{prefix}{post[1]}"


def without_keys(url: str, keys: Collection[str]) -> str:
    """A URL less some query keys, or whole pairs such as `start=0`. Semicolons part pairs too."""
    address, mark, query = url.partition("?")
    pairs = PAIR.findall(mark + query)
    kept = [separator + pair for separator, pair, key in pairs if key not in keys and pair not in keys]
    if len(kept) == len(pairs):
        return url
    return f"{address}?{''.join(kept)[1:]}" if kept else address


def folder_before(page: ScannedPage, path: str) -> str | None:
    """The folder of the site in which the page's head finds a file, such as the software's stylesheet."""
    for tag in page.tags:
        if tag.name in ("link", "script"):
            url = page.target(tag, "src" if tag.name == "script" else "href") or ""
            folder, found, _ = url.partition("?")[0].partition(f"/{path}")
            if found and is_on_site(url, page.linker):
                return folder + "/"
    return None
