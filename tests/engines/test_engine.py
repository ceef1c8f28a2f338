"""An engine that is only a table does all that the interface promises, alone and beside WordPress."""

import json
import re
from typing import ClassVar

import pytest

from archiver import Archive, cli, engines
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


def test_no_engines_turns_them_all_off(crawl):
    archive, front = crawl(SHOP + WORDPRESS, engines=False)
    assert archive.why("/basket/").state == archive.why("/wp-login.php").state == "saved"
    assert 'href="basket/index.html"' in front


def test_an_included_endpoint_gets_its_link_back(crawl, tmp_path):
    archive, _ = crawl(SHOP)
    archive.crawl(reuse_target_folder=True, include="/basket/*")
    assert 'href="basket/index.html"' in (tmp_path / "index.html").read_text()


def test_on_other_sites_an_endpoints_pattern_narrows_the_crawl_as_any_other(crawl):
    archive, _ = crawl("", include="/basket/*")
    assert (archive.why("/basket/").state, archive.why("/wp-login.php").rule) == ("saved", "include")


def test_links_are_inert_in_an_exported_site_too(crawl, tmp_path, tmp_path_factory):
    crawl(SHOP)
    output = tmp_path_factory.mktemp("export") / "public"
    where = ["--target-folder", str(tmp_path), "--output", str(output), "--base-url", "https://b.org/"]
    assert cli.run(["export", "site", *where]) == 0
    assert "<a>to-basket" in (output / "index.html").read_text()


def test_the_summary_says_what_was_recognised(serve, tmp_path, capsys):
    site = serve({"/": page("A wiki", '<meta name=generator content="DokuWiki">')})
    assert cli.run([site.url, "--target-folder", str(tmp_path)]) == 0
    assert "Recognised DokuWiki." in capsys.readouterr().out
    assert cli.run(["--reuse-target-folder", "--target-folder", str(tmp_path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["engines"] == ["DokuWiki"]
