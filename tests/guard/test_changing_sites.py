"""Updates of sites that change in ways that could cost a good copy."""

import sqlite3
from contextlib import closing

import pytest

from archiver import Archive, Ending
from tests.lab.copies import clicked, crawl, href_of, mirror, resume, update
from tests.lab.site import NOT_FOUND, Reply, css, leaf, link, menu, moved, page, png

PAGES = {f"/p{n:02}/": f"p{n:02}" for n in range(27)}
LOG_IN = page("Please log in")


@pytest.fixture
def site(serve, tmp_path):
    site = serve(menu(PAGES))
    crawl(site, tmp_path)
    return site


WALLS = {
    "redirect": lambda url: moved("/login", 302),
    "redirect that quotes": lambda url: moved(f"/login?next={url}", 302),
    "page": lambda url: LOG_IN,
    "page that quotes": lambda url: page(f"Please log in to see {url}", "<title>Log in</title>"),
    "refusal": lambda url: Reply(status=403),
    "empty page": lambda url: Reply(b""),
}


@pytest.mark.parametrize("wall", WALLS)
def test_a_wall_behind_a_public_front_page_replaces_nothing(site, tmp_path, wall):
    before = mirror(tmp_path)
    site.routes |= {url: WALLS[wall](url) for url in PAGES} | {"*": LOG_IN, "/sitemap.xml": NOT_FOUND}
    assert update(tmp_path, prune=True).exit_code == 3
    assert mirror(tmp_path) == before


def test_pages_that_always_differed_only_by_their_address_may_change(serve, tmp_path):
    site = serve(menu(PAGES) | {url: page(f"First text of {url}") for url in PAGES})
    crawl(site, tmp_path)
    site.routes |= {url: page(f"Second text of {url}") for url in PAGES}
    assert update(tmp_path).changed == len(PAGES)


def test_limited_updates_remember_the_look_alikes_of_their_run(site, tmp_path):
    site.routes |= dict.fromkeys(PAGES, LOG_IN)
    for _ in range(3):
        update(tmp_path, max_files=2)
    assert not any(b"Please" in data for data in mirror(tmp_path).values())


def test_a_parking_page_on_the_front_page_alone_is_noticed(site, tmp_path):
    before = mirror(tmp_path)
    site.routes = {"/": page("This domain is for sale")}
    assert "parked" in update(tmp_path, prune=True).reason
    assert mirror(tmp_path) == before


def test_pruning_most_pages_needs_a_word_from_the_user(site, tmp_path):
    site.routes["/"] = page("Error establishing a database connection")
    summary = update(tmp_path, prune=True)
    assert (summary.ending, summary.pruned, len(mirror(tmp_path))) == (Ending.STOPPED, 0, 28)
    assert resume(tmp_path, prune=True, accept_changes=True).pruned == 27


@pytest.mark.parametrize("answer", [Reply(status=503), NOT_FOUND])
def test_a_lost_sitemap_prunes_no_orphan(serve, tmp_path, answer):
    listing = Reply(b"<urlset><url><loc>http://HOST/orphan</loc></url></urlset>", "application/xml")
    site = serve({"/": leaf("front"), "/orphan": leaf("orphan"), "/sitemap.xml": listing})
    crawl(site, tmp_path)
    site.routes["/sitemap.xml"] = answer
    update(tmp_path, prune=True)
    assert "orphan/index.html" in mirror(tmp_path)


@pytest.mark.parametrize("status", [403, 404])
def test_a_redirect_that_dies_still_leads_to_what_is_kept(serve, tmp_path, status):
    routes = {
        "/": page(link("/old", "new") + "<img src=/media/7>"),
        "/old": moved("/new"),
        "/new": leaf("new"),
    }
    site = serve(routes | {"/media/7": moved("/a.png", 302), "/a.png": png()})
    crawl(site, tmp_path)
    before = mirror(tmp_path)
    site.routes |= dict.fromkeys(("/old", "/media/7", "/a.png"), Reply(status=status))
    update(tmp_path, prune=True)
    assert mirror(tmp_path) == before


