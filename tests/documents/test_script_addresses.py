"""What scripts, data and custom markup name, and how it is written in a mirror."""

import pytest

from archiver.documents import Document, read, rewrite
from archiver.mediatypes import FRAGMENT
from archiver.model.records import NamedValue, Role, UrlTemplate
from archiver.model.site import Site
from archiver.processing.relink import local_links
from tests.documents.samples import HTML, SCRIPT, SITE, document, fetched, inline, rewritten, roles

JSON, XML = "application/json", "application/xml"
BUILT = Role.GUESS | Role.BESIDE


def in_mirror(text, media_type, saved):
    """The document as `dir/page` of a mirror that has saved these targets under these names."""
    site = Site(SITE, SITE, frozenset({"example.org"}))
    relink = local_links("dir/page", site, {SITE + target: path for target, path in saved.items()}.get)
    return rewrite(document(text, media_type), relink).decode()


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ('["a","b"].forEach(n => load(`/i/${n}.png`))', ["/i/a.png", "/i/b.png"]),
        ('$.each(["a"], function (i, n) { x.src = "/i/" + n + ".png" })', ["/i/a.png"]),
        (
            'const all = ["a"]; for (const n of all) x.src = "/i/" + encodeURIComponent(n) + ".png"',
            ["/i/a.png"],
        ),
        ('for (var i = 1; i <= 2; i++) x.src = "/i/p" + i + ".jpg"', ["/i/p1.jpg", "/i/p2.jpg"]),
        ('n = 2; for (i = 0; i < n; i++) x.src = "/i/" + (i + 1) + ".jpg"', ["/i/1.jpg", "/i/2.jpg"]),
        (
            'for (let i = 9; i < 11; i++) f(`/i/${String(i).padStart(2, "0")}.jpg`)',
            ["/i/09.jpg", "/i/10.jpg"],
        ),
        ('p = new Array(); p[0] = "a"; p[1] = "b"; x.src = "/i/" + p[k] + ".gif"', ["/i/a.gif", "/i/b.gif"]),
        ('x.src = "/i/" + (dark ? "night" : "day") + ".png"', ["/i/night.png", "/i/day.png"]),
        ('function load(name) { s.src = "/js/" + name + ".js" } load("map")', ["/js/map.js"]),
        ('var d = "/m/"; f("".concat(d, "a/").concat("b", ".png"))', ["/m/a/b.png"]),
        ('var root = "/m/", sub = root + "s/"; f(`${sub}a.png?v=${v}`)', ["/m/s/a.png"]),
        ('const base = new URL("/m/", location); f(new URL("a/b.wasm", base))', ["/m/a/b.wasm"]),
        ('f(location.origin + "/a.png")', ["/a.png"]),
        ("""l = [{id: "a"}]; write('<a href="/p/' + l[i].id + '.html">')""", ["/p/a.html"]),
        ('function f(e) { return "/i/" + e + ".png" }', []),
        ('e = "x"; g(function (e) { return "/i/" + e + ".png" })', []),
    ],
)
def test_addresses_that_a_script_puts_together(code, found):
    assert [url for url in fetched(code, SCRIPT) if url in found or url.startswith(("/i/", "/p/"))] == found


def test_a_folder_taken_from_the_scripts_own_address():
    code = 'var here = document.currentScript.src.replace(/[^/]*$/, ""); load(here + "more/a.css")'
    assert roles(code, SCRIPT) == {"/dir/more/a.css": BUILT}


@pytest.mark.parametrize(
    ("code", "template"),
    [
        ('f(config.themeUrl + "/a.png")', ("themeurl/", "", "/a.png")),
        ('function showPic(file) { x.src = "/big/" + file }', ("showpic", f"{SITE}/big/", "")),
        ("x.src = `/t/${el.dataset.photoId}.jpg`", ("photoid", f"{SITE}/t/", ".jpg")),
        ('x.src = "/t/" + el.getAttribute("data-file")', ("file", f"{SITE}/t/", "")),
        ('self.webpackChunk=[];r.u=e=>"c/"+e+".js",r.p="/s/";', ("#chunk", f"{SITE}/s/c/", ".js")),
    ],
)
def test_half_an_address_is_kept_for_other_documents(code, template):
    assert [found[:3] for found in read(document(code, SCRIPT)).templates] == [template]
    assert all(isinstance(found, UrlTemplate) for found in read(document(code, SCRIPT)).templates)


