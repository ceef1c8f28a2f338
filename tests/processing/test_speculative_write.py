import time

import pytest

from archiver import Archive
from archiver.processing.speculative_write import SpeculativeWriter
from tests.lab.copies import crawl, mirror, rebuilt
from tests.lab.odd_sites import CASES
from tests.lab.site import NOT_FOUND, Reply, js, leaf, link, menu, moved, page

WORDPRESS = '<meta name=generator content="WordPress 6.5"><link rel=alternate href="/feed/">'
FEED = Reply(b"<rss/>", "application/rss+xml")


@pytest.fixture
def verdicts(monkeypatch):
    """For each speculative file, whether its guesses held."""
    found, holds = [], SpeculativeWriter.holds
    monkeypatch.setattr(SpeculativeWriter, "holds", lambda *given: found.append(holds(*given)) or found[-1])
    return found


def post(number, body=""):
    head = f'<link rel=shortlink href="/?p={number}"><link rel=alternate href="/post-{number}/feed/">'
    return page("x" * number + link(f"/wp-login.php?redirect_to={number}", "in") + body, WORDPRESS + head)


def blog(posts):
    front = page("".join(link(path, "post") for path in posts), WORDPRESS)
    return {"/": front, "/feed/": FEED} | posts | {f"{path}feed/": FEED for path in posts}


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.most_requests <= 100])
@pytest.mark.slow
def test_a_mirror_made_of_drafts_is_what_a_rebuild_writes(serve, tmp_path, name):
    crawl(serve(CASES[name].routes), tmp_path)
    assert mirror(tmp_path) == rebuilt(tmp_path)


@pytest.mark.parametrize("all_feeds", [False, True])
def test_the_guesses_hold_for_a_blogs_posts(serve, tmp_path, verdicts, all_feeds):
    site = serve(blog({f"/post-{n}/": post(n) for n in range(1, 6)}))
    crawl(site, tmp_path, all_feeds=all_feeds)
    assert verdicts == [True] * (12 if all_feeds else 7)
    assert mirror(tmp_path) == rebuilt(tmp_path)


@pytest.mark.parametrize(
    ("body", "options"),
    [
        (link("/?p=2", "other") + '<link rel=prefetch href="/?p=2">', {}),
        ('<link rel=prefetch href="/?p=2">' + link("/?p=2", "other"), {}),
        (link("/post-1/2/", "part"), {}),
        ("", {"include": ["/*", "/wp-login.php*"]}),
    ],
    ids=["link first", "mention first", "shared shortlink", "included endpoint"],
)
def test_a_post_whose_guesses_are_wrong_is_written_again(serve, tmp_path, verdicts, body, options):
    more = {"/post-1/2/": post(1, "Part two"), "/?p=2": moved("/post-2/"), "*": leaf("any")}
    crawl(serve(blog({"/post-1/": post(1, body), "/post-2/": post(2)}) | more), tmp_path, **options)
    assert False in verdicts
    assert mirror(tmp_path) == rebuilt(tmp_path)


def test_a_page_with_a_router_is_guarded_though_the_front_page_has_none(serve, tmp_path):
    routed = page("Some words", '<script src="/_next/static/main.js"></script>')
    site = serve(menu({"/app": "app"}) | {"/app": routed, "/_next/static/main.js": js("")})
    crawl(site, tmp_path)
    assert mirror(tmp_path) == rebuilt(tmp_path)


def test_a_dead_link_in_the_menu_spoils_only_the_first_drafts(serve, tmp_path, verdicts):
    dead = link("/dead", "dead")
    routes = {f"/{n}": page(f"{'x' * n} {dead}" + link(f"/{n + 1}", "next")) for n in range(9)}
    crawl(
        serve(menu({"/0": "first", "/dead": "dead"}) | routes | {"/9": leaf("last"), "/dead": NOT_FOUND}),
        tmp_path,
    )
    assert 1 <= verdicts.count(False) <= 3
    assert len(verdicts) == 11


@pytest.mark.parametrize("feed", ["/feed/", "/news/rss", "/?feed=atom"])
def test_a_post_that_names_a_feed_and_its_shortlink_is_written_once(serve, tmp_path, feed):
    class Saves:
        def save_file(self, path, **_):
            saved.append(path)

    def answer_once_the_front_page_is_written(request):
        while not saved:
            time.sleep(0.01)
        return FEED

    saved = []
    head = '<meta name=generator content="WordPress 6.5"><link rel=shortlink href="/?p=1">'
    site = serve({"/": page(link(feed, "feed"), head), feed: answer_once_the_front_page_is_written})
    Archive(tmp_path).crawl(start_urls=site.url, plugins=[Saves()], sitemaps=False)
    assert (saved.count("index.html"), feed in site.asked) == (1, True)
