"""What a WordPress page says about itself, and what in its markup only works with the live site."""

import re
from collections.abc import Iterator

from archiver import documents
from archiver.documents import Document, forms
from archiver.documents.adapting import ScannedPage
from archiver.documents.html_scanner import Splice, Tag, script_removal
from archiver.engines.wordpress import urls
from archiver.model.records import Installation, Reference, Role
from archiver.regexes import regex
from archiver.urls import split, without_reply

DISCOVERY_RELATIONS = frozenset({"https://api.w.org/", "edituri", "wlwmanifest", "pingback"})
EMOJI_SETTINGS = regex(r"_wpemojiSettings\s*=(?!=)|\"script#wp-emoji-settings\"|[\"']wp-emoji-settings[\"']")
API_ROOT = regex(r"(?:index\.php)?(?:/?wp-json/?|\?rest_route=.*)$")
COMMENT_ID = regex(r"""id=["']?(comment-\d+)""")
REPLY = regex(r"[?&]replytocom=(\d+)")
NAVIGATES = regex(r"\bactions\.navigate$")
ROUTER_DIRECTIVES = ("data-wp-on", "data-wp-watch")
BODY_CLASSES = regex(rb"""<body\b[^<>]*?\sclass\s*=\s*["']([^"']*)""", re.IGNORECASE)
LISTING_CLASSES = frozenset({b"blog", b"archive", b"search", b"search-results", b"error404"})
# A list of posts shows a locked post's form too, but is not itself locked.
PASSWORD_FIELD = "body:not(.blog, .archive, .search) input[name=post_password]"


def installation(name: str, page: ScannedPage) -> Installation:
    """The site's home, the page's shortlink, and the targets of the discovery tags that are taken out."""
    home = shortlink = None
    discovery = []
    for tag in page.tags:
        url = page.target(tag) if tag.name == "link" else None
        if url is None:
            continue
        relations = tag.words("rel")
        if "shortlink" in relations:
            shortlink = url
        elif _is_discovery(tag, url):
            discovery.append(Reference(url, Role.MENTION, "link", "href"))
        if "https://api.w.org/" in relations and API_ROOT.search(url):
            home = API_ROOT.sub("", url).rstrip("/") + "/"
        elif home is None and "rss" in tag.get("type") and url.endswith("/feed/"):
            # The main feed is announced before any other.
            home = url.removesuffix("feed/")
    return Installation(name, home or f"{page.linker.origin}/", shortlink, tuple(discovery))


def is_locked(page: Document) -> bool:
    return b"post_password" in page.body and documents.has_element(page, PASSWORD_FIELD)


def has_listing_class(page: Document) -> bool:
    classes = BODY_CLASSES.search(page.body)
    return classes is not None and not LISTING_CLASSES.isdisjoint(classes[1].split())


def replies_to(anchor: Tag) -> str | None:
    """The number of the comment that a reply link answers."""
    reply = REPLY.search(anchor.get("href"))
    return reply[1] if reply else None


def tag_edits(page: ScannedPage, home: str) -> Iterator[Splice]:
    """Remove the emoji loader and the discovery tags, and make reply links and page links plain ones."""
    text = page.text
    ids = set(COMMENT_ID.findall(text)) if "replytocom" in text else set()
    for tag in page.tags:
        if tag.name == "script" and _is_emoji_loader(text, tag):
            yield script_removal(text, tag)
        elif tag.name == "link" and (
            _is_discovery(tag, page.target(tag) or "") or _is_unsaved_feed(tag, page, home)
        ):
            yield tag.start, tag.end, ""
        elif tag.name == "a" and (number := replies_to(tag)):
            anchor = f"comment-{number}"
            address = "" if anchor in ids else without_reply(tag.get("href").partition("#")[0])
            # Without the comment's number, WordPress's script leaves the click to the browser.
            yield tag.edited({"href": f"{address}#{anchor}", "onclick": None, "data-commentid": None})
        elif (
            tag.name == "a" and "data-wp-on" in tag.source and NAVIGATES.search(tag.get("data-wp-on--click"))
        ):
            # The router would put another page's markup into this one, where its relative links are wrong.
            yield tag.edited({name: None for name in tag.attributes if name.startswith(ROUTER_DIRECTIVES)})


def _is_discovery(link: Tag, url: str) -> bool:
    relations = link.words("rel")
    is_alternate = "alternate" in relations and ("oembed" in link.get("type") or urls.endpoint(url))
    return bool(is_alternate or DISCOVERY_RELATIONS.intersection(relations))


def _is_unsaved_feed(link: Tag, page: ScannedPage, home: str) -> bool:
    """Whether the tag would offer feed readers a post's or term's feed that goes away with the site."""
    url = page.target(link) if "alternate" in link.words("rel") else None
    if not url or not forms.is_on_site(url, page.linker) or not urls.is_term_feed(url, split(home).path):
        return False
    relinked = page.linker.link(link.get("href"), Role.LINK | Role.TERM_FEED, "link", "href")
    return relinked is not None and page.linker.is_live(link.get("href"), relinked)


def _is_emoji_loader(text: str, script: Tag) -> bool:
    if script.get("id") == "wp-emoji-settings" or "/wp-emoji-release." in script.get("src"):
        return True
    return bool(EMOJI_SETTINGS.search(text, script.end, script.content_end))
