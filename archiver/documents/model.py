"""What callers hand to this package, and what they get back besides a `PageInfo`."""

from collections.abc import Callable
from dataclasses import dataclass, field

from archiver.model.records import Reference

# Gives the URL to write in place of a reference, or None to leave it as written.
Relink = Callable[[Reference], str | None]


@dataclass(frozen=True, slots=True)
class Document:
    """A response's body, with what is needed to decode it and resolve its URLs."""

    body: bytes
    url: str
    media_type: str
    content_type: str | None = None  # the header, for its charset
    refresh: str | None = None  # the Refresh header
    inherited_encoding: str | None = None  # the linking page's, for stylesheets and scripts
    page_folder: str | None = None  # of a page that loads it: see `store.joins.page_folder`


@dataclass(frozen=True, slots=True)
class PageText:
    """The text of a page, without its markup."""

    title: str = ""
    description: str = ""
    text: str = ""
    main_text: str = ""  # without menus, sidebars, headers and footers
    meta: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Sitemap:
    """The entries of a sitemap: pages, or further sitemaps."""

    pages: tuple[tuple[str, float | None], ...] = ()  # each URL with its lastmod
    sitemaps: tuple[str, ...] = ()
    unparsed: str | None = None  # why it was not read to the end
