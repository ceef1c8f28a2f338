"""WordPress."""

from collections.abc import Iterator
from dataclasses import replace

from archiver.documents import Document
from archiver.documents.adapting import ScannedPage
from archiver.documents.html_scanner import Splice
from archiver.engines import edits
from archiver.engines.engine import Engine
from archiver.engines.wordpress import changes, drop_downs, includes, pages, uploads, urls
from archiver.engines.wordpress.layout import LAYOUT
from archiver.engines.wordpress.old_addresses import UNLINKED_ADDRESSES
from archiver.model.records import Installation, Reference, Role
from archiver.model.site import Site
from archiver.regexes import regex
from archiver.scope.rules import Candidate, Rule, Skip
from archiver.settings import Settings
from archiver.urls import split

HEAD_LENGTH = 8192
UNLINKED = frozenset({"login", "admin", "xmlrpc", "share", "cart"})
NAMES_FEEDS = regex(r"feeds?(?![a-z])")


class WordPress(Engine):
    """The engine for WordPress itself, whatever its theme."""

    name = "wordpress"
    title = "WordPress"
    # An image alone proves nothing, because other sites link to a WordPress site's uploads.
    evidence = regex(
        r"""<(?:link|script)\b[^<>]*(?:/wp-(?:content|includes)/|//api\.w\.org/)"""
        r"""|<meta\b[^<>]*content=["']?WordPress(?:\.com| \d|["'>])"""
        r"""|<body\b[^<>]*\bwp-(?:theme|embed|singular)"""
    )
    endpoints = urls.ENDPOINTS
    sitemaps = ("wp-sitemap.xml", "?sitemap=index", "sitemap_index.xml")
    upload_lists = uploads.LISTS
    change_indexes = changes.INDEXES
    unlinked_addresses = UNLINKED_ADDRESSES
    boilerplate = ("comment-respond",)
    layout = LAYOUT
    needs_server = ("new comments", "the search box", "logging in")
    form_actions = ("wp-comments-post.php", "wp-login.php")
    rule = Rule.WORDPRESS
    has_unique_endpoints = True
    is_locked = staticmethod(pages.is_locked)
    read_upload_page = staticmethod(uploads.read_page)
    read_change_index = staticmethod(changes.read_index)
    read_change_page = staticmethod(changes.read_page)
    kind_of = staticmethod(changes.kind_of)

    def is_enabled(self, settings: Settings) -> bool:
        return super().is_enabled(settings) and settings.site.wordpress

    def recognises(self, markup: str) -> bool:
        # The plain searches spare other sites' pages the slower pattern.
        has_hint = "wp-" in markup or markup.find("WordPress", 0, HEAD_LENGTH) >= 0
        return has_hint and bool(self.evidence.search(markup))

    def installation(self, page: ScannedPage) -> Installation:
        return pages.installation(self.name, page)

    def endpoint(self, url: str) -> str | None:
        return urls.endpoint(url)

    def is_named_by(self, include: str) -> bool:
        return includes.names_endpoints(include)

    def gives_way_to(self, include: str, kind: str) -> bool:
        return self.is_named_by(include)

    def skip(self, candidate: Candidate, settings: Settings, include: str | None) -> Skip | None:
        if candidate.roles & Role.ASSET.value and urls.AJAX_ACTION.search(candidate.url):
            return None  # themes and plugins print stylesheets and scripts from there
        skip = super().skip(candidate, settings, include)
        if skip or not candidate.roles & Role.TERM_FEED.value:
            return skip
        if settings.site.all_feeds or NAMES_FEEDS.search(include or ""):
            return None
        return Skip(self.rule, "it is the feed of one post or term; --all-feeds saves it")

    def with_aliases(self, site: Site) -> Site:
        # No other software uses the key of reply links, and WordPress may be in a folder that is found late.
        return replace(site, drops_replies=True)

    def with_role(self, reference: Reference, installation: Installation) -> Reference:
        if reference.role is Role.LINK and urls.is_term_feed(reference.url, split(installation.home).path):
            return reference._replace(role=Role.LINK | Role.TERM_FEED)
        return reference

    def page_edits(self, page: ScannedPage, installation: Installation) -> Iterator[Splice]:
        yield from pages.tag_edits(page, installation.home)
        yield from drop_downs.category_edits(page, installation.home)
        hinted = [tag for tag in page.tags if tag.name == "a" and urls.ENDPOINT_HINT.search(tag.source)]
        for tag, url in page._replace(tags=hinted).links():
            if not pages.replies_to(tag) and self.endpoint(url) in UNLINKED:
                yield from edits.unlinked(page, tag, url)

    def is_listing(self, page: Document) -> bool:
        # On other sites a class such as "blog" may well mark a post.
        return pages.has_listing_class(page) and self.recognises(page.body.decode(errors="replace"))
