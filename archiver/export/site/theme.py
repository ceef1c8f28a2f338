"""New pages in the site's own theme, made from one of its pages with the content taken out."""

import re
from html import escape

import turbohtml

from archiver import documents
from archiver.documents import Document
from archiver.documents.html_scanner import spliced
from archiver.documents.nesting import is_too_deep
from archiver.documents.page import MAIN_CONTENT
from archiver.documents.removal import without
from archiver.mediatypes import HTML

# Placeholders. They are filled in after relinking, because their content must not be relinked.
HEAD, CONTENT = "<!--archiver:head-->", "<!--archiver:content-->"
PLAIN_FRAME = (
    '<!DOCTYPE html><html><head><meta charset="utf-8">'
    '<meta name="viewport" content="width=device-width, initial-scale=1"></head>'
    f'<body style="font-family:sans-serif">{CONTENT}</body></html>'
)
# What describes the borrowed page, and would be wrong on another.
PAGE_METADATA = (
    "head title, link[rel~=canonical], link[rel~=shortlink], link[rel~=next], link[rel~=prev]",
    "meta[name=description], meta[name=robots], meta[http-equiv=refresh i]",
    'meta[property^="og:"], meta[name^="twitter:"], script[type="application/ld+json"]',
)
SURROUNDINGS = re.compile(r"header|nav|footer|script|style|link")
BOX_STYLE = "box-sizing:border-box;max-width:46rem;margin:2rem auto;padding:0 1rem"


def frame_from(page: Document | None, url: str) -> Document:
    """The page with `CONTENT` in place of its main content, or a plain one if it has none."""
    text = _without_content(documents.decode(page)) if page and page.media_type == HTML else None
    body = (text or PLAIN_FRAME).encode(errors="replace")
    # Without its query, which the new page would otherwise take for its own.
    return Document(body, page.url.partition("?")[0] if page else url, HTML, "text/html; charset=utf-8")


def filled(frame: bytes, title: str, content: str) -> bytes:
    """A relinked frame with its content. If --remove or a plugin cut the placeholder, use a plain frame."""
    if CONTENT.encode() not in frame:
        frame = PLAIN_FRAME.replace("</head>", f"{HEAD}</head>").encode()
    head = f'<title>{escape(title)}</title><meta name="robots" content="noindex">'
    box = f'<div class="archiver-page" style="{BOX_STYLE}"><h1>{escape(title)}</h1>{content}</div>'
    return frame.replace(HEAD.encode(), head.encode(), 1).replace(CONTENT.encode(), box.encode(), 1)


def _without_content(text: str) -> str | None:
    if is_too_deep(text):
        return None
    # The parser's offsets count a CRLF as one character.
    text = without(text.replace("\r\n", "\n"), PAGE_METADATA)
    tree = turbohtml.parse(text, source_locations=True)
    for selector in (*MAIN_CONTENT, "body"):
        found = tree.select(selector)
        location = found[0].source_location if len(found) == 1 else None
        if location and location.end_tag:
            start, end = location.start_tag.end_offset, location.end_tag.start_offset
            if selector == "body":
                start, end = _between_surroundings(found[0], start, end)
            return spliced(text, [(start, end, CONTENT)])
    return None


def _between_surroundings(body: turbohtml.Element, start: int, end: int) -> tuple[int, int]:
    """The part of a body that has no main element: after its header and menu, and before its footer."""
    in_content = False
    for child in body.children:
        if not isinstance(child, turbohtml.Element) or not (location := child.source_location):
            continue
        if child.tag == "footer":
            return start, location.start_tag.start_offset
        in_content = in_content or not SURROUNDINGS.fullmatch(child.tag)
        if not in_content:
            start = (location.end_tag or location.start_tag).end_offset
    return start, end