@pytest.mark.parametrize(
    ("text", "media_type", "value"),
    [
        (inline(f'c = {{"theme_url": "{SITE}/t"}}'), HTML, ("themeurl/", f"{SITE}/t")),
        ('<div data-base="../m/">', HTML, ("base/", f"{SITE}/m/")),
        ("<a onclick=\"return showPic('quay')\">", HTML, ("showpic", "quay")),
        ('<a data-file="a.jpg">', HTML, ("file", "a.jpg")),
        ('{"files": ["a.jpg", "b.jpg"]}', JSON, ("files", "b.jpg")),
        ('[{"id": 7}]', JSON, ("id", "7")),
        ('n.e(/* import() */ "src_map")', SCRIPT, ("#chunk", "src_map")),
    ],
)
def test_the_other_half_is_kept_too(text, media_type, value):
    assert NamedValue(*value) in read(document(text, media_type)).named_values


@pytest.mark.parametrize(
    ("text", "url", "role"),
    [
        (inline('m = [["Home", "index.html"]]'), "/dir/index.html", Role.PAGE_GUESS),
        (inline('m = [["News", "news.php?id=1"]]'), "/dir/news.php?id=1", Role.PAGE_GUESS),
        (inline('m = [{label: "Team", href: "/team"}]'), "/team", Role.PAGE_GUESS),
        (inline("""write("<A HREF='a.asp?x=1&amp;y=2'>")"""), "/dir/a.asp?x=1&y=2", Role.PAGE_GUESS),
        (inline("h = `<b>${a}</b><a href='/late/'>`"), "/late/", Role.PAGE_GUESS),
        ("""<td onclick="go('/shop/')">""", "/shop/", Role.PAGE_GUESS),
        ("""<a @click="go('b.html')">""", "/dir/b.html", Role.PAGE_GUESS),
        ('<tr data-url="b.html">', "/dir/b.html", Role.PAGE_GUESS),
        (inline('$("#n").load("/inc/nav.php #menu")'), "/inc/nav.php", Role.DATA | Role.INSERTED),
        (inline('x = $.get("/inc/nav.php", show)'), "/inc/nav.php", Role.DATA),
        (inline('$.ajax({dataType: "html", url: "/inc/nav"})'), "/inc/nav", Role.DATA),
        (inline('fetch("feed.php?a=1&t=" + new Date().getTime())'), "/dir/feed.php?a=1", Role.DATA),
        (inline('fetch("feed.php" + "?t=" + Math.random())'), "/dir/feed.php", Role.DATA),
        (inline("x.src = `/cam.jpg?${now}`"), "/cam.jpg", Role.GUESS),
        ('<div hx-get="/more?page=2">', "/more?page=2", Role.DATA),
        ('<include-fragment src="/parts/nav">', "/parts/nav", Role.DATA),
        ('<model-viewer environment-image="sky.jpg">', "/dir/sky.jpg", Role.GUESS),
        ("""<photo-wall items='[{"u":"/a.png"}]'>""", "/a.png", Role.GUESS),
        ('<embed flashvars="a=1&amp;file=%2Fv%2Fa.flv">', "/v/a.flv", Role.GUESS),
        ('<embed src="/p.swf?mp3=/a.mp3">', "/a.mp3", Role.GUESS),
        (inline('x = "photos/Our house (2).jpg"'), "/dir/photos/Our%20house%20(2).jpg", Role.GUESS),
        (inline('so.addVariable("file", "talk.mp3")'), "/dir/talk.mp3", Role.GUESS),
    ],
)
def test_pages_data_and_files_that_are_named_outside_links(text, url, role):
    assert roles(text).get(url) == role


@pytest.mark.parametrize(
    "text",
    [
        inline(
            '$.ajax({url: "/send.php", type: "POST"}); $.post("/vote.php"); fetch("/a/b", {method: "post"})'
        ),
        inline('endpoint = "/delete.php"; routes = [{path: "/about"}]; cache.get("a/b")'),
        inline('location.href = "view.php?t=" + topic; c = {"offline": "offline.html", "icon": "x.png"}'),
        inline("""credit = '<a href="https://library.example/">'"""),
        inline('hasPlugin = "ActiveXObject" in window && probe("AcroPDF.PDF")'),
        inline('alert("Cannot load photos/a.jpg"); both = "a/b.jpg or c.jpg"'),
        """<a onclick="pageTracker._trackPageview('/outbound/x')">""",
        '<img :srcset="a.b" v-bind:src="c.png" data-wp-bind--src="state.gif"><a :href="item.html">',
        "<form><select name=orderby><option>price</select><button>Sort</button></form>",
        '<form><select name=c onchange="paint(this.value)"><option>red</select></form>',
        '<form action="/s"><input name=q><select name=in><option>all</select></form>',
        '<form action="/s" method=post><select name=in><option>all</select></form>',
    ],
)
def test_what_is_not_asked_for(text):
    assert [url for url in fetched(text) if not url.startswith("https:")] == []
    assert set(roles(text).values()) <= {Role.MENTION}


