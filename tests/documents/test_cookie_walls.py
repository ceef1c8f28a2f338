import pytest

from archiver.documents import read
from archiver.errors import SiteError
from tests.documents.samples import document
from tests.lab.copies import asked, crawl, mirror
from tests.lab.site import menu, page

COOKIE = 'document.cookie = "pass=" + solve("5f0c") + "; path=/";'
WALL = f"<script>{COOKIE} location.reload()</script>"


@pytest.mark.parametrize(
    "markup",
    [
        WALL,
        f'<script>{COOKIE} location.href = "/?i=1";</script><noscript>Switch JavaScript on.</noscript>',
        f"<h1>Einen Moment</h1><script>{COOKIE} window.location = window.location.href;</script>",
        f'<script>{COOKIE} var to = location.pathname + "?ok=1"; location.replace(to);</script>',
        f"<script>{COOKIE} setTimeout(function () {{ document.location.reload(true) }}, 500)</script>",
        f'<meta http-equiv="refresh" content="1"><script>{COOKIE}</script>',
        f'<body onload="solveIt()"><script>function solveIt() {{ {COOKIE} location.reload() }}</script>',
    ],
)
def test_a_bare_page_that_sets_a_cookie_and_reloads_is_a_challenge(markup):
    assert "sets a cookie" in read(document(markup)).challenge


@pytest.mark.parametrize(
    "markup",
    [
        '<script>document.cookie = "lang=de"; location.href = "?lang=de"</script>',
        '<script>document.cookie = "site_locale=" + navigator.language; location.reload()</script>',
        '<script>document.cookie = "l=" + code; location.href = "/" + code + "/"</script>',
        '<script>document.cookie = "l=de"; location.href = "/de" + location.pathname</script>',
        f'<script>{COOKIE} location.replace("/home/")</script>',
        f"Cookies? <button id=ok>OK</button><script>ok.onclick=()=>{{{COOKIE} location.reload()}}</script>",
        f"Hello<script>if (!document.cookie) {{ {COOKIE} location.reload() }}</script>",
        f"<div id=app></div><script>function leave() {{ {COOKIE} location.reload() }}</script>",
        f"<code>{COOKIE} location.reload()</code>",
        "An article. " * 50 + WALL,
    ],
)
def test_redirects_banners_and_articles_are_none(markup):
    assert read(document(markup)).challenge is None


def test_a_wall_at_the_front_page_is_named_and_not_passed(serve, tmp_path):
    site = serve({"*": page(WALL)})
    with pytest.raises(SiteError, match=r"bot challenge .*sets a cookie"):
        crawl(site, tmp_path)
    assert (asked(site), mirror(tmp_path)) == (["/"], {})


def test_a_wall_on_an_inner_page_is_not_saved(serve, tmp_path):
    summary = crawl(serve(menu({"/a": "a", "/b": "b"}) | {"/b": page(WALL)}), tmp_path)
    assert summary.exit_code == 3 and "bot challenge" in summary.failures[0].reason
    assert mirror(tmp_path).keys() == {"index.html", "a/index.html"}
