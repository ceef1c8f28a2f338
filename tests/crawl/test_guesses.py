"""Guessed pages and data, and addresses whose halves are in two documents, through whole crawls."""

from archiver.archive import Archive
from tests.lab.copies import asked, crawl, mirror, resume, update
from tests.lab.site import Reply, js, leaf, link, page, png

RUNTIME = 'self.webpackChunk=[];r.u=e=>"c/"+e+".js",r.p="/s/";'


def test_halves_are_joined_across_runs_and_survive_pruning(serve, tmp_path):
    site = serve(
        {
            "/": page(link("/a/", "a") + '<script src="/s/runtime.js"></script>'),
            "/s/runtime.js": js(RUNTIME),
            "/a/": page('<script src="/s/page.js"></script>'),
            "/s/page.js": js("r.e(7)"),
            "/s/c/7.js": js("seven()"),
            "/s/c/8.js": js("eight()"),
        }
    )
    assert crawl(site, tmp_path, max_files=3).exit_code == 3
    assert resume(tmp_path).exit_code == 0
    assert "s/c/7.js" in mirror(tmp_path)
    site.routes["/s/page.js"] = js("r.e(7);r.e(8)")
    assert update(tmp_path, prune=True).exit_code == 0
    assert {"s/c/7.js", "s/c/8.js"} <= mirror(tmp_path).keys()


def test_guessed_pages_obey_the_rules_for_pages_and_are_never_dead_links(serve, tmp_path):
    code = (
        'menu = ["a.html", "gone.html", "/deep/b.html"]; fetch("/logout"); fetch("/nav"); fetch("/list.json")'
    )
    site = serve(
        {
            "/": page(link("/table.json", "table") + '<script src="/m.js"></script>'),
            "/m.js": js(code),
            "/a.html": leaf("a"),
            "/deep/b.html": leaf("b"),
            "/nav": Reply(b'<a href="/a.html">A</a>'),
            "/list.json": Reply(b'["/p.png"]', "application/json"),
            "/p.png": png(),
            "/table.json": Reply(b'["http://HOST/p.png", "/never.png"]', "application/json"),
        }
    )
    summary = crawl(site, tmp_path, exclude=["/deep/"], cookie=["session=1"])
    files = mirror(tmp_path)
    assert (summary.exit_code, summary.dead_links) == (0, ())
    assert not {"/logout", "/deep/b.html", "/never.png"} & set(asked(site))
    assert files.keys() == {"index.html", "m.js", "a.html", "nav.html", "list.json", "p.png", "table.json"}
    assert files["nav.html"] == b'<a href="/a.html">A</a>'
    assert files["table.json"] == f'["http://{site.host}/p.png", "/never.png"]'.encode()
    assert [found.path for found in Archive(tmp_path).pages()] == ["index.html", "a.html"]
    assert Archive(tmp_path).verify().faults == ()

    # A link to the fragment does not turn it into a page, which would look like decay.
    site.routes["/a.html"] = page("ok-a " + link("/nav", "nav"))
    site.routes["/nav"] = Reply(b'<a href="/a.html">B</a>')
    for _ in range(2):
        assert update(tmp_path, cookie=["session=1"]).exit_code == 0
    assert mirror(tmp_path)["nav.html"] == b'<a href="/a.html">B</a>'


MODULES = {
    "/js/main.js": js(
        'require.config({baseUrl: "/js/lib", paths: {app: "../app", slider: ["//cdn.example/s", "s.min"]}});'
        'require(["app/home", "slider", "exports"])'
    ),
    "/js/app/home.js": js('define(function (require) { require("./view"); require("text!app/row.tpl") })'),
    "/js/app/view.js": js('define("app/view", ["./parts", "chart"], f); define("chart", [], g)'),
    "/js/app/parts.js": js(""),
    "/js/app/row.tpl": Reply(b"<li></li>"),
    "/js/lib/s.min.js": js(""),
    "/js/lib/text.js": js(""),
}


def test_every_module_of_a_loader_is_saved(serve, tmp_path):
    front = page('<script data-main="/js/main" src="/require.js"></script>')
    site = serve({"/": front, "/require.js": js("// require.config() sets baseUrl: './',")} | MODULES)
    crawl(site, tmp_path)
    assert mirror(tmp_path).keys() == {"index.html", "require.js", *(path[1:] for path in MODULES)}
    assert "/text.js" not in asked(site)  # the loader's own comment gives no base


def test_module_ids_cost_nothing_on_a_site_without_a_loader(serve, tmp_path):
    site = serve({"/": page('<script src="/a.js"></script>'), "/a.js": js('define(["jquery", "./b"], f)')})
    crawl(site, tmp_path)
    assert asked(site) == ["/", "/a.js"]


def test_only_what_jquery_puts_into_the_page_is_asked_for_again_as_a_script(serve, tmp_path):
    def only_for_scripts(request):
        return Reply(b"<p>Open</p>") if request.headers["X-Requested-With"] else Reply(b"", status=404)

    front = page('<script>$("p").load("/hours"); fetch("/ring")</script>')
    site = serve({"/": front, "/hours": only_for_scripts, "/ring": only_for_scripts})
    crawl(site, tmp_path)
    assert asked(site) == ["/", "/hours", "/hours", "/ring"]
    assert update(tmp_path, prune=True).exit_code == 0
    assert mirror(tmp_path)["hours.html"] == b"<p>Open</p>"
