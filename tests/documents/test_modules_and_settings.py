"""What module loaders and libraries' settings name, and the addresses that must be left alone."""

import pytest

from archiver.documents import Document, read
from archiver.model.records import Role
from tests.documents.samples import SCRIPT, SITE, fetched, inline, rewritten, roles

JSON = "application/json"


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ('g({first: "a.jpg", imagePath: "/p/", more: [{"f": "b.jpg"}]})', ["/p/a.jpg", "/p/b.jpg"]),
        ('[{dir: "/p/1/", all: ["a.jpg"]}, {dir: "/p/2/", all: ["b.jpg"]}]', ["/p/1/a.jpg", "/p/2/b.jpg"]),
        ('g({root: "/p/img", all: ["a.jpg", "/top.jpg", "c.js"]})', ["/p/img/a.jpg"]),
        ('g({dir: "/p/"}); h({all: ["a.jpg"]})', []),
        ('routes = [{path: "/p/about", all: ["a.jpg"]}, {url: "/p/news/", all: ["b.jpg"]}]', []),
        ('var dir = "/p/", all = ["a.jpg"]; x.src = dir + all[i]', ["/p/a.jpg"]),
        ('t = {url: "/p/"}; i = {star: "s.svg"}; x.src = site.t.url + i.star', ["/p/s.svg"]),
        ('i({fallbackLng: "de", loadPath: "/p/{{lng}}/{{ns}}.json"})', ["/p/de/translation.json"]),
        ('i({kind: ["a", "b"], from: "/p/{{kind}}.json", to: "/p/{{x}}.json"})', ["/p/a.json", "/p/b.json"]),
    ],
)
def test_a_folder_and_a_name_that_are_given_apart(code, found):
    assert [url for url in fetched(inline(code)) if url.startswith("/p/") and "." in url] == found


def test_the_only_folder_in_data_is_for_all_its_files():
    assert "/p/a.jpg" in fetched('{"default": {"basePath": "/p/"}, "scenes": [{"file": "a.jpg"}]}', JSON)
    assert "/p/a.jpg" not in fetched('[{"dir": "/p/"}, {"dir": "/q/", "file": "a.jpg"}]', JSON)


def test_a_subfolder_of_a_modules_own():
    code = 'const icons = new URL("./icons/", import.meta.url); show(new URL("a.png", icons))'
    assert "/dir/icons/a.png" in fetched(code, SCRIPT)


def test_a_persons_settings_are_tried_in_the_pages_folder_and_a_programs_are_not():
    assert fetched(inline('p({file: "a.mp4", list: "b.xml", next: "c.html", icon: "d.png"})')) == [
        "/dir/a.mp4",
        "/dir/b.xml",
        "/dir/c.html",
    ]
    assert fetched(inline('p({"file": "a.mp4", "list": "b.xml", "next": "c.html"})')) == []


@pytest.mark.parametrize(
    ("script", "folders"),
    [("/api/menu.js", ["/", "/api/"]), ("/blog/js/lib/menu.js", ["/", "/blog/"]), ("/js/menu.js", ["/"])],
)
def test_a_menus_pages_are_also_tried_in_the_folder_that_its_script_serves(script, folders):
    references = read(Document(b'm = [{url: "a.html"}]', SITE + script, SCRIPT)).references
    assert [found.url for found in references] == [f"{SITE}{folder}a.html" for folder in folders]


@pytest.mark.parametrize(
    ("text", "url", "role"),
    [
        ('<sky-view map="/maps/dawn.exr">', "/maps/dawn.exr", Role.GUESS),
        ('<p data-cmp-widths="320,640" data-cmp-src="/i/a{.width}.png">', "/i/a.320.png", Role.GUESS),
        ('<embed flashvars="mp3=/a.mp3|/b.mp3">', "/b.mp3", Role.GUESS),
        ('<link rel=import href="card.html">', "/dir/card.html", Role.FRAME),
        ("""<p data-ng-include="'parts/nav.html'">""", "/dir/parts/nav.html", Role.DATA),
        ("""<ng-include src="'parts/nav.html'">""", "/dir/parts/nav.html", Role.DATA),
        (inline('m = ["Our Choir.htm"]'), "/dir/Our%20Choir.htm", Role.PAGE_GUESS),
        (inline('p = {flashVars: "a=1&amp=2&file=%2Fa.mp3"}'), "/a.mp3", Role.GUESS),
        (inline('fetch("/a.json").then(d => show("post", d))'), "/a.json", Role.GUESS),
        (inline('x = {"url": "/a.json", "type": "post"}'), "/a.json", Role.GUESS),
        ("""<a href="/big/" onclick="return confirm('It is large')">""", "/big/", Role.LINK),
        ("""<a href="/remove-rust.pdf" onclick="return confirm('Save?')">""", "/remove-rust.pdf", Role.LINK),
        ("""<a href="/es/" onclick="return confirm('Salir del sitio?')">""", "/es/", Role.LINK),
        ("""<a href="/f/remove.exe" onclick="return confirm('50 MB')">""", "/f/remove.exe", Role.LINK),
        (inline('function d() { confirm("Delete?") && rm() } location.href = "/help"'), "/help", Role.LINK),
        (inline('m = [{href: "/manual/delete/"}]'), "/manual/delete/", Role.PAGE_GUESS),
        (inline('fetch("/t/row.hbs")'), "/t/row.hbs", Role.DATA),
        (inline('flashvars = "/player.xml?id=3"'), "/player.xml?id=3", Role.GUESS),
        ('<a href="/how-to-delete/" data-method="get">', "/how-to-delete/", Role.LINK),
    ],
)
def test_what_is_asked_for(text, url, role):
    assert roles(text).get(url) == role


@pytest.mark.parametrize(
    "text",
    [
        '<a href="/posts/7" data-turbo-method="DELETE">',
        '<a href="/posts/7/remove" data-confirm="Sure?">',
        """<a href="gb.php?x=7" onclick="return confirm('Delete it?')">""",
        """<a href="gb.php?do=del&id=7" onclick="return confirm('Sicher?')">""",
        inline('function f() { if (!confirm("Remove it?")) return; location.href = "/gb/7/x" }'),
        inline('fetch("/cart.json", {headers: {a: 1}, method: "PUT"})'),
        inline('$.post("/add.js"); x.open("POST", "/a.xml")'),
        '<sky-view host="https://maps.example" version="1.2" next="/send.php">',
        '<vote-button endpoint="/cgi-bin/count.cgi" action="/cart/put.json2?id=1">',
        inline('fetch("/cart/clear"); $.get("vote.php?id=1"); location.href = "gb.php?action=delete&id=5"'),
        inline('var dir = "/admin/", act = "wipe.json"; jQuery.post(dir + act)'),
        inline('alert("Could not load index.html")'),
        "<meta name=generator content=WordPress>"
        + inline('p({file: "a.mp4", next: "c.html", imagePath: "images/", icon: "d.png"})'),
    ],
)
def test_what_is_never_asked_for(text):
    assert fetched(text) == []


def test_the_main_module_keeps_its_form():
    tag = '<script data-main="{}" src="{}"></script>'
    written = rewritten(tag.format("/js/main", "/require.js"))
    assert written == tag.format("copy/js/main", "copy/require.js")
    assert fetched(tag.format("/js/main", "/other.js")) == ["/other.js"]