def test_relative_strings_are_tried_beside_the_page_that_loads_them():
    def guessed(text, media_type):
        loaded = Document(text.encode(), f"{SITE}/lib/x", media_type, page_folder=f"{SITE}/club/")
        return [found.url.removeprefix(SITE) for found in read(loaded).references]

    assert guessed('i.src = "i/a.png"', SCRIPT) == ["/club/i/a.png", "/i/a.png"]
    assert guessed('["a.png"]', JSON) == ["/club/a.png", "/lib/a.png", "/a.png"]


def test_a_bare_name_in_a_script_file_needs_a_sign_that_it_is_loaded():
    code = 'x = {icon: "bold.png", ":)": "smile.svg", thumb: "a.jpg"}; y = ["b.jpg"]; z = "c.jpg"'
    assert fetched(code, SCRIPT) == ["/a.jpg", "/b.jpg", "/c.jpg"]


def test_the_words_of_a_large_index_are_no_files():
    index = 'setIndex(["dist.pdf","cgitb.html","a/b.png"' + ',"word"' * 150_000 + "])"
    assert fetched(index, SCRIPT) == ["/a/b.png"]


def test_markup_in_data_gives_only_its_rooted_links():
    assert fetched(r'{"body": "<a href=\"a/b.html\"> <a href=\"/c/\">"}', JSON) == ["/c/"]


def test_xml_names_files_in_text_attributes_and_its_own_folders():
    text = '<gallery imagePath="/big"><i thumb="/t/a.jpg"><![CDATA[a.jpg]]></i><url>/about/</url></gallery>'
    assert {"/t/a.jpg", "/big/a.jpg", "/dir/a.jpg", "/about/"} <= set(fetched(text, XML))


def test_only_a_renamed_file_changes_a_string_in_data():
    saved = {"/a.png": "a.png", "/b/": "b/index.html", "/c.php": "c_php.html", "/d.php": "d_php.html"}
    text = (
        f'{{"a":"/a.png","full":"{SITE}/a.png","url":"/b/","href":"/c.php","link":"d.php#x","no":"/e.png"}}'
    )
    assert in_mirror(text, JSON, saved) == (
        '{"a":"/a.png","full":"/a.png","url":"/b/","href":"/c_php.html","link":"d_php.html#x","no":"/e.png"}'
    )


def test_a_fragment_gets_no_head_and_stays_right_on_any_page():
    text = '<a href="/b/">é</a><a href="/c.php">c</a><a href="/gone">g</a>'
    assert in_mirror(text, FRAGMENT, {"/b/": "b/index.html", "/c.php": "c_php.html"}) == (
        f'<a href="/b/">é</a><a href="/c_php.html">c</a><a href="{SITE}/gone">g</a>'
    )


def test_a_script_is_changed_only_if_it_names_something_that_is_saved():
    code = '/* (c) */\n"use strict";\nfunction f(){return"/a.html"}'
    assert in_mirror(code, SCRIPT, {}) == code
    written = in_mirror(code, SCRIPT, {"/a.html": "a.html"})
    assert written.startswith('/* (c) */\n"use strict";;(function (up, stem)')
    assert written.endswith('("../", "page");\nfunction f(){return archiverPath("/a.html")}')
    assert written.count("\n") == code.count("\n")


def test_a_page_that_loads_data_leads_its_rooted_paths_into_the_copy():
    text = '<p>a</p><script>fetch("/a.json")</script>'
    assert "archiverPath" not in in_mirror(text, HTML, {})
    assert in_mirror(text, HTML, {"/a.json": "a.json"}).endswith(
        '("../");</script><script>fetch("../a.json")</script>'
    )


@pytest.mark.parametrize(
    ("markup", "found", "saved"),
    [
        (
            'data-src="/a_{width}x.png" data-widths="[180,360]"',
            ["/a_180x.png", "/a_360x.png"],
            "copy/a_{width}x.png",
        ),
        (
            'data-src="/w/{w}/a.png" data-widths="200 100"',
            ["/w/100/a.png", "/w/200/a.png"],
            "copy/w/{w}/a.png",
        ),
        ('data-src="/a.png?w={width}" data-widths="[180,360]"', ["/a.png?w=360"], "copy/a.png?w=360"),
        ('data-src="/a_%7Bwidth%7Dx.png" width=400', ["/a_400x.png"], "copy/a_400x.png"),
    ],
)
def test_a_width_placeholder_gets_each_listed_width(markup, found, saved):
    assert fetched(f"<img {markup}>") == found
    assert f'data-src="{saved}"' in rewritten(f"<img {markup}>")


def test_a_lone_drop_down_leads_to_each_choice():
    text = "<form action=/i.php><select name=n><option value=''>-<option>a b<option value=é></select></form>"
    assert roles(text) == {"/i.php?n=a+b": Role.LINK, "/i.php?n=%C3%A9": Role.LINK}
    assert '<option value="copy/i.php?n=a+b">a b' in rewritten(text)