def test_a_gone_page_behind_a_redirect_is_pruned(serve, tmp_path):
    site = serve({"/": page(link("/old", "new")), "/old": moved("/new"), "/new": leaf("new")})
    crawl(site, tmp_path)
    del site.routes["/new"]
    update(tmp_path, prune=True)
    assert mirror(tmp_path).keys() == {"index.html"}


def test_a_passing_redirect_to_another_text_is_no_move(site, tmp_path):
    site.routes |= {"/p00/": moved("/maintenance", 302), "/maintenance": leaf("later")}
    assert update(tmp_path).gone == 1
    assert "ok-p00" in clicked(tmp_path, "index.html", "p00")


def test_a_passing_redirect_does_not_widen_the_start_folder(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("part")
    crawl(site, folder, start_urls=site.url + "p00/")
    site.routes["/p00/"] = moved("/", 302)
    assert update(folder).status.saved == 1


@pytest.mark.parametrize(("status", "exit_code"), [(403, 3), (404, 0)])
def test_an_edited_file_whose_original_cannot_be_had_stays_in_place(serve, tmp_path, status, exit_code):
    site = serve({"/": page("<img src=a.png>"), "/a.png": png()})
    crawl(site, tmp_path)
    (tmp_path / "a.png").write_bytes(b"optimised")
    before = mirror(tmp_path)
    site.routes["/a.png"] = Reply(status=status)
    assert [update(tmp_path).exit_code, resume(tmp_path).exit_code] == [exit_code] * 2
    assert mirror(tmp_path) == before


def test_a_url_that_changes_its_type_gets_a_name_that_fits(serve, tmp_path):
    site = serve(
        {"/": page(link("/report", "report"), "<link rel=stylesheet href=s.css>"), "*": leaf("soon")}
    )
    crawl(site, tmp_path)
    site.routes |= {"/report": Reply(b"%PDF-1.4", "application/pdf"), "/s.css": css("a{}")}
    update(tmp_path)
    assert mirror(tmp_path).keys() == {"index.html", "report.pdf", "s.css"}
    assert href_of(tmp_path, "index.html", "report") == "report.pdf"
    site.routes["/report"] = leaf("again")
    update(tmp_path, accept_changes=True)
    assert mirror(tmp_path).keys() == {"index.html", "report/index.html", "s.css"}
    assert "ok-again" in clicked(tmp_path, "index.html", "report")


@pytest.mark.parametrize(
    ("target", "first", "second"),
    [("/book-{}/", "9780141036144", "9780199535569"), ("/talks?session={}", "spring2025", "autumn2026")],
)
def test_a_changed_link_is_no_noise(serve, tmp_path, target, first, second):
    site = serve({"/": page(link(target.format(first), "it")), "*": png()})
    crawl(site, tmp_path)
    site.routes["/"] = page(link(target.format(second), "it"))
    assert update(tmp_path).added == 1


def test_a_file_that_outgrows_the_size_limit_is_named_and_fetched_later(serve, tmp_path):
    site = serve(menu({"/f.zip": "zip"}) | {"/f.zip": Reply(b"PK", "application/zip")})
    crawl(site, tmp_path, max_file_size="1kb")
    site.routes["/f.zip"] = Reply(b"PK" * 5000, "application/zip")
    assert update(tmp_path).skipped_by_rule == {"max-file-size": 1}
    assert Archive(tmp_path).why("/f.zip").path == "f.zip"
    resume(tmp_path, max_file_size="none")
    assert len(mirror(tmp_path)["f.zip"]) == 10_000


def test_an_update_long_after_a_limited_one_checks_everything(site, tmp_path):
    site.routes |= {url: leaf(f"{name}-second") for url, name in PAGES.items()}
    update(tmp_path, max_files=3)
    with closing(sqlite3.connect(tmp_path / ".archiver/state.db")) as db:
        db.executescript(
            "UPDATE runs SET started_at = started_at - 1e6; UPDATE urls SET checked_at = checked_at - 1e6"
        )
    site.routes["/p00/"] = leaf("third")
    update(tmp_path)
    assert "ok-third" in clicked(tmp_path, "index.html", "p00")
