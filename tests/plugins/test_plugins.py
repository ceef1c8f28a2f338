import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

import archiver
from archiver import Decision, Ending, PluginError
from archiver.model.progress import Watcher
from archiver.plugins.hooks import HOOK_NAMES
from archiver.store.folder import open_for_reading
from tests.lab.copies import asked, clicked, crawl, href_of, mirror, resume, update
from tests.lab.servers import big_site
from tests.lab.site import Reply, js, leaf, link, menu, page, png

EXAMPLES = Path(__file__).parents[2] / "examples" / "plugins"


def plugin(**hooks):
    return [SimpleNamespace(**hooks)]


@pytest.fixture
def site(serve):
    return serve(menu({"/a": "a", "/b": "b"}) | {"/hidden": leaf("hidden")})


def test_a_plugin_sees_and_changes_the_settings_and_sees_the_summary(site, tmp_path):
    seen = []
    hooks = plugin(
        change_options=lambda settings: {"exclude": "/b", "concurrency": settings.politeness.concurrency + 1},
        start=lambda settings: seen.append(settings.politeness.concurrency),
        end=lambda summary: seen.append(summary.status.saved),
    )
    crawl(site, tmp_path, plugins=hooks)
    assert seen == [7, 2]
    assert archiver.Archive(tmp_path).settings().filters.exclude == ()


def test_start_can_refuse_the_run(site, tmp_path):
    with pytest.raises(PluginError, match="start stopped the run"):
        crawl(site, tmp_path, plugins=plugin(start=lambda: False))
    assert not site.asked


def test_loop_watches_and_stops_the_run(site, tmp_path):
    hooks = plugin(loop=lambda progress: Decision.STOP if progress.visited else None)
    summary = crawl(site, tmp_path, plugins=hooks)
    assert (summary.exit_code, summary.status.saved, summary.status.pending) == (1, 1, 2)


def test_the_run_is_held_while_the_pause_file_exists(site, tmp_path):
    asked_while_paused = []

    def go_on(path):
        asked_while_paused.extend(asked(site))
        path.unlink()

    hooks = plugin(
        check_html=lambda url: (tmp_path / ".archiver/pause").touch() if url == site.url else None,
        pause=lambda path: threading.Timer(0.4, go_on, [path]).start(),
    )
    assert crawl(site, tmp_path, plugins=hooks).exit_code == 0
    assert (asked_while_paused, asked(site)) == (["/"], ["/a", "/b"])


def test_link_detected_drops_and_replaces_references(site, tmp_path):
    def link_detected(url, tag, attribute, page):
        assert (tag, attribute, page) == ("a", "href", site.url)
        return "/hidden" if url.endswith("/a") else Decision.REFUSE

    crawl(site, tmp_path, plugins=plugin(link_detected=link_detected))
    assert asked(site) == ["/", "/hidden"]
    assert "ok-hidden" in clicked(tmp_path, "index.html", "a")
    assert href_of(tmp_path, "index.html", "b") == site.url + "b"


def test_check_link_overrules_the_scope_both_ways(site, tmp_path):
    def check_link(url, rule):
        return (
            Decision.ACCEPT
            if rule == "exclude"
            else Decision.REFUSE
            if url.endswith("/b")
            else Decision.DEFAULT
        )

    crawl(site, tmp_path, exclude="/a", plugins=plugin(check_link=check_link))
    assert asked(site) == ["/", "/a"]
    assert archiver.Archive(tmp_path).why("/b").rule == "plugin"


def test_send_header_edits_every_request(site, tmp_path):
    def send_header(url, headers):
        headers["X-Token"] = "hush-hush"
        return not url.endswith("/b")

    crawl(site, tmp_path, plugins=plugin(send_header=send_header))
    assert {request.headers["X-Token"] for request in site.requests} == {"hush-hush"}
    assert asked(site) == ["/", "/a"]
    assert b"hush-hush" not in (tmp_path / ".archiver/state.db").read_bytes()


@pytest.mark.parametrize(("answer", "exit_code"), [(Decision.REFUSE, 0), (Decision.STOP, 1)])
def test_receive_header_skips_a_response_or_stops(site, tmp_path, answer, exit_code):
    site.routes["/b"] = Reply(b"b", headers={"X-Private": "yes"})
    hooks = plugin(
        receive_header=lambda status, headers: answer if status == 200 and "x-private" in headers else None
    )
    assert crawl(site, tmp_path, plugins=hooks).exit_code == exit_code
    assert mirror(tmp_path).keys() == {"index.html", "a/index.html"}


