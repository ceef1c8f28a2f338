import asyncio
import random

import pytest

from archiver.crawl import backends
from archiver.errors import UsageError
from archiver.plugins.hooks import NO_HOOKS
from archiver.plugins.loader import load
from archiver.settings import Settings
from tests.lab.copies import asked, crawl, mirror
from tests.lab.site import Reply, css, leaf, link, menu, moved, page, png

LARGE = random.Random(0).randbytes(3_500_000)


def test_workers_make_the_mirror_that_a_local_run_makes(serve, tmp_path):
    links = "".join(link(f"/{name}", name) for name in ("old", "dead", "large.bin", "flaky", "private"))
    site = serve(
        {
            "/": page(links + '<img src="/a.png">', '<link rel="stylesheet" href="/s.css">'),
            "/robots.txt": Reply(b"User-agent: *\nDisallow: /private", "text/plain"),
            "/old": moved("/new"),
            "/new": leaf("new"),
            "/large.bin": Reply(LARGE, "application/octet-stream"),
            "/flaky": lambda request: leaf("flaky") if request.earlier else Reply(status=503),
            "/s.css": css("body { background: url(/b.png) }"),
            "/a.png": png("a"),
            "/b.png": png("b"),
        }
    )
    crawl(site, tmp_path / "here", retries=1)
    requests = asked(site)
    crawl(site, tmp_path / "there", retries=1, cluster="local:2")
    assert site.asked["/robots.txt"] == 1
    assert asked(site) == requests
    assert mirror(tmp_path / "there") == mirror(tmp_path / "here")
    assert mirror(tmp_path / "there")["large.bin"] == site.fill(LARGE)
    assert not list((tmp_path / "there/.archiver/spool").rglob("tmp/*"))


def test_a_renewal_that_one_worker_gets_is_sent_by_all(serve, tmp_path):
    rooms = menu({f"/room-{number}": f"room-{number}" for number in range(8)})
    door = Reply(rooms.pop("/").body, headers={"Set-Cookie": "pass=1"})
    site = serve({"/": page(link("/door", "door")), "/door": door, **rooms})
    crawl(site, tmp_path, cluster="local:2", cookie=["pass=0", "given=2"], header=["X-Token: t"])
    sent = {(r.headers["Cookie"], r.headers["X-Token"]) for r in site.requests if r.target in rooms}
    assert sent == {("pass=1; given=2", "t")}


@pytest.mark.parametrize("text", ["local", "local:0", "local:many", "scheduler", "http://a:1", "a:99999"])
def test_a_wrong_cluster_is_refused_with_an_example(text):
    with pytest.raises(UsageError, match="Example: --cluster"):
        asyncio.run(backends.check(Settings().with_options({"cluster": text}), NO_HOOKS))


def test_a_plugin_that_takes_part_in_visits_is_refused():
    class Editor:
        def preprocess_html(self, html):
            return html

    with pytest.raises(UsageError, match="defines preprocess_html"):
        asyncio.run(backends.check(Settings().with_options({"cluster": "local:1"}), load([], [Editor()])))
