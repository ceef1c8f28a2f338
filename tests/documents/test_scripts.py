import pytest

from archiver.documents import read, rewrite
from archiver.model.records import Role
from tests.documents.samples import SCRIPT, SITE, document, fetched, inline, packed, rewritten, roles


@pytest.mark.parametrize(
    "code",
    [
        'import "@"',
        "import a, {b} from '@'",
        'export*from"@"',
        'await import(/* webpackIgnore: true */ "@")',
        "import(`@`)",
        'const quote = /["\']/; import("@")',
        'const half = a / 2, b = "/"; import("@")',
        '`${f({a: `"`})}`; import("@")',
        '// it\'s\nimport "@"',
        '// an old Mac\'s line end\rimport "@"',
    ],
)
def test_module_specifiers_stay_specifiers(code: str) -> None:
    assert roles(code.replace("@", "/m.js"), SCRIPT) == {"/m.js": Role.ASSET}
    assert rewritten(code.replace("@", "/m.js"), SCRIPT) == code.replace("@", "./copy/m.js")


def test_a_url_beside_the_module_is_an_asset() -> None:
    assert (
        rewritten('new URL("w.wasm", import.meta.url)', SCRIPT)
        == 'new URL("copy/dir/w.wasm", import.meta.url)'
    )


@pytest.mark.parametrize(
    "code",
    [
        'ua.indexOf("Trident/"); kind = "text/html"; "a/b".split("/"); date = "dd/mm/yyyy"',
        'import "lib"; import x from "lib/x.js"; import("./" + name + ".js"); Array.from("./x")',
        'base + "/x.png"; `users/${name}.png`; "/img/%s.png"; "/img/{0}.png"; "/*.png"',
        '"/:id/a.png"; ".png"',
        't.replace(/"\\/x.png"/g, ""); /* "/x.png" */ // "/x.png"',
        'if (path === "/a.js" || path.endsWith("/b.js")) modules = {"./src/c.js": 1}',
    ],
)
def test_other_strings_are_not_urls(code: str) -> None:
    assert (fetched(inline(code)), rewritten(inline(code))) == ([], inline(code))


@pytest.mark.parametrize(
    ("code", "saved"),
    [
        (r'{"a":"http:\/\/example.org\/up\/a.png?v=1"}', r'{"a":"copy\/up\/a.png?v=1"}'),
        (r'"http:\u002F\u002Fexample.org\u002Fa.png"', r'"copy\u002Fa.png"'),
        (r'"{\"a\":\"http:\\\/\\\/example.org\\\/a.png\"}"', r'"{\"a\":\"copy\\\/a.png\"}"'),
        ('css = "url(/a.png)"', 'css = "url(copy/a.png)"'),
        ('set = "/a.png 1x, /b.png 2x"', 'set = "copy/a.png 1x, copy/b.png 2x"'),
        ("write('<img src=a.png>')", "write('<img src=copy/dir/a.png>')"),
        ('self.webpackChunk=[];r.u=e=>"a.js",r.p="/";', 'self.webpackChunk=[];r.u=e=>"a.js",r.p="copy/";'),
        ('img.src = "/a.png"', 'img.src = "copy/a.png"'),
        (f'{{"assets":"{SITE}/plugin/"}}', '{"assets":"copy/plugin/"}'),
        (f'{{"theme":"{SITE}/wp-content/themes/t"}}', '{"theme":"copy/wp-content/themes/t"}'),
        (f'"{SITE}/photos/img-" + n', '"copy/photos/img-" + n'),
        (f"`{SITE}/photos/${{name}}`", "`copy/photos/${name}`"),
        (rf'"<img src=\"{SITE}/a.png\">"', r'"<img src=\"copy/a.png\">"'),
    ],
)
def test_the_sites_urls_in_a_pages_script_are_relinked(code: str, saved: str) -> None:
    assert rewritten(inline(code)) == inline(saved)


def test_guesses_folders_and_pages_get_their_own_roles() -> None:
    code = f'x = {{image: "{SITE}/a.png", base: "{SITE}/b/", permalink: "{SITE}/c/"}}'
    assert roles(inline(code)) == {"/a.png": Role.GUESS, "/b/": Role.FOLDER, "/c/": Role.PAGE_GUESS}


@pytest.mark.parametrize("code", [f'new URL("{SITE}/a.png")', f'origin === "{SITE}"', f'home = "{SITE}"'])
def test_a_url_that_must_be_absolute_stays_so(code: str) -> None:
    assert rewritten(inline(code)) == inline(code)


def test_strings_of_a_script_file_are_never_made_relative() -> None:
    (reference,) = read(document(f'logo = "{SITE}/a.png"', SCRIPT)).references
    assert (reference.role, reference.may_be_relative) == (Role.GUESS, False)


def test_json_in_an_attribute_keeps_both_escapings() -> None:
    markup = r'<div data-settings="{&quot;a&quot;:[&quot;http:\/\/example.org\/a.png&quot;]}">'
    assert rewritten(markup) == r'<div data-settings="{&quot;a&quot;:[&quot;copy\/a.png&quot;]}">'


def test_import_maps_are_relinked_without_their_digests() -> None:
    markup = (
        '<script type=importmap>{"imports":{"a":"/a.js","b/":"/b/"},"integrity":{"/a.js":"sha"}}</script>'
    )
    saved = '<script type=importmap>{"imports":{"a":"./copy/a.js","b/":"./copy/b/"},"integrity":{}}</script>'
    assert rewritten(markup) == saved