def test_pages_are_skipped_and_changed_and_the_original_is_kept(site, tmp_path):
    original = site.routes["/a"] = Reply("ok-a größe".encode("latin-1"), "text/html; charset=latin1")
    hooks = plugin(
        check_html=lambda html: "ok-b" not in html,
        preprocess_html=lambda html: html.replace("ok-a", link("/hidden", "hidden")),
        postprocess_html=lambda html, path: f"{html} → {path}",
    )
    crawl(site, tmp_path, plugins=hooks)
    assert mirror(tmp_path).keys() == {"index.html", "a/index.html", "hidden/index.html"}
    assert "ok-hidden" in clicked(tmp_path, "a/index.html", "hidden")
    assert (tmp_path / "a/index.html").read_text().endswith("größe → a/index.html")
    with open_for_reading(tmp_path) as store:
        assert store.blobs.document(store.frontier.find(site.url + "a").copy.digest) == original.body


def test_a_chosen_name_is_confined_and_free_of_clashes(site, tmp_path):
    saved = {}
    hooks = plugin(
        save_name=lambda url: None if url == site.url else "../../.git/one.html",
        save_file=lambda url, path, file: saved.update({path: file.read_bytes()}),
    )
    crawl(site, tmp_path, plugins=hooks)
    assert href_of(tmp_path, "index.html", "a") == "_git/one.html"
    assert "ok-b" in clicked(tmp_path, "index.html", "b")
    assert saved == mirror(tmp_path)


def test_query_answers_the_terminals_question(site, tmp_path):
    crawl(site, tmp_path)
    with pytest.raises(archiver.FolderError, match="Nothing was deleted"):
        crawl(site, tmp_path, delete_target_folder=True, plugins=plugin(query=lambda question: "n"))


def test_plugins_run_in_order_and_on_large_sites(tmp_path):
    first = plugin(postprocess_html=lambda html: html + "1")
    with big_site(150) as site:
        crawl(site, tmp_path, plugins=first + plugin(postprocess_html=lambda html: html + "2"))
    assert sum(data.endswith(b"</html>12") for data in mirror(tmp_path).values()) == 150


class Failing:
    """Raises in one hook at /a, until it is mended."""

    def __init__(self, hook, **attributes):
        self.is_mended = False
        vars(self).update({hook: self._hook}, **attributes)

    def _hook(self, url):
        if url.endswith("/a") and not self.is_mended:
            raise ValueError("oops")


URL_HOOKS = [
    name for name in HOOK_NAMES if name not in ("start", "change_options", "end", "loop", "pause", "query")
]


@pytest.mark.parametrize("policy", [-1, 0, 1])
@pytest.mark.parametrize("hook", URL_HOOKS)
def test_a_url_whose_hook_failed_is_tried_again(site, tmp_path, hook, policy):
    failing = Failing(hook, error_policy={"__default__": policy})
    summary = crawl(site, tmp_path, plugins=[failing])
    message = summary.notices[0] if policy == 1 else summary.reason
    assert message == f"The plugin Failing's {hook} at {site.url}a raised ValueError: oops"
    assert summary.exit_code == (3 if policy == 1 else 1)
    failing.is_mended = True
    assert resume(tmp_path, plugins=[failing]).exit_code == 0
    assert all(f"ok-{name}" in clicked(tmp_path, "index.html", name) for name in "ab")


@pytest.mark.parametrize(
    "hooks",
    [
        {"send_header": lambda: {"X-Count": 1}},
        {"save_name": lambda: "a\ud800"},
        {"change_options": lambda: {"dry_run": True}},
    ],
)
def test_a_faulty_answer_is_the_hooks_error(site, tmp_path, capsys, hooks):
    assert archiver.run(*plugin(**hooks), [site.url, "--target-folder", str(tmp_path)]) == 1
    assert f"{next(iter(hooks))} " in "".join(capsys.readouterr())


def broken_handler(name, exc_type, value, traceback):
    raise RuntimeError


