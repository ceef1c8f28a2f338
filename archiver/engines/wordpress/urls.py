"""What a WordPress URL is for."""

import re

from archiver.regexes import regex
from archiver.urls import split

ENDPOINTS = {
    "oembed": regex(r"/wp-json/oembed/|[?&]rest_route=(/|%2F)oembed|[?&]embed=(true|1)(&|$)", re.I),
    "api": regex(r"^[^?]*/wp-json(/|\?|$)|[?&]rest_route="),
    "xmlrpc": regex(r"^[^?]*/(xmlrpc\.php|wp-trackback\.php|wlwmanifest\.xml|trackback/?)(\?|$)"),
    "login": regex(r"^[^?]*/wp-(login|register|signup|activate|comments-post|cron)\.php(\?|$)"),
    # Themes and plugins load styles and images from wp-admin; those are no admin pages.
    "admin": regex(r"^[^?]*/wp-admin(/(?!css/|images/|js/|load-(styles|scripts)\.php)|\?|$)"),
    "share": regex(r"[?&](share=[a-z][\w-]*|like_comment=\d+)(&|$)"),
    "cart": regex(r"[?&](add-to-cart|add_to_wishlist|add_to_compare|remove_item)=\w"),
}
ENDPOINT_HINT = regex(
    r"wp-|rest_route=|embed=|xmlrpc|wlwmanifest|trackback|share=|like_comment=|add.to.|remove_item="
)
# A term may have any name, also one that elsewhere in a path means an endpoint.
TERM_PAGE = regex(r"/(tag|category)/(feed|trackback|wp-json|wp-admin)(/page/\d+)?/?$")
FEED_PATH = regex(r"(?P<of>.*?)/(comments/)?feed(/(rss2?|atom|rdf))?/?")
SUBJECT_KEY = regex(r"(^|&)(p|page_id|attachment_id|cat|tag|author|s|m|taxonomy|post_type)=")
FEED_KEY = regex(r"(^|&)feed=")
# The folder in which a translation plugin puts one language: /de, /pt-br or /language/de.
LANGUAGE_FOLDER = regex(r"(/language)?/[a-z]{2}([-_]([a-z]{2}|han[st]))?", re.I)
AJAX_ACTION = regex(r"/wp-admin/admin-ajax\.php\?(.*&)?action=")


def endpoint(url: str) -> str | None:
    """The kind of endpoint that a URL is, if any. No endpoint is of use in a copy."""
    if not ENDPOINT_HINT.search(url) or TERM_PAGE.search(url):
        return None
    target = split(url).target
    return next((kind for kind, pattern in ENDPOINTS.items() if pattern.search(target)), None)


def is_term_feed(url: str, home: str = "/") -> bool:
    """Whether this is the feed of one post, term, author or search, on a site whose path is `home`."""
    if "feed" not in url or TERM_PAGE.search(url):
        return False
    parts = split(url)
    if FEED_KEY.search(parts.query):
        return bool(SUBJECT_KEY.search(parts.query))
    feed = FEED_PATH.fullmatch(parts.path)
    if feed is None:
        return False
    subject = feed["of"].removeprefix(home.rstrip("/")).removeprefix("/index.php")
    return bool(subject) and not LANGUAGE_FOLDER.fullmatch(subject)
