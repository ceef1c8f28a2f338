"""Sites whose URLs make awkward file names, or whose text has an awkward encoding."""

from tests.lab.odd_sites.case import Site
from tests.lab.site import Reply, css, js, leaf, link, menu, page, png, say, svg

GZIP = {"Content-Encoding": "gzip"}

CASES = {
    # File names
    "file-and-folder": Site(
        menu({"/blog": "bare", "/blog/": "slash", "/blog/x": "x", "/a.html": "a", "/a.html/b": "b"})
    ),
    "index-twins": Site(menu({"/index.html": "file", "/d/": "folder", "/d/index.html": "inner"})),
    "long-names": Site(
        menu({"/wiki/" + "한" * 100: "one", "/wiki/" + "한" * 101: "two", "/f?q=" + "a" * 400: "query"})
    ),
    "letter-case": Site(menu({"/Page.html": "up", "/page.html": "low", "/A/x": "x", "/a/y": "y"})),
    "windows-names": Site(
        menu({"/a:b": "colon", "/aux.html": "aux", "/end./x": "dot", "/s*t|r": "star", "/t%20/u": "space"})
    ),
    "unicode-names": Site(
        menu({"/caf%c3%a9/": "cafe", "/统计": "han", "/%C3%BC": "composed", "/u%CC%88": "decomposed"})
    ),
    "escapes-in-names": Site(menu({"/100%25.html": "percent", "/c%23/": "hash", "/why%3F": "question"})),
    "query-pages": Site(
        menu(
            {
                "/?cat=1": "cat",
                "/?cat=1&paged=2": "older",
                "/?p=5": "post",
                "/index.php?id=1": "one",
                "/index.php?id=2": "two",
                "/?path=a/b": "slash",
            }
        )
    ),
    "versioned-assets": Site(
        {
            "/": page(link("/two/", "two"), '<link rel=stylesheet href="/g.css?ver=1">'),
            "/two/": page("ok-two", '<link rel=stylesheet href="/g.css?ver=2">'),
            "/g.css?ver=1": css("body{background:url(1.png)}"),
            "/g.css?ver=2": css("body{background:url(2.png)}"),
            "/1.png": png("first"),
            "/2.png": png("second"),
        }
    ),
    "type-from-header": Site(
        {
            "/": page(
                '<img src="/thumb?id=1&amp;d=http%3A%2F%2Fa"><script src="/load.php"></script>'
                + link("/File:Cat.jpg", "about-cat"),
                '<link rel=stylesheet href="/style">',
            ),
            "/style": css("body{background:url(b.png)}"),
            "/b.png": png("styled"),
            "/thumb?id=1&d=http%3A%2F%2Fa": svg("thumb"),
            "/load.php": js(say("ran")),
            "/File:Cat.jpg": leaf("about-cat"),
        },
        shows=("ok-ran",),
    ),
    "stays-in-its-folder": Site(
        menu({"/..%2F..%2Fup.html": "up", "/?p=../../q": "query", "/.archiver/state.db": "state"})
    ),
    # Encodings
    "charset-in-header": Site(
        {"/": Reply("<!DOCTYPE html><p>Привет, мир".encode("cp1251"), "text/html; charset=windows-1251")},
        shows=("Привет, мир",),
    ),
    "charset-in-meta": Site(
        {
            "/": Reply(
                f'<meta charset="Shift_JIS"><p>日本語の表示 {link("/表.html", "table")}'.encode("cp932"),
                "text/html",
            ),
            "/表.html": leaf("table"),
        },
        shows=("日本語の表示",),
    ),
    "header-beats-meta": Site(
        {"/": page("Größe “1”", '<meta http-equiv="Content-Type" content="text/html; charset=iso-8859-1">')},
        shows=("Größe “1”",),
    ),
    "query-in-page-charset": Site(
        {
            "/": Reply(link("/q?a=&eacute;", "found").encode(), "text/html; charset=windows-1252"),
            "/q?a=%E9": leaf("found"),
        }
    ),
    "gzip-that-is-not": Site(
        {"/": page(link("/a", "plain")), "/a": Reply(leaf("plain").body, headers=GZIP)}, browsable=False
    ),
}