def test_linked_data_stays_absolute_and_keeps_its_templates() -> None:
    markup = f'<script type="application/ld+json">{{"target":"{SITE}/?s={{term}}"}}</script>'
    assert rewritten(markup) == markup
    assert b'"https://new.example/?s={term}"' in rewrite(document(markup), lambda _: "https://new.example/")


@pytest.mark.parametrize(
    ("runtime", "chunks"),
    [
        ('r.u=e=>7===e?"a.js":e===9?""+e+".b.js":void 0,r.g=1', ["/dir/a.js", "/dir/9.b.js"]),
        ('r.u=e=>({1:"nav"}[e]||e)+"."+{1:"aa",2:"bb"}[e]+".js",r.g=1', ["/dir/nav.aa.js", "/dir/2.bb.js"]),
        ('r.u=function(e){return"js/"+e+".js?v="+{3:"c"}[e]},r.p="/app/";', ["/app/js/3.js?v=c"]),
        ('r.miniCssF=e=>"css/"+e+"."+{4:"d"}[e]+".css",r.p=e+"../";', ["/css/4.d.css"]),
        ('r.u=e=>(({1:"nav"}[e]||e)+".js"),r.g=1', ["/dir/nav.js"]),
        ('r.u=e=>(2===e?"x":e)+"."+({1:"a",2:"b"})[e]+".js",r.g=1', ["/dir/1.a.js", "/dir/x.b.js"]),
        ('r.u=e=>e+"."+{1e3:"a"}[e]+".js",r.g=1', ["/dir/1000.a.js"]),
        ('r.u=e=>2e3===e?e+".js":void 0,r.g=1', ["/dir/2000.js"]),
        ('r.u=e=>`js/${e}.${{3:"a"}[e]}.js`,r.g=1', ["/dir/js/3.a.js"]),
        ('r.u=e=>e+".js",r.g=1;r.e(5).then(f)', ["/dir/5.js"]),
        ('s.src=function(e){return r.p+"js/"+({}[e]||e)+"."+{6:"f"}[e]+".js"}(e);r.p="/";', ["/js/6.f.js"]),
        (
            'r.u = (id) => {\n// names\nif (id === "tabs") return "" + id + ".1.js";\nreturn undefined;\n};',
            ["/dir/tabs.1.js"],
        ),
    ],
)
def test_webpack_chunks_are_found_and_keep_their_names(runtime: str, chunks: list[str]) -> None:
    found = roles(f"self.webpackChunk=[];{runtime}", SCRIPT)
    assert [url for url, role in found.items() if role == Role.GUESS | Role.BESIDE] == chunks


def test_a_fixed_public_path_follows_the_script() -> None:
    saved = rewritten('self.webpackChunk=[];r.u=e=>"a.js",r.p="/app/";', SCRIPT)
    assert 'new URL("copy/app/",document.currentScript.src).href:"/app/");' in saved


def test_a_pages_address_in_a_setting_is_absolute_when_the_script_runs() -> None:
    setting = f'{{"home":"{SITE}/"}}'
    resolved = 'Object.assign(document.createElement("a"),{href:"copy/"}).href'
    assert rewritten(inline(f"x = {setting}")) == inline(f'x = {{"home":{resolved}}}')
    assert '{"home":"copy/"}' in rewritten(f'<script type="application/json">{setting}</script>')


def test_a_path_joined_to_a_named_folder_is_saved() -> None:
    code = f'var theme = "{SITE}/t"; load(theme + "/a.png"); load(other + "/b.png")'
    assert fetched(inline(code)) == ["/t/a.png"]


def test_a_folder_named_like_one_above_the_script_is_that_folder() -> None:
    code = "load(`${config.dir}lib/a${suffix}.js?ver=4`); load(`${config.cdn}lib/b.js`)"
    assert fetched(code, SCRIPT) == ["/dir/lib/a.js?ver=4", "/dir/lib/a.min.js?ver=4"]


def test_a_bare_specifier_follows_the_longest_prefix_in_the_import_map() -> None:
    markup = '<script type=importmap>{"imports":{"a/":"/x/","a/b/":"/y/"}}</script>'
    assert fetched(markup + inline('import "a/b/c.js"')) == ["/y/c.js"]


def test_a_packed_script_is_relinked() -> None:
    assert rewritten(packed('img.src = "/a.png"')) == packed('img.src = "copy/a.png"')
    damaged = '<script src="data:text/javascript;base64,é"></script>'
    assert rewritten(damaged) == damaged


def test_handlers_name_pop_ups_and_rollover_images() -> None:
    markup = """<a href="javascript:popUp('big.php?id=1')" onmouseover="swap('a', 'on.gif')">"""
    assert roles(markup) == {"/dir/big.php?id=1": Role.LINK, "/dir/on.gif": Role.GUESS}


@pytest.mark.parametrize(
    "attribute",
    [
        'data-src="@/a.png|@/b.png"',
        'data-images="@/a.png,@/w_1,h_2/b.png"',
        'data-interchange="[@/a.png, small], [@/b.png, large]"',
        'data-bgset="@/a.png 1x [(max-width: 50px)] | @/b.png"',
        'data-thumb="@/a[1].png"',
        'zoomfile="@/a.png"',
    ],
)
def test_loaders_have_their_own_ways_to_list_files(attribute: str) -> None:
    assert rewritten(f"<img {attribute}>".replace("@", "")) == f"<img {attribute}>".replace("@", "copy")
