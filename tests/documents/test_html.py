import pytest

from archiver.documents import Document, read, rewrite
from archiver.model.records import Role
from tests.documents.samples import SITE, URL, document, fetched, into_copy, rewritten, roles

XHTML = "application/xhtml+xml"


@pytest.mark.parametrize(
    ("markup", "role"),
    [
        ('<a href="@">', Role.LINK),
        ("<AREA HREF=@>", Role.LINK),
        ("<a\ntitle='x>y' href = '@'>", Role.LINK),
        ('<link rel=next href="@">', Role.LINK),
        ('<option value="@">', Role.LINK),
        ("<meta http-equiv=Refresh content=\"0; URL='@'\">", Role.LINK),
        ('<meta http-equiv=refresh content="5,@">', Role.LINK),
        ("<button onclick=\"location.href='@'\">", Role.LINK),
        ("<a href=\"javascript:window.open('@')\">", Role.LINK),
        ('<iframe src="@"></iframe>', Role.FRAME),
        ('<iframe data-lazy-src="@"></iframe>', Role.FRAME),
        ('<img src="@">', Role.ASSET),
        ('<img srcset="@ 2x">', Role.ASSET),
        ('<link rel=preload imagesrcset="@ 100w">', Role.ASSET),
        ('<link rel="shortcut icon" href="@">', Role.ASSET),
        ('<link rel=manifest href="@">', Role.ASSET),
        ('<video poster="@">', Role.ASSET),
        ('<track src="@">', Role.ASSET),
        ('<object data="@">', Role.ASSET),
        ('<input type=image src="@">', Role.ASSET),
        ('<td background="@">', Role.ASSET),
        ('<meta property="og:image" content="@">', Role.ASSET),
        ('<svg><use xlink:href="@"/></svg>', Role.ASSET),
        ('<svg><title/><style/><image href="@"/></svg>', Role.ASSET),
        ('<svg><path fill="url(@#paint)"/></svg>', Role.ASSET),
        ('<svg><filter><feFuncR type="table"/><feFlood style="fill:url(@)"/></filter></svg>', Role.ASSET),
        ('<p style="background:url(&quot;@&quot;)">', Role.ASSET),
        ("<style>p{background:url(@)}</style>", Role.ASSET),
        ('<template><img src="@"></template>', Role.ASSET),
        ('<noscript><img src="@"></noscript>', Role.ASSET),
        ('<!--[if lt IE 9]><script src="@"></script><![endif]-->', Role.ASSET),
        ('<!--[if !IE]><!--><img src="@"><!--<![endif]-->', Role.ASSET),
        ("<iframe srcdoc=\"&lt;img src='@'>\"></iframe>", Role.ASSET),
        ('<script type="text/template"><img src="@"><img src="{{ other }}"></script>', Role.ASSET),
        ('<img data-src="@">', Role.ASSET),
        ('<img data-lazy-srcset="@ 1x">', Role.ASSET),
        ('<div data-bg="url(@)">', Role.ASSET),
        ('<script type="rocketlazyloadscript" data-rocket-src="@"></script>', Role.ASSET),
        ("<p data-content=\"&lt;img src='@'>\">", Role.ASSET),
        ('<img data-responsive="@ 100w, @ 200w">', Role.GUESS),
        ('<form action="@">', Role.MENTION),
        ('<link rel=prerender href="@">', Role.MENTION),
    ],
)
def test_a_reference_is_found_and_only_it_changes(markup: str, role: Role) -> None:
    assert roles(markup.replace("@", "/x")) == {"/x": role}
    assert rewritten(markup.replace("@", "/x")) == markup.replace("@", "copy/x")


@pytest.mark.parametrize(
    "markup",
    [
        '<pre>&lt;img src="/x"&gt;</pre>',
        '<textarea><img src="/x"></textarea><title><a href="/x"></title><xmp><a href="/x"></xmp>',
        '<!-- <a href="/x"> -->',
        '<plaintext><a href="/x">',
        "<p title='<a href=\"/x\">'>",
        '<script><!-- document.write("<script></script>"); //<a href="/x">\n--></script>',
        '<a href="mailto:a@example.org"><a href="javascript:void(0)"><a href="#top"><a href="">',
        '<a href="http://[bad"><img src="data:image/png;base64,AA=="><img src="{{ url }}">',
        '<link rel=dns-prefetch href="//example.net"><link rel=preconnect href="https://example.net">',
        '<p data-type="text/html" data-ratio="16/9" data-version="1.2"><option value="a/b">',
        '<img src="/x',
    ],
)
def test_what_is_no_reference_is_left_alone(markup: str) -> None:
    page = document(markup)
    assert read(page).references == ()
    assert rewrite(page, into_copy) is page.body


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("\n b.html ", "/dir/b.html"),
        ("c?x=1&#038;y=2&copy=3&amp;z", "/dir/c?x=1&y=2&copy=3&z"),
        ("d\\e", "/dir/d/e"),
        ("../../up", "/up"),
        ("?q", "/dir/page?q"),
        ("http:beside", "/dir/beside"),
        ("//EXAMPLE.org:80/é", "/%C3%A9"),
    ],
)
def test_urls_resolve_as_in_a_browser(written: str, path: str) -> None:
    assert fetched(f'<a href="{written}">') == [path]


