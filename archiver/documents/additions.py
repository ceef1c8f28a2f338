"""Markup that is added to a page: a banner, and more in the head."""

import re
from html import escape

from archiver.documents.html_scanner import COMMENT, IGNORED, scan
from archiver.regexes import regex

PROLOGUE = regex(
    r"(?:(?:\s++|<!--.*?-->|<\?[^>]*+>)*+"
    r"""<(?:!doctype|html|head)(?=[\s>])(?:[^>"']++|"[^"]*+"|'[^']*+'|["'])*+>)*+""",
    re.IGNORECASE | re.DOTALL,
)
HEAD_ELEMENTS = frozenset(
    {"html", "head", "meta", "link", "title", "style", "script", "base", COMMENT, IGNORED}
)
HEAD_END = regex(r"</head\s*>", re.IGNORECASE)
BANNER_STYLE = (
    "position:relative;z-index:2147483647;margin:0;padding:.5em 1em;background:#fff3cd;color:#332701;"
    "font:14px/1.4 sans-serif;text-align:center"
)


def head_start(text: str) -> int:
    """The position just after the doctype and the `html` and `head` tags, if the page has them."""
    prologue = PROLOGUE.match(text)
    return prologue.end() if prologue else 0


def with_head(text: str, markup: str, is_xml: bool) -> str:
    """The page with `markup` at the end of its head, where it overrides the page's own styles."""
    position = start = head_start(text)
    for tag in scan(text, is_xml):
        if end := HEAD_END.search(text, start, tag.end if tag.name == IGNORED else tag.start):
            return text[: end.start()] + markup + text[end.start() :]
        if tag.name == "body":
            return text[: tag.start] + markup + text[tag.start :]
        start = max(start, tag.content_end)
    if end := HEAD_END.search(text, start):
        position = end.start()
    return text[:position] + markup + text[position:]


def before_scripts(text: str, markup: str, is_xml: bool) -> str:
    """The page with `markup` before its first script, and before its body."""
    first = next((tag for tag in scan(text, is_xml) if tag.name in ("script", "body")), None)
    if first is None or first.name == "body":
        return with_head(text, markup, is_xml)
    return text[: first.start] + markup + text[first.start :]


def with_banner(text: str, notice: str, is_xml: bool) -> str:
    banner = f'<div class="archiver-banner" role="note" data-pagefind-ignore="" style="{BANNER_STYLE}">'
    position = head_start(text)
    in_head = True
    for tag in scan(text, is_xml):
        if tag.name == "frameset":
            return text
        if tag.name == "body":
            position = tag.end
            break
        # With no body tag, the body starts after the elements that belong in the head.
        in_head = in_head and tag.name in HEAD_ELEMENTS and not text[position : tag.start].strip()
        if in_head:
            position = max(
                position, tag.end if tag.content_end == tag.end else text.find(">", tag.content_end) + 1
            )
    return f"{text[:position]}{banner}{escape(notice)}</div>{text[position:]}"
