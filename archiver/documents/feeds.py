"""References in RSS, Atom and other XML that is not shown as a page."""

import re
from collections.abc import Callable

from archiver.documents import guesses
from archiver.documents.html import relink_instruction, relink_markup, relink_xml_text
from archiver.documents.html_scanner import INSTRUCTION, Splice, Tag, scan, spliced
from archiver.documents.linker import Linker
from archiver.model.records import Role
from archiver.regexes import regex

TEXT_ROLES = {
    "link": Role.LINK,
    **dict.fromkeys(("url", "icon", "logo", "image:loc"), Role.ASSET),
    **dict.fromkeys(("loc", "comments", "uri", "wfw:commentrss", "wfw:comment"), Role.MENTION),
}
FILE_ATTRIBUTES = {
    **dict.fromkeys(("enclosure", "media:content", "media:thumbnail", "podcast:transcript"), "url"),
    **dict.fromkeys(("itunes:image", "xsl:import", "xsl:include"), "href"),
    **dict.fromkeys(("img", "content"), "src"),
}
LINK_ROLES = {"alternate": Role.LINK, "next": Role.LINK, "enclosure": Role.ASSET, "stylesheet": Role.ASSET}
HTML_ELEMENTS = frozenset({"description", "content:encoded", "content", "summary"})
TEXT_CONTENT = regex(r"(?:[^<]++|<!\[CDATA\[.*?(?:\]\]>|\Z))*+", re.DOTALL)


def relink_feed(text: str, linker: Linker) -> str:
    # Feed readers resolve a relative URL against whatever they like, so every one must be absolute.
    absolute = linker.absolute_only()
    splices: list[Splice] = []
    for tag in scan(text, is_xml=True):
        if tag.name == INSTRUCTION:
            splices.append((tag.start, tag.end, relink_instruction(tag.source, linker)))
        elif tag.name[0].isalpha():
            if changes := _changes(tag, absolute):
                splices.append(tag.edited(changes))
            relink = _content_relinker(tag.name, absolute)
            if relink and (content := TEXT_CONTENT.match(text, tag.end)):
                splices.append((*content.span(), relink_xml_text(content[0], relink)))
    return spliced(text, splices)


def _changes(tag: Tag, linker: Linker) -> dict[str, str]:
    roles = {"xml:base": Role.MENTION}
    if tag.name in FILE_ATTRIBUTES:
        roles[FILE_ATTRIBUTES[tag.name]] = Role.ASSET
    else:
        roles["href"] = LINK_ROLES.get(tag.get("rel") or "alternate", Role.MENTION)
    urls = {name: linker.link(tag.get(name), role, tag.name, name) for name, role in roles.items()}
    return {name: url for name, url in urls.items() if url and url != tag.get(name)}


def _content_relinker(name: str, linker: Linker) -> Callable[[str], str] | None:
    if name in HTML_ELEMENTS:
        return lambda markup: relink_markup(markup, linker)
    if name not in TEXT_ROLES:
        return None

    def relink_url(text: str) -> str:
        address = text.strip()
        url = guesses.is_rooted(address) and linker.link(address, TEXT_ROLES[name], name)
        return text.replace(address, url) if url else text

    return relink_url
