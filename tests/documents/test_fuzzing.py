"""Random documents, put together from the pieces that the scanners give meaning to."""

import json

import tinycss2  # type: ignore[import-untyped]
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from archiver.documents import Document, Edits, media_type, page_text, read, read_sitemap, rewrite
from archiver.documents.media import FORMATS
from archiver.documents.srcset import candidate_spans
from archiver.engines import ENGINES
from archiver.model.records import Reference, Role
from archiver.urls import SCHEMES, join
from tests.documents.samples import CSS, HTML, SITE, URL, document, into_copy, rewritten

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)
MARKUP = [
    *(
        "<a ",
        "<img ",
        '<a href="/p">',
        "<a href='q#f'>",
        "<img src=/i>",
        "<p class=",
        "href=",
        "src=",
        " id=x",
    ),
    *("<script>", "</script>", "<textarea>", "</textarea>", "<style>", "</style>", "<!--", "-->", "<!", "</"),
    *"<>\"'= /\n-x",
    *("&amp;", "&copy", "&#47;", "é", "../", "?", "#"),
]
STYLES = [*("url(", "URL(", '"/s"', "/u", "/*", "*/", "\\", "\\61 ", "a{b:"), *"()\"'; \n}"]
OTHERS = [
    *(
        "<svg>",
        "</svg>",
        "<![CDATA[",
        "]]>",
        "<?xml-stylesheet href=",
        "<base href=",
        "<link>",
        "<loc>",
        "<urlset>",
    ),
    *(
        "<form method=post>",
        "<input name=s>",
        "<meta name=generator content=WordPress>",
        "<select name=cat id=c>",
    ),
    *(" srcset=", " srcdoc=", " style=", " data-x=", " onclick=", " data-cfemail=", "<meta charset=", "big5"),
    *(
        "import ",
        "@import",
        "image-set(",
        "webpack.u=e=>",
        '{1:"a"}[e]+',
        '".js"',
        "${",
        "\\ud800",
        "\\d800",
        SITE,
    ),
    *"`{}[],:+\0\r%",
    "/a.png",
]


def texts(pieces: list[str]) -> st.SearchStrategy[str]:
    return st.lists(st.sampled_from(pieces), max_size=40).map("".join)


BODIES = st.lists(texts(MARKUP + STYLES + OTHERS).map(str.encode) | st.binary(max_size=4)).map(b"".join)
TYPES = st.sampled_from([HTML] * len(FORMATS) + list(FORMATS))
CHARSETS = st.sampled_from([None, None, "utf-8", "latin1", "sjis", "utf-16", "x-user-defined", "iso-2022-jp"])


@SEEDED
@given(BODIES, TYPES, CHARSETS)
def test_rewriting_asks_about_just_what_reading_found(body: bytes, kind: str, charset: str | None) -> None:
    sample = Document(body, URL, kind, charset and f"{kind}; charset={charset}")
    asked: list[Reference] = []

    def relink(reference: Reference) -> str | None:
        asked.append(reference)
        return into_copy(reference)

    rewrite(sample, relink, Edits(ENGINES, remove=("p",), banner="Saved", head_html="<meta>"))
    assert tuple(asked) == read(sample, ENGINES).references
    assert all(found.url.startswith(SCHEMES) and "#" not in found.url for found in asked)


@SEEDED
@given(BODIES)
def test_any_bytes_can_be_sniffed_and_read_as_text_or_a_sitemap(body: bytes) -> None:
    assert "/" in media_type(None, body, URL, Role.LINK)
    assert "\u2028" not in page_text(Document(body, URL, HTML)).text
    assert all(url.startswith(SCHEMES) for url, _ in read_sitemap(body, URL).pages)


@SEEDED
@given(texts(MARKUP))
def test_the_scanner_finds_the_links_that_a_tree_builder_does(markup: str) -> None:
    tree = LexborHTMLParser(markup)
    written = [node.attributes.get("href" if node.tag == "a" else "src") for node in tree.css("a, img")]
    addresses = [(address or "").strip(" \n").partition("#")[0] for address in written]
    expected = {join(URL, address + "#") for address in addresses if address and "<?" not in address} - {None}
    references = read(document(markup)).references
    assert {found.url + "#" for found in references if found.role in (Role.LINK, Role.ASSET)} == expected


@SEEDED
@given(texts(MARKUP))
def test_rewriting_keeps_the_tree_and_its_text(markup: str) -> None:
    def outline(text: str) -> list[tuple[str | None, list[str], str]]:
        return [
            (node.tag, list(node.attributes), node.text()) for node in LexborHTMLParser(text).css("a, img, p")
        ]

    assert outline(rewritten(markup)) == outline(markup)


@SEEDED
@given(texts(STYLES))
def test_rewriting_keeps_a_stylesheets_tokens(css: str) -> None:
    def kinds(text: str) -> list[str]:
        return [token.type for token in tinycss2.parse_component_value_list(text)]

    assert kinds(rewritten(css, CSS)) == kinds(css)


@SEEDED
@given(st.lists(texts([SITE, "/a.png", "/", "#", '"', "'", "\\", " ", "é", "src=", "\n"])))
def test_json_stays_json(strings: list[str]) -> None:
    saved = rewritten(f"<script>{json.dumps(strings)}</script>")
    assert len(json.loads(saved.rpartition("<script>")[2].removesuffix("</script>"))) == len(strings)


@SEEDED
@given(texts(["a", ",", " ", "1x", "(", ")", "\n"]))
def test_srcset_urls_hold_no_space_and_no_outer_comma(srcset: str) -> None:
    for start, end in candidate_spans(srcset):
        assert srcset[start:end].strip(",").split() == [srcset[start:end]]


@SEEDED
@given(texts(["a", "b.c", ".", "..", "/", "-", "_", "?", ":", "http:", "%2e", " "]))
def test_the_quick_ways_to_resolve_agree_with_the_url_standard(address: str) -> None:
    found = [reference.url for reference in read(document(f'<a href="{address}">')).references]
    expected = join(URL, address) if address.strip() else None
    assert found == ([expected] if expected else [])
