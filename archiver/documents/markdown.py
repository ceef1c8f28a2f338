"""An article's HTML as Markdown in which the site's text stays text.

turbohtml escapes what CommonMark would act on. Site generators act on more: Hugo's shortcodes and Liquid's
tags, even in code, and attribute lists, definitions, formulas and tables without a header. Those characters
are written as character references, which every generator passes through.
"""

import re
from collections.abc import Callable, Collection
from html import escape
from urllib.parse import quote

from turbohtml import Element, Markdown, Text

from archiver.regexes import regex

# Gives the address to write for an absolute URL, or None if nothing will be there.
NewAddress = Callable[[str], str | None]

# Markdown has no form for these, so they stay HTML.
KEPT = (
    "iframe, video, audio, object, embed, svg, math, kbd",
    "table:has([colspan]:not([colspan='1']), [rowspan]:not([rowspan='1']), ul, ol, pre, blockquote, caption)",
)
LAYOUT_TABLES = "table:is([role=presentation], :has(table, h1, h2, h3)):not(:has(> * > tr > th))"
TABLE_PARTS = ":scope > :is(thead, tbody, tfoot), :scope > * > tr, :scope > * > tr > td"
INLINE_HTML = ("sub", "sup", "mark", "ins", "u")
ADDRESSES = ("href", "src", "poster", "data")
UNWANTED_ATTRIBUTE = regex(r"on|data-|(style|srcset|sizes|srcdoc)$|.*[^\w:-]")
SCRIPT_ADDRESS = regex(r"(javascript|vbscript):|data:(?!image/)", re.IGNORECASE)
LANGUAGE = regex(r"(?:language|lang|highlight)-([\w+#-]+)", re.ASCII)
ACTS_IN_CODE = regex(r"\{[{%]|<!--more-->")

# Unicode sets these aside for a program's own use. They stand in for text while it is converted.
RESERVED = regex("[\ufdd0-\ufdef]")
KEPT_HTML = regex("\ufdd0(\\d+)\ufdd1")
BAR = "\ufdd2"
HIDDEN_IN_CODE = str.maketrans("{$:^\\", "\ufdd3\ufdd4\ufdd5\ufdd6\ufdd7")
SHOWN_AGAIN = {hidden: chr(plain) for plain, hidden in HIDDEN_IN_CODE.items()} | {ord(BAR): "&#124;"}
ACTS_IN_TEXT = regex(r"\\[^\]]|\\\](?=:)|\{|\$(?=\$)|^(?:[ >]|[-+*] |\d+\. )*+[:^](?=\s|$)", re.MULTILINE)
REFERENCES = {"\\<": "&lt;", "\\&": "&amp;", "\\]": "&#93;"}  # escapes that Hugo or kramdown passes over
EMPTY_LINE_BREAK = regex(r"^[ >]*\\\n", re.MULTILINE)  # generators show its backslash
# Markdown is read between the tags of inline HTML too.
ACTS_IN_HTML = regex(r"[\\`*_\[\]{|~$\n\r]")
LINE_END = regex(r"[\t\n\r ]{2,}|[\n\r]")
OPTIONS = Markdown(
    links=Markdown.Links(autolink=False),
    tables=Markdown.Tables(cell_blocks="text"),
    converters=dict.fromkeys(INLINE_HTML, lambda element, text: f"<{element.tag}>{text}</{element.tag}>"),
)


