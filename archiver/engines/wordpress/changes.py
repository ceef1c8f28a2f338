"""Asking the REST API which posts were edited, and which got comments."""

import re
from datetime import UTC, datetime

from archiver.documents import Document
from archiver.documents.sitemap import timestamp
from archiver.engines.change_lists import ChangeList, ChangePage
from archiver.engines.wordpress import pages, rest
from archiver.model.records import Headers
from archiver.regexes import regex
from archiver.urls import join

TYPES = "wp/v2/types"
# The first works with any permalinks, but some firewalls and page caches answer it themselves.
INDEXES = (f"?rest_route=/{TYPES}", f"wp-json/{TYPES}")
# WordPress compares with each post's local time, as it was under the time zone that was set then.
ZONE_SECONDS = 26 * 3600
# Menus, templates, fonts and the like are stored as posts, and have no pages.
NO_PAGES = regex(r"wp_|nav_menu_item$")
ROUTE = regex(r"[\w-]+(?:/[\w-]+)*", re.ASCII)
KIND = regex(rb"\bsingle-([\w-]+) postid-\d|\bpost-type-archive-([\w-]+)|\b(page)-id-\d")


def read_index(body: bytes, url: str, since: float) -> tuple[ChangeList, ...] | None:
    """A list for each type of post, and one for comments."""
    types = rest.read_json(body)
    if not isinstance(types, dict) or not isinstance(types.get("post"), dict):
        return None
    root = url.removesuffix(TYPES)
    after = datetime.fromtimestamp(max(since - ZONE_SECONDS, 0), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def address(route: str, query: str) -> str:
        return f"{root}{route}{'&' if '?' in root else '?'}per_page={rest.PAGE_SIZE}&{query}&page="

    # Before 5.7 WordPress ignores `modified_after`. In this order, the list can be left at that date.
    edited = f"modified_after={after}&orderby=modified&order=desc&_fields=link,modified_gmt"
    lists = []
    for name, declared in types.items():
        if isinstance(declared, dict) and not NO_PAGES.match(name):
            route = f"{declared.get('rest_namespace') or 'wp/v2'}/{declared.get('rest_base') or name}"
            is_in_lists = name == "post" or bool(declared.get("has_archive"))
            if ROUTE.fullmatch(route):
                lists.append(ChangeList(name, address(route, edited), name == "post", is_in_lists))
    commented = f"after={after}&orderby=date_gmt&order=desc&_fields=link,date_gmt"
    return (*lists, ChangeList("comment", address("wp/v2/comments", commented), is_vital=True))


def read_page(body: bytes, headers: Headers, url: str, number: int) -> ChangePage | None:
    if (items := rest.read_items(body)) is None:
        return None
    changes = []
    for item in items:
        link, date = item.get("link"), item.get("modified_gmt") or item.get("date_gmt")
        changed_at = timestamp(date) if isinstance(date, str) else None
        if not isinstance(link, str) or changed_at is None:
            return None
        if page := join(url, link):
            changes.append((page.partition("#")[0], changed_at))
    return ChangePage(tuple(changes), rest.is_last_page(items, headers, number))


def kind_of(page: Document) -> str | None:
    """The type of the posts that a page shows, by the classes that WordPress gives its body."""
    classes = pages.BODY_CLASSES.search(page.body)
    if classes and (kind := KIND.search(classes[1])):
        return b"".join(kind.groups(b"")).decode()
    return "post" if pages.has_listing_class(page) else None
