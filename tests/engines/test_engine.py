"""An engine that is only a table does all that the interface promises, alone and beside WordPress."""

import re
from typing import ClassVar

import pytest

from archiver import Archive, engines
from archiver.engines.engine import Engine
from tests.lab.site import Reply, leaf, link, page

SHOP = '<meta name=generator content="Corner Shop 2">'
WORDPRESS = '<meta name=generator content="WordPress 6.5">'
SITEMAP = b"<urlset><url><loc>http://HOST/unlinked/</loc></url></urlset>"


class CornerShop(Engine):
    name = "corner-shop"
    title = "Corner Shop"
    hints = ("Corner Shop",)
    evidence = re.compile(r'content="Corner Shop')
    endpoints: ClassVar = {"basket": re.compile(r"/basket/")}
    alias_keys = ("came_from",)
    sitemaps = ("goods.xml",)


@pytest.fixture
def crawl(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(engines, "ENGINES", (*engines.ENGINES, CornerShop()))

    def run(head, **options):
        links = link("/basket/", "basket") + link("/wp-login.php", "in") + link("/tea/?came_from=home", "tea")
        routes = {"/": page(links, head), "/goods.xml": Reply(SITEMAP, "application/xml"), "*": leaf("any")}
        site = serve(routes)
        archive = Archive(tmp_path)
        archive.crawl(start_urls=[site.url], **options)
        return archive, (tmp_path / "index.html").read_text()

    return run


def test_a_table_makes_links_inert_folds_aliases_and_reads_sitemaps(crawl):
    archive, front = crawl(SHOP)
    assert "basket/" not in front
    assert 'href="tea/index.html"' in front
    assert archive.why("/unlinked/").state == "saved"
    assert archive.why("/wp-login.php").state == "saved"


def test_an_endpoint_is_skipped_unless_an_include_names_it(crawl):
    archive, _ = crawl(SHOP + '<link rel=next href="/basket/">')
    skipped = archive.why("/basket/")
    assert (skipped.state, skipped.rule) == ("skipped", "engine")
    assert "Corner Shop's basket" in skipped.reason
    archive.crawl(reuse_target_folder=True, include="/basket/*")
    assert archive.why("/basket/").state == archive.why("/tea/").state == "saved"


def test_two_engines_serve_one_site(crawl):
    _, front = crawl(SHOP + WORDPRESS)
    assert "basket/" not in front
    assert "wp-login" not in front


def test_an_engine_leaves_other_sites_alone(crawl):
    archive, front = crawl("")
    assert archive.why("/basket/").state == "saved"
    assert "came_from=home" in front
    assert archive.why("/unlinked/").state == "unknown"
