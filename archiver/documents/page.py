"""What a page says and what kind of page it is, read from its tree."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from archiver import limits
from archiver.documents.charset import decode
from archiver.documents.media import is_page
from archiver.documents.model import Document, PageText
from archiver.documents.nesting import is_too_deep, without_formatting
from archiver.documents.tag_patterns import RAW_TEXT
from archiver.mediatypes import XHTML
from archiver.regexes import regex

UNSEEN = ["script", "style", "template", "noscript", "iframe", "title"]
SELF_CLOSED = regex(rf"<({'|'.join(sorted(RAW_TEXT))})(\s[^<>]*)?/>")
BLOCKS = (
    "p,div,br,li,dt,dd,td,th,h1,h2,h3,h4,h5,h6,pre,blockquote,section,article,header,footer,nav,aside,main,"
    "figure,figcaption,caption,option,summary,details,address,hr,ul,ol,dl,table,form,label,button,"
    "legend,fieldset,center,dialog,textarea"
)
NEIGHBOURS = "a+a,a+span,span+a,span+span,span+time,time+span,a+time,time+a"
CODE = "pre span,code span"
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words, so each letter counts as one.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
LINE_BREAK = "\u2028"
MAIN_CONTENT = ("main", "[role=main]", "#content", "#main", "article")
SURROUNDINGS = "nav,aside,form,[role=navigation],[role=banner],[role=contentinfo],[role=complementary]"


def with_end_tags(xhtml: str) -> str:
    """XHTML with `<script/>` and the like closed. An HTML parser would take the rest for code."""
    return SELF_CLOSED.sub(r"<\1\2></\1>", xhtml)


def _tree(markup: str, is_xml: bool) -> LexborHTMLParser:
    return LexborHTMLParser(without_formatting(with_end_tags(markup) if is_xml else markup))


def has_element(page: Document, selector: str) -> bool:
    markup = decode(page)
    return not is_too_deep(markup) and _tree(markup, page.media_type == XHTML).css_first(selector) is not None


def _title(tree: LexborHTMLParser) -> str:
    for title in tree.tags("title"):
        if title.parent is None or title.parent.tag not in ("svg", "symbol", "g", "path"):
            return " ".join(title.text().split())
    return ""


def page_text(document: Document) -> PageText:
    """A page's words, a line for each block. Empty for other documents and for those past a limit."""
    if not is_page(document.media_type) or len(document.body) > limits.PARSED_BYTES:
        return PageText()
    markup = decode(document)
    if is_too_deep(markup):
        return PageText()
    tree = _tree(markup, document.media_type == XHTML)
    title, meta = _title(tree), _meta(tree)
    tree.strip_tags(UNSEEN, recursive=True)
    _separate_neighbours(tree)
    for block in tree.css(BLOCKS):
        block.insert_before(LINE_BREAK)
        block.insert_after(LINE_BREAK)
    text = _lines(tree.body)
    description = meta.get("description") or meta.get("og:description", "")
    return PageText(title, description, text, _lines(_main_content(tree)) or text, meta)


def _separate_neighbours(tree: LexborHTMLParser) -> None:
    """Put spaces between menu items or labels that touch in the markup and that only CSS sets apart."""
    in_code = {node.mem_id for node in tree.css(CODE)}
    for right in tree.css(NEIGHBOURS):
        left = right.prev
        if left and left.is_element_node and right.mem_id not in in_code and _are_two_words(left, right):
            right.insert_before(" ")


def _are_two_words(left: LexborNode, right: LexborNode) -> bool:
    before, after = left.text()[-2:], right.text()[:2]
    if not (before[-1:].isalnum() and after[:1].isalnum()):
        return False
    if left.tag == right.tag == "a":
        return left.attributes.get("href") != right.attributes.get("href")
    # Editors cut words into spans anywhere, and drop caps after one letter, but seldom before a capital.
    starts_word = before.islower() and after.istitle() and len(before) == 2
    is_styled_apart = left.attributes.get("class") != right.attributes.get("class") or left.tag != right.tag
    return "time" in (left.tag, right.tag) or (starts_word and is_styled_apart)


def _meta(tree: LexborHTMLParser) -> dict[str, str]:
    meta: dict[str, str] = {}
    if tree.root and (language := tree.root.attributes.get("lang")):
        meta["lang"] = language
    for tag in tree.tags("meta"):
        name = tag.attributes.get("name") or tag.attributes.get("property")
        if name and (content := tag.attributes.get("content")):
            meta.setdefault(name.lower(), content.strip())
    return meta


def _main_content(tree: LexborHTMLParser) -> LexborNode | None:
    """The element that holds the main content. The menus in it are removed from the tree."""
    main = next((found[0] for selector in MAIN_CONTENT if len(found := tree.css(selector)) == 1), None)
    root = main or tree.body
    if root:
        # Innermost first, so that no node is touched after its parent has gone.
        for node in reversed(root.css(SURROUNDINGS if main else f"{SURROUNDINGS},header,footer")):
            if node.mem_id != root.mem_id:
                node.remove(recursive=False)
    return root


def _lines(node: LexborNode | None) -> str:
    lines = (" ".join(line.split()) for line in (node.text() if node else "").split(LINE_BREAK))
    return "\n".join(line for line in lines if line)