def test_an_svg_filter_may_name_a_picture_in_plain_letters() -> None:
    markup = '<svg><filter><feOffset dx="1.5"/><feImage href="grain.png"/></filter></svg>'
    assert [found.url.rpartition("/")[2] for found in read(document(markup)).references] == ["grain.png"]


def test_srcset_urls_may_hold_commas() -> None:
    markup = '<img srcset="/w_3,h_2/a.png 1x,/b.png, data:image/gif;base64,AA 2x , /c.png (a, b) 3x">'
    assert fetched(markup) == ["/w_3,h_2/a.png", "/b.png", "/c.png"]


@pytest.mark.parametrize("tag", ["a", "area"])
def test_a_links_own_fragment_beats_a_redirects(tag: str) -> None:
    page = document(f'<{tag} href="/x#own"><{tag} href="/x">')
    assert rewrite(page, lambda _: "y#added").endswith(f'<{tag} href="y#own"><{tag} href="y#added">'.encode())


def test_a_replacement_cannot_leave_its_attribute() -> None:
    page = document("<a href='/x'><img src=/x><a href=\"/x\">")
    saved = rewrite(page, lambda _: "y?a='\"&b=>").decode()
    assert saved.count("y?a=%27%22&amp;b=%3E") == 3


def test_base_applies_and_is_then_neutralised() -> None:
    markup = '<img src="a.png"><base href="/z/" target=_top><a href="#top">'
    assert rewritten(markup) == '<img src="copy/z/a.png"><base target=_top><a href="#top">'


def test_checks_that_would_block_a_saved_file_are_removed() -> None:
    markup = (
        '<meta http-equiv="Content-Security-Policy" content="default-src example.org">'
        '<script src="/a.js" integrity="sha256-x" crossorigin></script>'
    )
    assert rewritten(markup) == '<script src="copy/a.js"></script>'


def test_a_file_that_stays_on_another_host_keeps_its_integrity() -> None:
    markup = '<script src="https://cdn.example/a.js" integrity="sha256-x" crossorigin></script>'
    assert rewritten(markup) == markup


def test_the_refresh_header_becomes_a_meta_tag() -> None:
    page = document("<p>", refresh="3; url=/next")
    assert [found.url for found in read(page).references] == [f"{SITE}/next"]
    assert b'<meta http-equiv="refresh" content="3; url=copy/next"/>' in rewrite(page, into_copy)


def test_canonical_and_og_url_stay_absolute() -> None:
    markup = f'<link rel=canonical href="{SITE}/x"><meta property=og:url content="{SITE}/x">'
    assert (fetched(markup), rewritten(markup)) == ([], markup)
    assert rewrite(document(markup), lambda _: "https://new.example/x").count(b"new.example") == 2


def test_xhtml_is_read_as_xml() -> None:
    markup = '<html><head><script src="/a.js"/></head><body><p>Words</p><a href="/b?x&amp;y"/></body></html>'
    assert rewritten(markup, XHTML) == markup.replace('="/', '="copy/')
    assert not read(Document(markup.replace("Words", "Words " * 99).encode(), URL, XHTML)).is_app_shell


def test_svg_keeps_its_letter_case_and_escaping() -> None:
    markup = (
        '<?xml-stylesheet href="/s.css"?><svg viewBox="0 0 1 1"><style>a &gt; b{fill:url(/p.svg#p)}</style>'
        "<style><![CDATA[a > b{fill:url(/q.svg)}]]></style>"
        '<feImage preserveAspectRatio="none" href="/a"/></svg>'
    )
    assert rewritten(markup, "image/svg+xml") == markup.replace('="/', '="copy/').replace("(/", "(copy/")
