"""Exported sites on Cloudflare's own server for Pages, and under Netlify's own matcher of rules."""

import json
import os
from pathlib import Path

import pytest

from archiver import Archive
from tests.lab.deployment import get
from tests.lab.moving_site import archived
from tests.lab.node_tools import CLOUDFLARE_URL, netlify, run_beside_cloudflare
from tests.lab.servers import free_port
from tests.lab.site import Reply, js, link, moved, page

ROOT = Path(__file__).parents[2]
BLOG = '<meta name="generator" content="WordPress 6.1">'
PAGES = (
    *("/about", "/about/team", "/post/", "/a.html", "/view.php", "/docs.html", "/docs/", "/functions/"),
    *("/?paged=2", "/?cat=1", "/?tag=%E5%86%99&cat=1", "/?tag=a+b&paged=2", "/about?lang=de"),
)
SITE = {
    **{url: Reply(f'{BLOG}<body class="postid-{n}">ok-{n}.</body>'.encode()) for n, url in enumerate(PAGES)},
    "/docs": moved("/docs/"),
    "/old/": moved("/docs"),
    "/feed/": Reply(b'<?xml version="1.0"?><rss version="2.0"><channel/></rss>', "application/rss+xml"),
    "/lib/node_modules/a.js": js("a()"),
    "/.hidden/b.js": js("b()"),
}
SITE["/"] = page("".join(link(url, "it") for url in SITE), BLOG)
ASKS = """import json, sys
from archiver import Archive
from tests.lab.deployment import get
folder, url, *kept = sys.argv[1:]
lost = [(address.url, address.seen) for address in Archive(folder).check_deployed(url).lost]
print(json.dumps([lost, [get(url + old).statuses for old in kept], get(url + "feed").media_type]))"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "copy"
    archived(folder, SITE)
    return folder


@pytest.mark.parametrize(
    ("host", "skipped"),
    [("cloudflare", "functions/index.html, lib/node_modules/a.js"), ("netlify", ".hidden/b.js")],
)
def test_files_that_the_upload_would_skip_are_named(folder, tmp_path, host, skipped):
    notices = Archive(folder).export_site(tmp_path, host=host).notices
    assert f"The host's upload skips these files because of their names: {skipped}." in notices


@pytest.mark.outside
def test_every_address_arrives_on_cloudflare(folder, tmp_path, monkeypatch):
    Archive(folder).export_site(tmp_path / "out", base_url=CLOUDFLARE_URL, host="cloudflare")
    monkeypatch.setenv("PYTHONPATH", os.fspath(ROOT))
    kept = ("about", "about/team", "a.html", "view.php", "docs/", "feed/")
    done = run_beside_cloudflare(tmp_path / "out", tmp_path, "-c", ASKS, folder, CLOUDFLARE_URL, *kept)
    assert done.returncode == 0, done.stderr
    lost, statuses, feed_type = json.loads(done.stdout)
    assert lost == []
    assert (statuses, feed_type) == ([[200]] * len(kept), "application/rss+xml")


@pytest.mark.outside
def test_every_address_arrives_on_netlify(folder, tmp_path):
    port = free_port()
    url = f"http://127.0.0.1:{port}/"
    Archive(folder).export_site(tmp_path, base_url=url, host="netlify")
    with netlify(tmp_path, port):
        assert Archive(folder).check_deployed(url).lost == ()
        for old in ("/about", "/view.php", "/?cat=1", "/?tag=%E5%86%99&cat=1", "/about?lang=de"):
            answer = get(url + old[1:])
            assert (answer.statuses, f"ok-{PAGES.index(old)}." in answer.text) == ((200,), True), old
