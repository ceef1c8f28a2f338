"""References in HTML, XHTML and SVG markup."""

import re
from collections.abc import Callable
from html import escape

from archiver.documents.attributes import NEVER_URLS, relinked_value
from archiver.documents.css import relink_css
from archiver.documents.drop_downs import choice_edits
from archiver.documents.html_scanner import COMMENT, INSTRUCTION, Tag, scan, spliced, unescape
from archiver.documents.js_context import Script
from archiver.documents.json_blocks import relink_import_map, relink_linked_data
from archiver.documents.linker import Linker
from archiver.documents.scripts import relink_script
from archiver.documents.tag_patterns import PLAIN_LINK
from archiver.model.records import Role
from archiver.regexes import regex

CONDITIONAL_COMMENT = regex(r"<!--\s*\[if\b[^\]]*\]>", re.IGNORECASE)
STYLESHEET_INSTRUCTION = regex(r"""<\?xml-stylesheet\b.*?\bhref\s*=\s*["']([^"']*)""", re.DOTALL)
TEMPLATE_TYPE = regex(r"template|html|tmpl|handlebars|mustache")
CODE_TYPE = regex(r"^$|script|module|json|delay|lazy|text/plain")
RUN_TYPE = regex(r"^$|script$|^module$")
LOAD_CHECKS = ("integrity", "crossorigin")
DEEPEST_EMBEDDING = 8  # of markup in srcdoc, in conditional comments and in script templates


def relink_markup(
    text: str, linker: Linker, is_xml: bool = False, depth: int = 0, html_tags: list[Tag] | None = None
) -> str:
    """`html_tags` spares a scan, if the caller has already scanned the text as HTML."""
    if depth > DEEPEST_EMBEDDING:
        return text
    if html_tags is None or is_xml:
        tags = list(scan(text, is_xml, plain_links=False))
    else:
        tags = [tag for tag in html_tags if tag.name != "a" or tag.is_xml or not PLAIN_LINK.match(tag.source)]
    names = {tag.name for tag in tags}
    bases = (tag for tag in tags if tag.name == "base" and "href" in tag.attributes)
    if "base" in names and (base := next(bases, None)):
        linker = linker.based_on(base.get("href"))
        linker.notes.base_folder = linker.notes.base_folder or linker.folder
    if "select" in names and (edits := choice_edits(text, tags, linker)):
        text = spliced(text, edits)
        tags = list(scan(text, is_xml, plain_links=False))
    links = PlainLinks(linker)
    pieces = []
    position = 0
    for tag in tags:
        pieces += [links.relinked(text[position : tag.start]), _relinked_tag(tag, linker, depth)]
        position = tag.content_end
        if position > tag.end:
            content = text[tag.end : position]
            if relink := _content_relinker(tag, linker, depth):
                content = relink_xml_text(content, relink) if tag.is_xml else relink(content)
            pieces.append(content)
    return "".join([*pieces, links.relinked(text[position:])])


class PlainLinks(dict[str, str]):
    """A cache of what to write for the href of each plain link. They are many, so they get a quick path."""

    def __init__(self, linker: Linker) -> None:
        self._linker = linker

    def __missing__(self, href: str) -> str:
        address, mark, fragment = href.partition("#")
        if mark and address == address.strip() and address and "#" not in (url := self[address]):
            relinked = f"{url}#{fragment}"
        else:
            relinked = (self._linker.link(href, Role.LINK, "a", "href") or href).replace("&", "&amp;")
        self[href] = relinked
        return relinked

    def relinked(self, markup: str) -> str:
        if "<a " not in markup:
            return markup
        pieces = PLAIN_LINK.split(markup)
        pieces[3::4] = map(self.__getitem__, pieces[3::4])
        del pieces[2::4]  # the quotes, which the first group holds too
        return "".join(pieces)


def _relinked_tag(tag: Tag, linker: Linker, depth: int) -> str:
    if tag.name == COMMENT:
        if condition := CONDITIONAL_COMMENT.match(tag.source):
            return condition[0] + relink_markup(tag.source[condition.end() :], linker, depth=depth + 1)
        return tag.source
    if tag.name == INSTRUCTION:
        return relink_instruction(tag.source, linker)
    if not tag.name[0].isalpha():
        return tag.source
    if tag.name == "meta" and tag.get("http-equiv").strip().lower() == "content-security-policy":
        return ""
    changes = _changes(tag, linker, depth)
    return tag.edited(changes)[2] if changes else tag.source


def _changes(tag: Tag, linker: Linker, depth: int) -> dict[str, str | None]:
    if tag.name == "base":
        return {"href": None} if "href" in tag.attributes else {}
    changes: dict[str, str | None] = {}
    for name, value in tag.attributes.items():
        if name in NEVER_URLS:
            continue
        if name == "srcdoc" or (name.startswith("data-") and value.startswith("<")):
            relinked: str | None = relink_markup(value, linker, depth=depth + 1)
        else:
            relinked = relinked_value(tag, name, value, linker) if value else None
        if relinked is None:
            continue
        if relinked != value:
            changes[name] = relinked
        # The saved file may have been rewritten, and file:// has no origin to pass a CORS check with.
        if name.endswith(("src", "href", "srcset")) and not linker.is_live(value, relinked):
            changes.update({check: None for check in LOAD_CHECKS if check in tag.attributes})
    return changes


def _content_relinker(tag: Tag, linker: Linker, depth: int) -> Callable[[str], str] | None:
    if tag.name == "style":
        return lambda css: relink_css(css, linker, "style")
    if tag.name != "script":
        return None
    kind = tag.get("type").strip().lower()
    script = Script(linker, "script")
    if kind == "importmap":
        return lambda code: relink_import_map(code, script)
    if kind == "application/ld+json":
        return lambda code: relink_linked_data(code, script)
    if TEMPLATE_TYPE.search(kind):
        return lambda markup: relink_markup(markup, linker, depth=depth + 1)
    # Consent tools mark the code that they hold back. Other plain text may be shown, as a sample is.
    if kind == "text/plain" and not any(name.startswith(("data-", "class")) for name in tag.attributes):
        return None
    if RUN_TYPE.search(kind):
        script = Script(linker, "script", is_run=True)
    return (lambda code: relink_script(code, script)) if CODE_TYPE.search(kind) else None


def relink_xml_text(content: str, relink: Callable[[str], str]) -> str:
    """Apply `relink` to the text that an XML element's content stands for."""
    before, opening, rest = content.partition("<![CDATA[")
    if opening:
        section, closing, after = rest.rpartition("]]>")
        return before + opening + relink(section) + closing + after
    if "&" not in content:
        relinked = relink(content)
        return relinked.replace("&", "&amp;")
    text = unescape(content)
    relinked = relink(text)
    return content if relinked == text else escape(relinked, quote=False)


def relink_instruction(source: str, linker: Linker) -> str:
    href = STYLESHEET_INSTRUCTION.match(source)
    url = href and linker.link(unescape(href[1]), Role.ASSET, "xml-stylesheet", "href")
    return spliced(source, [(*href.span(1), escape(url))]) if href and url else source