def to_markdown(content: str, new_address: NewAddress, fragments: Collection[str] = ()) -> str:
    """Convert HTML. An element whose id is among `fragments` leaves an anchor, so that links to it arrive."""
    root = Element("div")
    root.set_inner_html(RESERVED.sub("", content))
    for element in root.select("*"):
        _relink(element, new_address)
    for table in root.select(LAYOUT_TABLES):
        for part in (*table.select(TABLE_PARTS), table):
            part.tag = "div"
    for code in root.select("samp, tt"):
        code.tag = "code"
    for line_break in root.select("pre br"):
        line_break.replace_with(Text("\n"))
    kept: list[str] = []

    def stand_in(markup: str) -> Text:
        kept.append(ACTS_IN_HTML.sub(_reference, markup))
        return Text(f"\ufdd0{len(kept) - 1}\ufdd1")

    root.strip_tags(f":is(pre, code) :is({KEPT[0]})")
    for element in root.select(",".join((*KEPT, "pre", "code"))):
        if root in element.ancestors and (markup := _as_html(element)):
            # After such a tag, all up to the next empty line would be read as HTML.
            is_block = element.tag in ("pre", "table", "iframe", "embed")
            element.replace_with(Element("p", None, [stand_in(markup)]) if is_block else stand_in(markup))
    for element in root.select("[id], a[name]"):
        name = element.attr("id") or element.attr("name") or ""
        if name in fragments or quote(name) in fragments:
            _put_anchor(element, stand_in(f'<a id="{escape(name)}"></a>'))
    for second in root.select("ol + ol"):  # turbohtml would mark it with "1)", which kramdown does not know
        second.insert_before(Element("p", None, [stand_in("<!-- -->")]))
    _hide_characters(root.strip_tags("span"))
    text = EMPTY_LINE_BREAK.sub("", root.to_markdown(OPTIONS))
    text = ACTS_IN_TEXT.sub(_harmless, text).translate(SHOWN_AGAIN)
    text = KEPT_HTML.sub(lambda found: kept[int(found[1])], text)
    # Two pieces of code that touch are joined, and so can make a tag that neither held.
    return re.sub(r"\{(?=[{%])", _reference, text)


def as_text(text: str) -> str:
    """One line of plain text as Markdown."""
    return to_markdown(escape(text), lambda _: None)


def _relink(element: Element, new_address: NewAddress) -> None:
    for name in list(element.attrs):
        # A highlighter's class names the language, which is written after the fence.
        language = LANGUAGE.search(element.attr(name) or "") if name == "class" else None
        if language:
            element.attrs[name] = f"language-{language[1]}"
        elif name == "class" or UNWANTED_ATTRIBUTE.match(name):
            del element.attrs[name]
        elif name in ("alt", "title"):
            element.attrs[name] = " ".join((element.attr(name) or "").split()).replace("|", BAR)
        elif name.rpartition(":")[2] in ADDRESSES:
            written = re.sub(r"[\t\n\r]", "", element.attr(name) or "").strip()
            if address := None if SCRIPT_ADDRESS.match(written) else new_address(written):
                element.attrs[name] = quote(address, safe="%/:?#@!&*+,;=~", errors="replace")
            else:
                del element.attrs[name]
    if element.tag in ("img", "iframe") and "src" not in element.attrs:
        element.replace_with(Text(element.attr("alt") or ""))


def _as_html(element: Element) -> str | None:
    """The HTML to write for an element. None for code that is safe as Markdown."""
    if element.matches(",".join(KEPT)):
        if element.tag == "iframe":
            element.clear()  # its content is never shown, and would be written unescaped
        markup = element.html.replace(BAR, "|")
        return markup if element.select_one("pre") else LINE_END.sub(" ", markup)
    is_cut_by_cell = "|" in element.text and element.closest("td, th") is not None
    if not (ACTS_IN_CODE.search(element.text) or is_cut_by_cell):
        return None
    code = f"<code>{escape(element.text, quote=False)}</code>"
    return f"<pre>{code}</pre>" if element.tag == "pre" else code


def _put_anchor(element: Element, anchor: Text) -> None:
    if code := element.closest("pre, code"):
        (code.closest("pre") or code).insert_before(anchor)
    elif element.matches("p, li, td, th, dt, dd, h1, h2, h3, h4, h5, h6"):
        element.insert(0, anchor)
    elif element.matches("tr, thead, tbody, tfoot"):
        (element.closest("table") or element).insert_before(anchor)
    else:
        element.insert_before(anchor)


def _hide_characters(root: Element) -> None:
    """Tell the text's own characters from those that Markdown's syntax adds, and code from other text."""
    for node in list(root.descendants):
        if isinstance(node, Text) and isinstance(node.parent, Element):
            is_code = node.parent.closest("pre, code") is not None
            node.data = node.data.translate(HIDDEN_IN_CODE) if is_code else node.data.replace("|", BAR)


def _harmless(found: re.Match[str]) -> str:
    if found[0].startswith("\\"):
        return REFERENCES.get(found[0], found[0])
    return f"{found[0][:-1]}&#{ord(found[0][-1])};"


def _reference(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"
