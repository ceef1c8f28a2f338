import pytest

from archiver.search.links import broken_links, link_tree, links_to, orphans
from tests.lab import harbour
from tests.lab.copies import crawl, update
from tests.lab.harbour import ELSEWHERE, sitemap, titled
from tests.lab.site import Reply, moved


@pytest.mark.parametrize("url", ["/tides", "/old", "{origin}/tides#today"])
def test_links_to_a_page_include_those_through_redirects(ask, url):
    assert ask("links", "--to", url.format(origin=ask.origin)).out.split() == ["/", "/boats/"]


def test_links_from_a_page_say_their_kind_and_state(ask):
    assert {(link["target"], link["kind"], link["state"]) for link in ask.json("links", "--from", "/")} == {
        ("/boats/", "link", "saved"),
        ("/tides", "link", "saved"),
        ("/missing", "link", "dead"),
        ("/loop", "link", "dead"),
        ("/logo.png", "asset", "saved"),
        (f"{ELSEWHERE}/partner", "link", "skipped"),
    }


def test_a_wrong_guess_in_a_script_is_no_link(ask):
    assert ask("links", "--from", "/boats/").out == "link   saved    /boats/ferry\nlink   saved    /tides\n"
    assert ask.json("links", "--to", "/guessed.png") == []


def test_broken_links_come_with_their_pages(ask):
    assert ask("links", "--broken").out.splitlines() == [
        "/loop  (dead: redirect loop)",
        "  on /",
        "/missing  (dead: HTTP 404)",
        "  on /",
        "  on /boats/ferry",
        "  on /tides",
    ]


def test_a_page_that_only_links_to_itself_is_an_orphan(ask):
    assert ask.json("links", "--orphans") == [
        {"url": "/lonely", "title": "Lonely", "path": "lonely/index.html"}
    ]


def test_external_links_include_loaded_files(ask):
    assert {target["url"]: target["linked_from"] for target in ask.json("links", "--external")} == {
        f"{ELSEWHERE}/counter.js": ["/boats/ferry"],
        f"{ELSEWHERE}/partner": ["/"],
    }


def test_redirects_show_where_they_end(ask):
    assert ask("links", "--redirects").out.splitlines() == [
        "301  /dangling -> /missing",
        "301  /loop -> /loop  (never ends)",
        "301  /old -> /tides",
        "302  /older -> /tides",
    ]


def test_the_tree_hangs_a_sitemaps_page_under_the_page_that_links_to_it(ask):
    shown = ask("links", "--tree").out.splitlines()
    assert shown[:3] == ["/", "  /boats/", "    /boats/ferry"]
    assert [line.strip() for line in shown[3:]] == ["/tides", "/lonely  (not reached by a link)"]


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ((), "takes one of"),
        (("--broken", "--tree"), "takes one of"),
        (("--to", "/never-seen"), "does not know"),
        (("--from", "/missing"), "has no copy"),
    ],
)
def test_wrong_usage_says_what_is_wrong(ask, flags, advice):
    assert advice in ask("links", *flags, code=2).err


def test_a_page_behind_the_start_urls_redirect_is_the_root(serve, tmp_path):
    site = serve({"/": moved("/home"), "/home": titled("Home", harbour.links_to("/a")), "/a": titled("A")})
    crawl(site, tmp_path)
    assert [(branch.title, branch.depth, branch.is_start) for branch in link_tree(tmp_path)] == [
        ("Home", 0, True),
        ("A", 1, False),
    ]
    assert orphans(tmp_path) == ()


def test_pages_that_only_link_to_each_other_are_all_in_the_tree(serve, tmp_path):
    routes = {"/a": titled("A", harbour.links_to("/b")), "/b": titled("B", harbour.links_to("/a"))}
    crawl(serve({"/": titled("Front"), "/sitemap.xml": sitemap("/a"), **routes}), tmp_path)
    assert [(branch.title, branch.depth) for branch in link_tree(tmp_path)] == [
        ("Front", 0),
        ("A", 0),
        ("B", 1),
    ]


def test_failures_and_loops_are_broken_and_a_pruned_pages_links_are_forgotten(serve, tmp_path):
    site = serve(
        {
            "/": titled("Front", harbour.links_to("/a", "/b", "/down", "/ping")),
            "/a": titled("A", harbour.links_to("/b")),
            "/b": titled("B"),
            "/down": Reply(status=500),
            "/ping": moved("/pong"),
            "/pong": moved("/ping"),
        }
    )
    crawl(site, tmp_path)
    broken = {target.url.removeprefix(site.url): target for target in broken_links(tmp_path)}
    assert (broken["down"].state, broken["down"].linked_from) == ("failed", (site.url,))
    assert (broken["ping"].state, broken["ping"].linked_from) == ("dead", (site.url,))
    assert len(links_to(tmp_path, "/b")) == 2
    site.routes |= {"/": titled("Front", harbour.links_to("/b")), "/down": Reply(status=404)}
    update(tmp_path, prune=True)
    assert [link.source for link in links_to(tmp_path, "/b")] == [site.url]


def test_a_dead_url_that_only_a_sitemap_lists_is_said_to_be_on_no_page(serve, tmp_path, capsys):
    site = serve({"/": titled("Front"), "/sitemap.xml": sitemap("/lost")})
    crawl(site, tmp_path)
    ask = harbour.Asker(tmp_path, site.url, capsys)
    assert ask("links", "--broken").out == "lost  (dead: HTTP 404)\n  on no saved page\n"
    assert "on no saved page" in ask("verify").out