@pytest.mark.parametrize(
    ("attributes", "environment", "policy"),
    [
        ({}, {}, 0),
        ({}, {"HTTRACK_PY_ERROR_POLICY": "1"}, 1),
        ({}, {"ARCHIVER_ERROR_POLICY": "IMMEDIATE_STOP", "HTTRACK_PY_ERROR_POLICY": "1"}, -1),
        ({"error_policy": {"__default__": 1}}, {"ARCHIVER_ERROR_POLICY": "-1"}, 1),
        ({"error_policy": {"check_html": 0, "__default__": 1}}, {}, 0),
        (
            {
                "error_handler": lambda name, kind, *_: int(kind is ValueError),
                "error_policy": {"check_html": 0},
            },
            {},
            1,
        ),
        ({"error_handler": broken_handler}, {}, -1),
        ({"error_handler": lambda *_: None}, {}, -1),
        ({"error_policy": {"check_html": 7}}, {}, -1),
        ({}, {"ARCHIVER_ERROR_POLICY": "maybe"}, -1),
    ],
)
def test_the_policy_comes_from_the_first_source_that_has_one(
    site, tmp_path, monkeypatch, attributes, environment, policy
):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)

    class AfterTheFailure(Watcher):
        def visited(self, report):
            if report.state == "failed" and policy != -1:
                released.set()

    released = threading.Event()
    site.routes["/b"] = lambda request: released.wait(120) and leaf("b")
    summary = crawl(site, tmp_path, plugins=[Failing("check_html", **attributes)], watcher=AfterTheFailure())
    released.set()
    assert summary.ending is (Ending.FINISHED if policy == 1 else Ending.PLUGIN)
    assert ("b/index.html" in mirror(tmp_path)) == (policy != -1)


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("class P:\n def chek_link(self): pass\nregister = P", "Did you mean check_link"),
        ("class P:\n def link_detected2(self): pass\nregister = P", "Did you mean link_detected"),
        ("class P:\n def check_html(self, text): pass\nregister = P", "It may take: url, html"),
        ("class P:\n async def start(self): pass\nregister = P", "plain functions"),
        ("x = 1", r"register\(\)"),
        ("import nothing_of_the_kind", "ModuleNotFoundError"),
    ],
)
def test_a_faulty_plugin_is_refused_when_it_is_loaded(site, tmp_path, source, advice):
    (tmp_path / "p.py").write_text(source)
    with pytest.raises(PluginError, match=advice):
        crawl(site, tmp_path / "copy", plugin=tmp_path / "p.py")
    assert not site.asked


def test_an_installed_plugin_is_found_by_name_and_nothing_else_is(site, tmp_path, monkeypatch):
    info = tmp_path / "lib" / "tidy-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: tidy\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[archiver.plugins]\ntidy = tidy_plugin:Tidy\n")
    (info.parent / "tidy_plugin.py").write_text("class Tidy:\n def check_link(self): return False\n")
    monkeypatch.syspath_prepend(info.parent)
    monkeypatch.chdir(info.parent)
    assert crawl(site, tmp_path / "with", plugin="tidy").status.saved == 1
    assert crawl(site, tmp_path / "without").status.saved == 3
    with pytest.raises(PluginError, match="there are: tidy"):
        crawl(site, tmp_path / "other", plugin="tidy_plugin")


def test_resuming_without_the_plugin_stops_and_names_it(site, tmp_path):
    crawl(site, tmp_path, plugin=EXAMPLES / "layout_by_type.py", max_files=1)
    with pytest.raises(PluginError, match=r"layout_by_type\.py"):
        resume(tmp_path)
    assert resume(tmp_path, forget_plugins=True).exit_code == update(tmp_path).exit_code == 0


def test_the_examples_work_together(serve, tmp_path, monkeypatch):
    front = page("<img src=/x/p.png><img src=/y/p.png><script src=/a.js></script><script>gtag('js')</script>")
    site = serve({"/": front, "/x/p.png": png("x"), "/y/p.png": png("y"), "/a.js": js("1")})
    monkeypatch.chdir(tmp_path)
    flags = [word for path in sorted(EXAMPLES.glob("*.py")) for word in ("--plugin", str(path))]
    assert archiver.run(None, [site.url, "--quiet", *flags]) == 0
    files = mirror(tmp_path / "downloaded")
    assert b"gtag" not in files["index.html"]
    assert sorted(name.partition("/")[0] for name in files) == ["a.js", "images", "images", "index.html"]
    with closing(sqlite3.connect("files.db")) as db:
        recorded = dict(db.execute("SELECT url, path FROM files"))
    assert files[recorded[site.url + "y/p.png"]] == png("y").body
