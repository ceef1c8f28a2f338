"""What an exported site holds."""

import gzip
import json
import sys

import pytest

from archiver import Archive, cli
from archiver.errors import MissingExtraError, PluginError
from archiver.export.site import sitemap
from archiver.export.site.exporting import export_site
from archiver.store.folder import open_for_writing
from archiver.store.metadata import Key
from tests.lab.moving_site import archived, files_in
from tests.lab.needs import need_module
from tests.lab.site import Reply, js, leaf, link, menu, page, png

BASE = "https://new.example/blog/"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "copy"
    return folder, archived(folder)


def exported(folder, output, **options):
    export_site(folder, output=output, **{"base_url": BASE} | options)
    return {path: body.decode(errors="replace") for path, body in files_in(output).items()}


@pytest.fixture(scope="module")
def site(archive, tmp_path_factory):
    return exported(archive[0], tmp_path_factory.mktemp("out"), host="nginx")


def test_links_are_clean_and_start_at_the_base(site):
    for address in ("/blog/post/", "/blog/about", "/blog/?cat=1&amp;paged=2", "/blog/s.css"):
        assert f'href="{address}"' in site["index.html"]
    assert '<img src="/blog/a.png">' in site["post/index.html"]
    assert "url(/blog/a.png)" in site["s.css"]


def test_what_must_be_absolute_has_the_new_base(site):
    post = site["post/index.html"]
    assert f'rel="canonical" href="{BASE}post/"' in post
    assert f'content="{BASE}a.png"' in post
    assert r'"url":"https:\/\/new.example\/blog\/post\/"' in post
    assert "?u=https%3A%2F%2Fnew.example%2Fblog%2Fpost%2F" in post
    assert site["s.js"] == f'const picture = "{BASE}a.png", post = (id) => "{BASE}?p=" + id;'
    assert f"<link>{BASE}post/</link>" in site["feed/index.xml"]


def test_the_old_origin_stays_only_in_guids_and_inside_other_urls(site, archive):
    host = archive[1]
    kept = (f"<guid>http://{host}/?p=1</guid>", f"https://web.example/2019/http://{host}/")
    assert kept[0] in site["feed/index.xml"]
    assert kept[1] in site["post/index.html"]
    assert [
        path for path, text in site.items() if host in text.replace(kept[0], "").replace(kept[1], "")
    ] == []


def test_the_output_holds_no_state(site):
    assert [path for path in site if path.startswith(".")] == [".nginx.conf"]


def test_the_base_defaults_to_the_original_address(archive, tmp_path):
    post = exported(archive[0], tmp_path, base_url=None)["post/index.html"]
    assert f'rel="canonical" href="http://{archive[1]}/post/"' in post
    assert '<img src="/a.png">' in post


def test_the_not_found_page_is_the_sites_own(site):
    assert "ok-not-found <img src='/blog/a.png'>" in site["404.html"]


def test_a_site_without_a_not_found_page_gets_one_in_its_look(tmp_path):
    front = page("<header>Ours</header><p>Welcome</p><footer>Bye</footer>", "<title>Home</title>")
    archived(tmp_path / "copy", {"/": front, "*": Reply(b"no", "text/plain", 404)})
    lost = exported(tmp_path / "copy", tmp_path / "out")["404.html"]
    assert "<title>Page not found</title>" in lost
    assert [word for word in ("Ours", "Welcome", "Bye", "Home") if word in lost] == ["Ours", "Bye"]


def test_robots_keeps_its_rules_and_names_the_new_sitemap(site):
    assert site["robots.txt"] == f"User-agent: *\nDisallow: /blog/private/\n\nSitemap: {BASE}sitemap.xml\n"
    assert f"<loc>{BASE}post/</loc>" in site["sitemap.xml"]
    assert "feed" not in site["sitemap.xml"]


def test_a_long_sitemap_is_split_under_an_index(archive, site, tmp_path, monkeypatch):
    monkeypatch.setattr(sitemap, "MOST_URLS", 10)
    split = exported(archive[0], tmp_path)
    assert f"<sitemap><loc>{BASE}sitemap-part-2.xml</loc>" in split["sitemap.xml"]
    counts = [split[f"sitemap-part-{number}.xml"].count("<url>") for number in (1, 2)]
    assert counts == [10, site["sitemap.xml"].count("<url>") - 10]


def test_given_edits_join_the_saved_ones(tmp_path):
    archived(tmp_path / "copy", {"/": page("<p id=a>one</p><p id=b>two</p><p>three</p>")})
    with open_for_writing(tmp_path / "copy") as store:
        store.metadata.set(Key.EDITS, {"remove": ["#a"], "banner": "Saved"})
    front = exported(tmp_path / "copy", tmp_path / "out", remove=["#b"])["index.html"]
    assert front.endswith(">Saved</div><p>three</p></body></html>")
    front = exported(tmp_path / "copy", tmp_path / "out", banner="<b>Given")["index.html"]
    assert ">&lt;b&gt;Given</div><p id=b>" in front


class Signing:
    fails = False

    def postprocess_html(self, html):
        if self.fails:
            raise ValueError("no ink")
        return html + "signed"


