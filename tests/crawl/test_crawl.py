import threading
import time

import pytest

from archiver.archive import Archive
from archiver.errors import SiteError
from archiver.model.progress import Ending, Watcher
from tests.lab.copies import asked, clicked, crawl, href_of, mirror, resume
from tests.lab.site import NOT_FOUND, Reply, css, js, leaf, link, menu, moved, page, png


def sitemap(*targets, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(f"<{kind}><loc>http://HOST{target}</loc></{kind}>" for target in targets)
    return Reply(f"<{root}>{entries}</{root}>".encode(), "application/xml")


def late(reply, seconds=0.15):
    return lambda request: time.sleep(seconds) or reply


def test_each_pass_visits_what_the_last_one_found(serve, tmp_path):
    class Passes(Watcher):
        def pass_finished(self, report):
            finished.append((report.number, report.visited, report.total))

    finished = []
    site = serve(
        menu({"/a": "a", "/b": "b"}) | {"/a": page(link("/c", "c") + link("/", "front")), "/c": leaf("c")}
    )
    summary = crawl(site, tmp_path, watcher=Passes())
    assert finished == [(1, 1, 1), (2, 2, 2), (3, 1, 1)]
    assert asked(site) == ["/", "/a", "/b", "/c"]
    assert (summary.status.passes, summary.status.written, summary.exit_code) == (3, 4, 0)
    assert Archive(tmp_path).why("/c").trail == (site.url, site.url + "a")


def test_a_slow_download_does_not_hold_the_next_pass_back(serve, tmp_path):
    deeper_was_asked = threading.Event()
    routes = menu({"/big.png": "big", "/a": "a"}) | {"/a": page(link("/deeper", "deeper"))}
    routes["/big.png"] = lambda request: png("big") if deeper_was_asked.wait(20) else NOT_FOUND
    routes["/deeper"] = lambda request: deeper_was_asked.set() or leaf("deeper")
    crawl(serve(routes), tmp_path)
    assert "big.png" in mirror(tmp_path)


def test_what_is_not_saved_is_linked_at_its_live_url(serve, tmp_path):
    site = serve(
        {"/": page(link("gone#x", "gone") + link("/500", "broken")), "/500": Reply(b"no", status=500)}
    )
    summary = crawl(site, tmp_path)
    assert mirror(tmp_path).keys() == {"index.html"}
    assert href_of(tmp_path, "index.html", "gone") == site.url + "gone#x"
    assert [(p.url, p.found_on) for p in summary.dead_links] == [(site.url + "gone", site.url)]
    assert summary.exit_code == 3
    site.routes["/500"] = leaf("mended")
    site.asked.clear()
    assert resume(tmp_path).exit_code == 0
    assert asked(site) == ["/500"]
    assert "ok-mended" in clicked(tmp_path, "index.html", "broken")


def test_a_url_that_fails_in_three_runs_is_listed_as_dead(serve, tmp_path):
    site = serve({"/": page(link("/a", "a")), "/a": Reply(status=500)})
    summaries = [crawl(site, tmp_path), resume(tmp_path), resume(tmp_path), resume(tmp_path)]
    assert [summary.exit_code for summary in summaries] == [3, 3, 0, 0]
    assert "3 runs" in summaries[-1].dead_links[0].reason
    assert site.asked["/a"] == 3


def test_runs_during_an_outage_do_not_count_against_a_url(serve, tmp_path):
    site = serve({"/": page(link("/a", "a")), "/a": Reply(status=500)})
    crawl(site, tmp_path)
    site.routes = {"*": Reply(status=503)}
    assert [resume(tmp_path).ending for _ in range(3)] == [Ending.STOPPED] * 3
    assert Archive(tmp_path).status().dead == 0


@pytest.mark.parametrize("slow", ["/Page.html", "/page.html", "/A/x", "/blog"])
def test_clashes_are_settled_in_url_order_whatever_the_timing(serve, tmp_path, slow):
    names = {
        "/Page.html": "up",
        "/page.html": "low",
        "/A/x": "x",
        "/a/y": "y",
        "/blog": "bare",
        "/blog/": "slash",
    }
    routes = menu(names)
    crawl(serve(routes | {slow: late(routes[slow], 0.3)}), tmp_path)
    assert [href_of(tmp_path, "index.html", name) for name in ("up", "x", "bare")] == [
        *("Page.html", "A/x/index.html", "blog/index.html")
    ]
    assert all(f"ok-{name}" in clicked(tmp_path, "index.html", name) for name in names.values())
    assert len({name.lower() for name in mirror(tmp_path)}) == 7


def test_a_file_and_a_folder_never_share_a_name(serve, tmp_path):
    names = {"/a.html": "file", "/a.html/b": "inside", "/?cat=1": "query", "/cat/1.html": "real"}
    crawl(serve(menu(names)), tmp_path)
    assert all(f"ok-{name}" in clicked(tmp_path, "index.html", name) for name in names.values())


def test_equal_bodies_share_a_file_and_different_ones_do_not(serve, tmp_path):
    head = "".join(f'<link rel=stylesheet href="/s.css?ver={n}">' for n in (1, 2, 3))
    routes = {"/s.css?ver=1": css("a{}"), "/s.css?ver=2": css("a{}"), "/s.css?ver=3": css("b{}")}
    crawl(serve({"/": page("", head)} | routes), tmp_path)
    files = mirror(tmp_path)
    assert len(files) == 3
    assert files["s.css"] == b"a{}"
    assert files["index.html"].count(b'"s.css"') == 2


def test_equal_files_at_different_paths_are_both_written(serve, tmp_path):
    crawl(
        serve({"/": page('<img src="a.png"><img src="b.png">'), "/a.png": png(), "/b.png": png()}), tmp_path
    )
    assert mirror(tmp_path)["a.png"] == mirror(tmp_path)["b.png"] == png().body
    assert not list((tmp_path / ".archiver/files").iterdir())


def test_a_guess_that_is_not_there_is_no_dead_link_and_leads_nowhere(serve, tmp_path):
    script = '<script>var a = ["http://HOST/no.png", "http://HOST/soft.png", "http://HOST/bad.png"]</script>'
    site = serve({"/": page(script), "/soft.png": page(link("/onward", "x")), "/bad.png": Reply(status=500)})
    summary = crawl(site, tmp_path)
    assert asked(site) == ["/", "/bad.png", "/no.png", "/soft.png"]
    assert (summary.exit_code, summary.dead_links, summary.status.known) == (0, (), 1)


def test_a_stylesheet_falls_back_on_its_pages_encoding(serve, tmp_path):
    front = Reply(b"<link rel=stylesheet href=s.css>", "text/html; charset=windows-1251")
    site = serve(
        {
            "/": front,
            "/s.css": Reply("a{background:url(я.png)}".encode("cp1251"), "text/css"),
            "/я.png": png(),
        }
    )
    crawl(site, tmp_path)
    assert "я.png" in mirror(tmp_path)


def test_sitemaps_add_orphans_and_probes_are_not_mirrored(serve, tmp_path):
    routes = {"/": leaf("front"), "/robots.txt": Reply(b"Sitemap: http://HOST/all.xml", "text/plain")}
    routes |= {
        "/all.xml": sitemap("/one.xml", kind="sitemap"),
        "/one.xml": sitemap("/orphan"),
        "/orphan": leaf("o"),
    }
    site = serve(routes | {"*": Reply(link("/from-404", "x").encode(), status=404)})
    crawl(site, tmp_path)
    assert mirror(tmp_path).keys() == {"index.html", "orphan/index.html"}
    assert "sitemap" in Archive(tmp_path).why("/orphan").reason
    assert "/from-404" not in site.asked


def test_sitemaps_can_be_left_out_and_added_later(serve, tmp_path):
    site = serve({"/": leaf("front"), "/sitemap.xml": sitemap("/orphan"), "/orphan": leaf("o")})
    assert crawl(site, tmp_path, sitemaps=False).status.saved == 1
    assert resume(tmp_path, sitemaps=True).status.saved == 2


@pytest.mark.parametrize("robots", [Reply(b"Sitemap: http://HOST/sitemap.xml", "text/plain"), NOT_FOUND])
def test_a_sitemap_that_fails_is_work_left(serve, tmp_path, robots):
    site = serve(
        {"/": leaf("front"), "/robots.txt": robots, "/sitemap.xml": Reply(status=503), "/a": leaf("a")}
    )
    assert crawl(site, tmp_path).exit_code == 3
    site.routes["/sitemap.xml"] = sitemap("/a")
    assert resume(tmp_path).exit_code == 0
    assert "a/index.html" in mirror(tmp_path)


def test_robots_is_obeyed_until_it_is_turned_off(serve, tmp_path):
    site = serve(menu({"/no": "no"}) | {"/robots.txt": Reply(b"User-agent: *\nDisallow: /no", "text/plain")})
    assert crawl(site, tmp_path).skipped_by_rule == {"robots": 1}
    assert asked(site) == ["/"]
    resume(tmp_path, robots=False)
    assert asked(site) == ["/no"]


@pytest.mark.parametrize(
    ("routes", "advice"),
    [
        ({"/robots.txt": Reply(b"User-agent: *\nDisallow: /", "text/plain")}, "--no-robots"),
        ({"/robots.txt": Reply(status=503)}, "robots.txt"),
        ({"/": Reply(status=401)}, "--auth"),
        ({"/": moved("http://127.0.0.2:9/")}, "archiver --hostnames 127.0.0.2:9"),
        ({"/": moved("/")}, "loop"),
    ],
)
def test_a_front_page_that_cannot_be_had_names_the_fix(serve, tmp_path, routes, advice):
    with pytest.raises(SiteError, match=advice):
        crawl(serve({"/": leaf("front")} | routes), tmp_path)


def test_a_block_stops_the_run_and_loses_no_url(serve, tmp_path):
    routes = menu({f"/{n:02}": f"p{n}" for n in range(40)})
    site = serve(
        {"*": lambda r: Reply(status=403) if site.asked.total() > 12 else routes.get(r.target, NOT_FOUND)}
    )
    summary = crawl(site, tmp_path, concurrency=1)
    assert (summary.ending, summary.status.dead) == (Ending.STOPPED, 0)
    assert "blocking" in summary.reason
    site.routes = routes
    assert resume(tmp_path).status.saved == 41


def test_a_forbidden_section_is_no_block(serve, tmp_path):
    names = {f"/members/{n}": f"m{n}" for n in range(40)}
    site = serve(menu({"/a": "a", **names}) | dict.fromkeys(names, Reply(status=403)))
    summary = crawl(site, tmp_path)
    assert (summary.exit_code, summary.status.dead) == (0, 40)


@pytest.mark.parametrize(("served", "refused"), [(0, 35), (5, 60)])
def test_a_long_streak_of_refusals_is_a_block_behind_any_front_page(serve, tmp_path, served, refused):
    targets = [f"/{n:02}" for n in range(served + refused)]
    site = serve(menu(dict.fromkeys(targets, "p")) | dict.fromkeys(targets[served:], Reply(status=403)))
    summary = crawl(site, tmp_path, concurrency=1)
    assert (summary.ending, summary.status.pending) == (Ending.STOPPED, refused)
    assert resume(tmp_path, accept_changes=True).status.dead == refused


def test_a_guess_that_fails_for_now_is_tried_again(serve, tmp_path):
    site = serve({"/": page('<script>var a = "http://HOST/a.png"</script>'), "/a.png": Reply(status=503)})
    assert crawl(site, tmp_path).exit_code == 0
    site.routes["/a.png"] = png()
    assert resume(tmp_path).status.saved == 2


def test_the_summary_names_modules_and_an_empty_shell(serve, tmp_path):
    site = serve(
        {"/": page('<div id="app"></div><script type=module src="/a.js"></script>'), "/a.js": js("1")}
    )
    summary = crawl(site, tmp_path)
    assert summary.uses_modules
    assert "--render" in summary.notices[0]


def test_odd_bodies_are_saved_and_the_crawl_goes_on(serve, tmp_path):
    deep = page("<div>" * 100_000 + link("/hidden", "hidden"))
    routes = menu({"/deep": "deep", "/binary": "binary", "/" + "x" * 20_000: "long", "/z": "z"})
    summary = crawl(serve(routes | {"/deep": deep, "/binary": Reply(bytes(range(256)) * 9000)}), tmp_path)
    assert mirror(tmp_path).keys() == {"index.html", "deep/index.html", "binary", "z/index.html"}
    assert [problem.url.rpartition("/")[2] for problem in summary.dead_links] == ["hidden"]
    assert ["16,384" in problem.reason for problem in summary.unparsed] == [True]


BLOG_HEAD = '<meta name="generator" content="WordPress 6.5"><link rel="https://api.w.org/" href="/wp-json/">'
POST_HEAD = BLOG_HEAD + '<link rel=shortlink href="/?p=5">'
POST_HEAD += '<link rel=alternate type="application/rss+xml" href="/post/feed/">'


@pytest.fixture
def blog(serve):
    front = page(
        link("/post/?replytocom=1", "post") + link("/post/?share=x", "share") + link("/?p=9", "nine"),
        BLOG_HEAD,
    )
    routes = {
        "/": front,
        "/post/": page(link("/post/2/", "two"), POST_HEAD),
        "/post/2/": page("2", POST_HEAD),
    }
    return serve(routes | {"/?p=9": moved("/post/2/"), "/wp-json/": Reply(b"{}", "application/json")})


def test_a_blog_in_a_folder_has_its_sitemap_read(serve, tmp_path):
    home = page("blog", BLOG_HEAD.replace("/wp-json/", "/blog/wp-json/"))
    routes = {"/blog/": home, "/blog/wp-sitemap.xml": sitemap("/blog/orphan"), "/blog/orphan": leaf("orphan")}
    assert crawl(serve({"/": page(link("/blog/", "blog"))} | routes), tmp_path).exit_code == 0
    assert "blog/orphan/index.html" in mirror(tmp_path)


def test_a_shortlink_redirects_to_its_post_without_a_request(blog, tmp_path):
    crawl(blog, tmp_path, sitemaps=False)
    assert asked(blog) == ["/", "/?p=9", "/post/", "/post/2/"]
    assert Archive(tmp_path).why("/?p=5").redirects_to == (blog.url + "post/",)
    assert b"../post/index.html" in mirror(tmp_path)["p/5.html"]


@pytest.mark.parametrize(
    ("options", "target"),
    [
        ({"all_feeds": True}, "/post/feed/"),
        ({"include": "*wp-json*"}, "/wp-json/"),
        ({"wordpress": False}, "/post/?share=x"),
    ],
)
def test_what_is_skipped_on_wordpress_can_be_asked_for_later(blog, tmp_path, options, target):
    crawl(blog, tmp_path, sitemaps=False)
    assert target not in asked(blog)
    resume(tmp_path, **options)
    assert target in asked(blog)
