"""Recognises a WordPress page, and takes out of its markup what only works with the live site."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from archiver import wordpress
from archiver.documents import forms
from archiver.documents.html_scanner import Splice, Tag, scan, script_removal, spliced
from archiver.documents.linker import Linker
from archiver.model.records import Reference, Role
from archiver.urls import split, without_reply

# An image alone proves nothing: other sites link to blogs' uploads.
EVIDENCE = re.compile(
    r"""<(?:link|script)\b[^<>]*(?:/wp-(?:content|includes)/|//api\.w\.org/)"""
    r"""|<meta\b[^<>]*content=["']?WordPress(?:\.com| \d|["'>])|<body\b[^<>]*\bwp-(?:theme|embed|singular)"""
)
DISCOVERY_RELATIONS = frozenset({"https://api.w.org/", "edituri", "wlwmanifest", "pingback"})
EMOJI_SETTINGS = re.compile(
    r"_wpemojiSettings\s*=(?!=)|\"script#wp-emoji-settings\"|[\"']wp-emoji-settings[\"']"
)
API_ROOT = re.compile(r"(?:index\.php)?(?:/?wp-json/?|\?rest_route=.*)$")
UNLINKED = frozenset({"login", "admin", "xmlrpc", "share", "cart"})
HEAD_LENGTH = 8192
COMMENT_ID = re.compile(r"""id=["']?(comment-\d+)""")
REPLY = re.compile(r"[?&]replytocom=(\d+)")


@dataclass(frozen=True, slots=True)
class Blog:
    """What a page's head says about its blog."""

    home: str
    shortlink: str | None
    discovery: tuple[Reference, ...]  # the targets of the tags that are taken out

    def marked(self, reference: Reference) -> Reference:
        """The reference with the role that it has on a blog."""
        if reference.role is Role.LINK and wordpress.is_term_feed(reference.url, split(self.home).path):
            return reference._replace(role=Role.LINK | Role.TERM_FEED)
        return reference


def is_wordpress(text: str) -> bool:
    return ("wp-" in text or text.find("WordPress", 0, HEAD_LENGTH) >= 0) and bool(EVIDENCE.search(text))


def adapted(text: str, linker: Linker, is_blog: bool, search_action: str | None) -> tuple[str, Blog | None]:
    """The page as it should be in a copy, and its blog. Search forms are redirected on any site."""
    tags = list(scan(text))
    blog = _blog(tags, linker) if is_blog else None
    splices = list(_form_edits(text, tags, linker, is_blog, search_action))
    if blog:
        splices += _tag_edits(text, tags, linker, blog)
        splices += forms.category_drop_downs(text, tags, blog.home)
    return spliced(text, sorted(splices)), blog


def _blog(tags: list[Tag], linker: Linker) -> Blog:
    home = shortlink = None
    discovery = []
    for tag in tags:
        url = _target(tag, linker) if tag.name == "link" else None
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
            # The blog's own feed is announced before any other.
            home = url.removesuffix("feed/")
    return Blog(home or f"{linker.origin}/", shortlink, tuple(discovery))


def _target(tag: Tag, linker: Linker) -> str | None:
    address = tag.get("href").partition("#")[0]
    return linker.resolve(address) if address else None


def _is_discovery(link: Tag, url: str) -> bool:
    relations = link.words("rel")
    is_alternate = "alternate" in relations and ("oembed" in link.get("type") or wordpress.machinery(url))
    return bool(is_alternate or DISCOVERY_RELATIONS.intersection(relations))


def _tag_edits(text: str, tags: list[Tag], linker: Linker, blog: Blog) -> Iterator[Splice]:
    ids = set(COMMENT_ID.findall(text)) if "replytocom" in text else set()
    for tag in tags:
        if tag.name == "script" and _is_emoji_loader(text, tag):
            yield script_removal(text, tag)
        elif tag.name == "link" and (
            _is_discovery(tag, _target(tag, linker) or "") or _is_unsaved_feed(tag, linker, blog)
        ):
            yield tag.start, tag.end, ""
        elif tag.name == "a" and (reply := REPLY.search(tag.get("href"))):
            anchor = f"comment-{reply[1]}"
            page = "" if anchor in ids else without_reply(tag.get("href").partition("#")[0])
            # Without the comment's number, WordPress's script leaves the click to the browser.
            yield tag.edited({"href": f"{page}#{anchor}", "onclick": None, "data-commentid": None})
        elif tag.name == "a" and _leads_to_machinery(tag, linker):
            yield tag.edited({"href": None})


def _is_unsaved_feed(link: Tag, linker: Linker, blog: Blog) -> bool:
    """Whether the tag would offer feed readers a post's or term's feed that goes away with the site."""
    url = _target(link, linker) if "alternate" in link.words("rel") else None
    if not url or not forms.is_on_site(url, linker) or not wordpress.is_term_feed(url, split(blog.home).path):
        return False
    answer = linker.link(link.get("href"), Role.LINK | Role.TERM_FEED, "link", "href")
    return answer is not None and linker.is_live(link.get("href"), answer)


def _leads_to_machinery(anchor: Tag, linker: Linker) -> bool:
    if not wordpress.ANY_MACHINERY.search(anchor.source):
        return False
    url = _target(anchor, linker) or ""
    # A post may well link to another site's log-in page.
    return forms.is_on_site(url, linker) and wordpress.machinery(url) in UNLINKED


def _is_emoji_loader(text: str, script: Tag) -> bool:
    if script.get("id") == "wp-emoji-settings" or "/wp-emoji-release." in script.get("src"):
        return True
    return bool(EMOJI_SETTINGS.search(text, script.end, script.content_end))


def _form_edits(
    text: str, tags: list[Tag], linker: Linker, is_blog: bool, search_action: str | None
) -> Iterator[Splice]:
    for form, inside in forms.elements(text, tags, "form"):
        field = forms.search_field(form, inside)
        needs_server = forms.needs_server(form, inside, linker)
        if search_action and field and needs_server:
            yield from forms.searching_at(search_action, form, field, inside)
        elif is_blog and needs_server:
            yield from forms.switched_off(form, inside)
        elif is_blog and any(tag.name == "select" and tag.get("name") == "cat" for tag in inside):
            yield form.edited({"action": None})
