"""Uploads that no page links to, from an imitation of WordPress's media API."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from archiver import Archive
from archiver.engines.wordpress.uploads import read_page
from archiver.model.outlook import LossKind
from tests.lab.site import NOT_FOUND, Reply, page, png

FRONT = page("A blog", '<meta name=generator content="WordPress 7.1">')
SITEMAP = Reply(b"<urlset><url><loc>http://HOST/</loc></url></urlset>", "application/xml")
CLOSED = Reply(b'{"code":"rest_login_required"}', "application/json", 401)


def listing(*items, total=None):
    headers = {"X-WP-TotalPages": str(total)} if total else {}
    return Reply(json.dumps(items).encode(), "application/json", headers=headers)


def upload(name, **details):
    return {"source_url": f"http://HOST/up/{name}", "media_details": details}


def blog(pages, *, mark="rest_route=", **more):
    """`pages` has the API's replies by number. It answers only at the address that has `mark` in it."""

    def answer(request):
        if "/wp/v2/media" in request.target and mark in request.target:
            return pages[int(parse_qs(urlsplit(request.target).query)["page"][0])]
        if request.target.startswith("/?rest_route="):
            return FRONT  # as from a page cache that ignores queries
        return png() if request.target.startswith("/up/") else NOT_FOUND

    return {"/": FRONT, "/sitemap.xml": SITEMAP, "*": answer, **more}


def saved(folder):
    return sorted(file.name for file in folder.glob("up/*"))


def reasons(summary):
    return [
        reason for loss in summary.outlook.losses if loss.kind is LossKind.UPLOADS for reason in loss.examples
    ]


def test_every_page_is_read_again_by_an_update_and_a_closed_api_costs_no_file(serve, tmp_path):
    pages = {
        1: listing(upload("a-scaled.png", original_image="a.png"), total=3),
        2: listing(total=3),  # all of its uploads belong to drafts
        3: listing(upload("θ.png"), total=3),
    }
    site, archive = serve(blog(pages)), Archive(tmp_path)
    assert reasons(archive.crawl(start_urls=[site.url])) == []
    assert saved(tmp_path) == ["a-scaled.png", "a.png", "θ.png"]
    assert sum("media" in target for target in site.asked) == 3

    pages[3] = listing(upload("new.png"), total=3)
    archive.crawl(update=True, prune=True)
    assert saved(tmp_path) == ["a-scaled.png", "a.png", "new.png"]

    pages[1] = CLOSED
    summary = archive.crawl(update=True, prune=True)
    assert (reasons(summary), summary.exit_code) == (["WordPress's list of them answers 401"], 0)
    assert saved(tmp_path) == ["a-scaled.png", "a.png", "new.png"]


def test_the_second_address_is_tried_and_a_list_without_a_total_is_read_to_its_end(serve, tmp_path):
    site = serve(blog({1: listing(upload("a.png")), 2: Reply(status=400)}, mark="/wp-json/"))
    summary = Archive(tmp_path).crawl(start_urls=[site.url])
    assert (saved(tmp_path), reasons(summary), summary.exit_code) == (["a.png"], [], 0)


def test_a_page_that_is_missing_leaves_the_archive_incomplete_until_it_is_read(serve, tmp_path):
    pages = {1: listing(upload("a.png"), total=2), 2: CLOSED}
    site, archive = serve(blog(pages)), Archive(tmp_path)
    summary = archive.crawl(start_urls=[site.url])
    assert (summary.exit_code, reasons(summary)) == (3, ["Page 2 of WordPress's list of uploads answers 401"])
    pages[2] = listing(upload("b.png"), total=2)
    summary = archive.crawl(reuse_target_folder=True)
    assert (summary.exit_code, reasons(summary), saved(tmp_path)) == (0, [], ["a.png", "b.png"])


def test_a_list_that_repeats_itself_is_given_up(serve, tmp_path):
    site = serve(blog(dict.fromkeys((1, 2), listing(upload("a.png"), total=900))))
    assert "repeats" in reasons(Archive(tmp_path).crawl(start_urls=[site.url]))[0]


@pytest.mark.parametrize(("options", "has_reason"), [({}, True), ({"wordpress": False}, False)])
def test_robots_txt_and_no_wordpress_keep_the_list_unasked(serve, tmp_path, options, has_reason):
    rules = b"User-agent: *\nDisallow: /wp-json/\nDisallow: /?rest_route=" * has_reason
    site = serve(blog({}) | {"/robots.txt": Reply(rules, "text/plain")})
    summary = Archive(tmp_path).crawl(start_urls=[site.url], **options)
    assert not any("media" in target for target in site.asked)
    assert ["--no-robots" in reason for reason in reasons(summary)] == [True] * has_reason


@pytest.mark.parametrize("body", [b"<html>", b"{}", b"[1]", b"\xff", b"[" * 100_000], ids=range(5))
def test_other_answers_are_no_list(body):
    assert read_page(body, (), "http://a.org/", 1) is None


def test_odd_items_are_passed_over():
    items = [{}, {"source_url": False}, {"source_url": "/a.pdf", "media_details": []}]
    assert read_page(json.dumps(items).encode(), (), "http://a.org/", 1).files == ("http://a.org/a.pdf",)
