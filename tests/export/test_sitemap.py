"""The new sitemap, and the addresses of the old ones."""

import re

import pytest

from archiver import Archive
from archiver.export.site.page_head import read_head
from tests.lab.moving_site import archived
from tests.lab.site import Reply, leaf, moved, page

BASE = "https://new.example/"
DATES = {
    "/dated": "2020-03-04T05:06:07+02:00",
    "/day/": "2019-01-02",
    "/hidden/": "",
    "/copy/": "",
    "/post/": "",
}


def listing(root, item, entries):
    rows = "".join(
        f"<{item}><loc>http://HOST{url}</loc><lastmod>{date}</lastmod></{item}>" for url, date in entries
    )
    return Reply(f"<{root}>{rows}</{root}>".encode(), "application/xml")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "copy"
    routes = {
        "/": page('<a href="/?page=2">on</a>', '<link rel="canonical" href="http://HOST/index.html">'),
        "/?page=2": leaf("second"),
        "/robots.txt": Reply(b"Sitemap: http://HOST/index.xml", "text/plain"),
        "/index.xml": listing("sitemapindex", "sitemap", [("/maps/posts.xml", "")]),
        "/maps/posts.xml": listing("urlset", "url", DATES.items()),
        "/dated": moved("/dated/"),
        "/dated/": leaf("dated"),
        "/day/": leaf("day"),
        "/post/": page("post", '<meta property="article:modified_time" content="2021-05-06T07:08:09+00:00">'),
        "/hidden/": page("hidden", '<meta name="robots" content="follow, noindex">'),
        "/copy/": page("copy", '<link rel="canonical" href="/post/">'),
    }
    archived(folder, routes)
    return folder


def test_it_lists_what_may_be_indexed_at_its_address_and_with_its_date(folder, tmp_path):
    Archive(folder).export_site(tmp_path, base_url=BASE, host="nginx")
    entries = re.findall(
        f"<loc>{BASE}([^<]*)</loc>(?:<lastmod>([^<]*))?", (tmp_path / "sitemap.xml").read_text()
    )
    assert dict(entries) == {
        "": "",
        "?page=2": "",
        "dated/": "2020-03-04T03:06:07+00:00",
        "day/": "2019-01-02",
        "post/": "2021-05-06T07:08:09+00:00",
    }
    assert '"/maps/posts.xml" {\n    return 301 "/sitemap.xml";' in (tmp_path / ".nginx.conf").read_text()


def test_without_rules_an_old_sitemap_names_the_new_one(folder, tmp_path):
    Archive(folder).export_site(tmp_path, base_url=BASE, host="github")
    for name in ("index.xml", "maps/posts.xml"):
        assert f"<sitemap><loc>{BASE}sitemap.xml</loc></sitemap>" in (tmp_path / name).read_text()


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("noindex", True),
        ("max-snippet: 5, NONE", True),
        ("max-image-preview:none", False),
        ("a-bot: noindex", False),
    ],
)
def test_a_header_can_keep_a_page_out(value, expected):
    assert read_head(b"", (("X-Robots-Tag", value),)).is_noindex is expected
