import gzip

import pytest

from archiver import limits
from archiver.documents import Sitemap, read_sitemap
from tests.documents.samples import SITE, URL

URLSET = f"""<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><lastmod>1970-01-02</lastmod><loc> {SITE}/?a=1&amp;b=2&c=3 </loc>
<image:image><image:loc>{SITE}/i.png</image:loc></image:image></url>
<!-- <url><loc>{SITE}/hidden</loc></url> -->
<url><loc><![CDATA[{SITE}/é]]></loc><lastmod>soon</lastmod></url></urlset>"""


@pytest.mark.parametrize(
    "body",
    [
        URLSET.encode(),
        URLSET.encode("utf-16"),
        URLSET.replace("\n", "\r\n").encode("utf-8-sig"),
        b"<b>Warning</b>: on line 3\n" + URLSET.encode(),
        gzip.compress(URLSET.encode()),
    ],
    ids=["plain", "utf-16", "windows", "after a warning", "gzip"],
)
def test_pages_come_with_their_dates(body: bytes) -> None:
    assert read_sitemap(body, URL) == Sitemap(((f"{SITE}/?a=1&b=2&c=3", 86400), (f"{SITE}/%C3%A9", None)))


def test_an_index_names_sitemaps() -> None:
    index = b"<s:sitemapindex><s:sitemap><s:loc>/a.xml</s:loc></s:sitemap></s:sitemapindex>"
    assert read_sitemap(index, URL) == Sitemap(sitemaps=(f"{SITE}/a.xml",))


@pytest.mark.parametrize(
    "text",
    [f"\ufeff{SITE}/a\r\n\r\nwords", f"<rss><link>{SITE}/a</link>", '<feed><link href="/a"/></feed>'],
)
def test_lists_and_feeds_serve_as_sitemaps(text: str) -> None:
    assert read_sitemap(text.encode(), URL).pages == ((f"{SITE}/a", None),)


def test_entities_are_never_expanded() -> None:
    body = b'<!DOCTYPE urlset [<!ENTITY e "x">]><urlset><url><loc>/&e;</loc></url><url><loc>/a</loc></url>'
    sitemap = read_sitemap(body, URL)
    assert sitemap.pages == ((f"{SITE}/a", None),)
    assert "entities" in (sitemap.unparsed or "")


def test_a_sitemap_that_cannot_be_read_says_why(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(limits, "SITEMAP_BYTES", 1000)
    bodies = [gzip.compress(b" " * 2000), gzip.compress(URLSET.encode())[:50], b"<html>Not found"]
    reasons = [read_sitemap(body, URL).unparsed for body in bodies]
    assert reasons == ["larger than 64 MiB", "damaged gzip data", "not a sitemap"]
