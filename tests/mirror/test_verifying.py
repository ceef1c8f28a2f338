import json
import os
import sqlite3
from contextlib import closing

import pytest

from archiver import cli
from archiver.archive import Archive
from archiver.mirror import verifying
from archiver.mirror.verifying import verify_archive
from tests.lab.site import Reply, css, js, leaf, link, moved, page, png

ROUTES = {
    "/": page(
        link("/a/", "a") + link("/old", "old") + link("/caf%C3%A9", "café") + '<img src="/logo.png">',
        '<link rel="stylesheet" href="/s.css?v=1">',
    ),
    "/a/": page(link("/", "home") + '<img src="../logo.png">'),
    "/caf%C3%A9": leaf("café"),
    "/old": moved("/a/"),
    "/s.css?v=1": css("body { background: url(logo.png) }"),
    "/logo.png": png("logo"),
}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "copy"


@pytest.fixture
def crawl(serve, folder):
    def crawl(routes=ROUTES, **options):
        site = serve(dict(routes))
        Archive(folder).crawl(start_urls=[site.url], **options)
        return site

    return crawl


def execute(folder, sql):
    with closing(sqlite3.connect(folder / ".archiver/state.db")) as db, db:
        db.execute(sql)


def command(folder, *words):
    return cli.run(["verify", "--target-folder", str(folder), *words])


def test_a_whole_copy_passes_without_a_request(crawl, folder, capsys):
    site = crawl()
    site.asked.clear()
    assert command(folder) == 0
    assert (
        "Checked 6 files and 8 local references.\nEvery link that was found has been fetched"
        in capsys.readouterr().out
    )
    assert not site.asked


def test_a_missing_file_is_one_fault_however_many_pages_use_it(crawl, folder, capsys):
    crawl()
    (folder / "logo.png").unlink()
    assert command(folder, "--json") == 3
    found = json.loads(capsys.readouterr().out)
    assert found["faults"] == ["logo.png is missing, and only the site can give it again"]
    assert found["ok"] is False


def test_a_flipped_byte_is_found_though_size_and_time_are_the_same(crawl, folder):
    crawl()
    path = folder / "s.css"
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"body", b"bodY"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert verify_archive(folder).faults == ("s.css was edited or damaged",)


def test_references_are_read_from_the_files_on_disk(crawl, folder):
    class Breaks:
        def postprocess_html(self, html, path):
            return (
                html + '<a href="nowhere.html">x</a><img src="/rooted.png">'
                if path == "a/index.html"
                else html
            )

    crawl(plugins=[Breaks()])
    assert verify_archive(folder).faults == (
        "a/index.html refers to a/nowhere.html, which is not there",
        "a/index.html refers to /rooted.png, which is outside the mirror",
    )


def test_a_link_in_place_of_a_file_is_a_fault(crawl, folder, tmp_path):
    crawl()
    (folder / "logo.png").rename(tmp_path / "logo.png")
    (folder / "logo.png").symlink_to(tmp_path / "logo.png")
    assert verify_archive(folder).faults == ("logo.png is a folder or a link, not the file that was written",)


def test_dead_links_are_listed_with_their_pages_and_are_no_damage(crawl, folder, capsys):
    routes = {"/": page(link("/a", "a") + link("/lost", "x")), "/a": page(link("/hop", "x"))}
    site = crawl(routes | {"/hop": moved("/lost")})
    found = verify_archive(folder)
    assert [(dead.url, dead.pages) for dead in found.dead_links] == [
        (f"{site.url}lost", (site.url, f"{site.url}a"))
    ]
    assert not found.live_links
    assert command(folder) == 0
    assert f"  {site.url}lost  HTTP 404\n    on {site.url}\n" in capsys.readouterr().out


def test_a_page_that_the_site_has_lost_is_marked_as_kept(crawl, folder):
    site = crawl()
    del site.routes["/caf%C3%A9"]
    Archive(folder).update()
    found = verify_archive(folder)
    assert ([dead.is_kept for dead in found.dead_links], found.exit_code) == ([True], 0)


def test_what_still_points_at_the_live_site_is_listed_with_the_reason(crawl, folder):
    site = crawl(exclude=["*/logo.png"])
    found = verify_archive(folder)
    (live,) = found.live_links
    assert (live.url, sorted(live.files)) == (f"{site.url}logo.png", ["a/index.html", "index.html", "s.css"])
    assert "--exclude" in live.reason
    assert found.exit_code == 0


def test_what_scripts_and_feeds_keep_as_written_is_no_damage(crawl, folder):
    feed = Reply(b"<rss><channel><link>/a/</link></channel></rss>", "application/rss+xml")
    front = page(link("/feed", "feed") + '<script src="/m.js"></script><script>x = "/no/such.png"</script>')
    crawl({"/": front, "/feed": feed, "/m.js": js('new URL("./absent.wasm", import.meta.url)')})
    assert verify_archive(folder).faults == ()


def test_an_unfinished_crawl_is_not_damage_and_not_success(crawl, folder, capsys):
    crawl(max_files=1)
    assert verify_archive(folder).faults == ()
    assert command(folder) == 3
    assert "The crawl is not finished (URLs pending: " in capsys.readouterr().out


def test_a_link_to_a_file_that_is_still_to_come_is_awaited(crawl, folder):
    class LinksAhead:
        def postprocess_html(self, html):
            return html + link("a/index.html", "a")

    crawl(max_files=1, plugins=[LinksAhead()])
    found = verify_archive(folder)
    assert (found.faults, found.awaited_references, found.exit_code) == ((), 1, 3)


@pytest.mark.parametrize(
    ("sql", "fault"),
    [
        ("UPDATE bodies SET packed = x'00' WHERE id = 1", "from run 1 is damaged"),
        ("DELETE FROM bodies WHERE id = 1", "from run 1 is missing"),
        ("DELETE FROM captures WHERE id = 1", "URLs whose capture is missing: 1"),
    ],
)
def test_damage_inside_the_database_is_found(crawl, folder, sql, fault):
    crawl()
    execute(folder, sql)
    (found,) = verify_archive(folder).faults
    assert found.endswith(fault)


def test_an_earlier_version_that_has_rotted_is_found(crawl, folder):
    site = crawl()
    site.routes["/logo.png"] = png("newer")
    Archive(folder).update()
    assert verify_archive(folder).faults == ()
    (old,) = (folder / ".archiver/files").iterdir()
    old.write_bytes(old.read_bytes()[::-1])
    assert verify_archive(folder).faults == (
        f"The stored original of {site.url}logo.png from run 1 is damaged",
    )


def test_the_list_of_faults_is_bounded_and_their_count_exact(crawl, folder, monkeypatch):
    crawl()
    monkeypatch.setattr(verifying, "LISTED", 1)
    for name in ("index.html", "s.css", "logo.png"):
        (folder / name).unlink()
    found = verify_archive(folder)
    assert (len(found.faults), found.fault_count) == (1, 3)


def test_a_crawl_can_verify_what_it_wrote(serve, folder):
    class Breaks:
        def postprocess_html(self, html):
            return html + '<img src="absent.png">'

    site = serve({"/": leaf("front")})
    summary = Archive(folder).crawl(start_urls=[site.url], verify_downloaded=True, plugins=[Breaks()])
    assert summary.faults == ("index.html refers to absent.png, which is not there",)
    assert summary.exit_code == 3