def test_the_archives_plugins_are_required_and_applied(tmp_path):
    folder, out, plugin = tmp_path / "copy", tmp_path / "out", Signing()
    archived(folder, {"/": leaf("front")}, plugins=[plugin])
    with pytest.raises(PluginError, match="--forget-plugins"):
        exported(folder, out)
    before = exported(folder, out, plugins=[plugin])
    assert before["index.html"].endswith("signed")
    plugin.fails = True
    with pytest.raises(PluginError, match="no ink"):
        exported(folder, out, plugins=[plugin], banner="New")
    assert {path: body.decode() for path, body in files_in(out).items()} == before
    assert not exported(folder, out, forget_plugins=True)["index.html"].endswith("signed")


def test_search_skips_listings_and_repeats_and_takes_a_free_name(tmp_path):
    need_module("pagefind")
    blog = '<meta name="generator" content="WordPress 6.1">'
    routes = menu({"/search/": "theirs", "/a/": "a", "/a/again/": "a", "/bare.htm": "", "/list/": ""})
    routes["/bare.htm"] = Reply(b'bare words<form action="/"><input name="s"></form>')
    routes["/list/"] = Reply(f'{blog}<body class="archive">listed</body>'.encode())
    archived(tmp_path / "copy", routes)
    done = export_site(tmp_path / "copy", output=tmp_path / "out", base_url=BASE, search=True)
    files = files_in(tmp_path / "out")
    assert done.indexed == sum("/fragment/" in path for path in files) == 4
    assert b"ok-theirs" in files["search/index.html"]
    assert b'action="/blog/site-search/"' in files["bare.htm"]
    assert export_site(tmp_path / "copy", output=tmp_path / "out", base_url=BASE, search=True).written == 0


def test_search_indexes_neither_the_banner_nor_what_is_removed(tmp_path):
    need_module("pagefind")
    archived(tmp_path / "copy", {"/": page("<nav>menu</nav><p id=ad>advert</p><p>heron</p>")})
    export_site(tmp_path / "copy", output=tmp_path / "out", search=True, banner="retired", remove=["#ad"])
    (fragment,) = files_in(tmp_path / "out/search/pagefind/fragment").values()
    assert b'"content":"heron."' in gzip.decompress(fragment)


def test_search_without_pagefind_names_the_package(archive, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pagefind.service", None)
    with pytest.raises(MissingExtraError, match=r"pagefind\[bin\]"):
        export_site(archive[0], output=tmp_path / "out", search=True)


def test_a_site_in_a_folder_gets_a_front_page_and_a_warning_of_doubled_paths(serve, tmp_path):
    live = serve({"/blog/": page(link("a/", "a")), "/blog/a/": leaf("a")})
    Archive(tmp_path / "copy").crawl(start_urls=[live.url + "blog/"])
    done = export_site(tmp_path / "copy", output=tmp_path / "out", base_url=BASE)
    assert "url=/blog/blog/" in (tmp_path / "out/index.html").read_text()
    assert "use --base-url https://new.example/" in done.notices[0]


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--base-url", "new.example"),
        ("--base-url", "https://new.example/?a=1"),
        ("--base-url", 'https://new.example/a"$b/'),
        ("--base-url", "https://me:secret@new.example/"),
        ("--host", "iis"),
        ("--remove", "p["),
    ],
)
def test_a_wrong_option_is_named_and_nothing_is_written(archive, tmp_path, capsys, flag, value):
    words = ["--target-folder", str(archive[0]), "--output", str(tmp_path / "out"), flag, value]
    assert cli.run(["export", "site", *words]) == 2
    error = capsys.readouterr().err
    assert error.startswith(f"Error: {flag} cannot be")
    assert "secret" not in error
    assert not (tmp_path / "out").exists()


def test_the_command_reports_as_json_and_warns_of_an_unfinished_archive(tmp_path, capsys):
    archived(tmp_path / "copy", menu({f"/{n}/": str(n) for n in range(9)}), max_files=2)
    words = ["--target-folder", str(tmp_path / "copy"), "--output", str(tmp_path / "out"), "--json"]
    assert cli.run(["export", "site", *words]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["archive_is_complete"] is False
    assert "not complete" in printed.err


@pytest.mark.parametrize(
    ("base", "expected"), [("/", 'show("/a.png")'), ("/old/", 'show("https://new.example/old/a.png")')]
)
def test_a_path_in_a_script_file_stays_a_path_where_it_has_not_changed(serve, tmp_path, base, expected):
    site = serve({"/": page("<script src=/a.js></script>"), "/a.js": js('show("/a.png")'), "/a.png": png()})
    Archive(tmp_path / "copy").crawl(start_urls=[site.url])
    Archive(tmp_path / "copy").export_site(tmp_path / "site", base_url=f"https://new.example{base}")
    assert (tmp_path / "site/a.js").read_text() == expected


def test_an_applications_scripts_stay_only_on_its_own_pages_at_the_top_of_a_host(tmp_path):
    need_module("pagefind")
    head = '<link rel="stylesheet" href="/s.css"><script src="/_nuxt/app.js"></script>'
    shell = Reply(page("<div id=app></div>", head).body, status=404)
    archived(tmp_path / "copy", {"/": page("<main>Trees</main>", head), "/_nuxt/app.js": js(""), "*": shell})
    for path, expected in {"": ["404.html", "index.html"], "old/": []}.items():
        files = exported(
            tmp_path / "copy", tmp_path / "out", base_url=f"https://a.example/{path}", search=True
        )
        assert sorted(name for name, text in files.items() if "/_nuxt/app.js" in text) == expected
