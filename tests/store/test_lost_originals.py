"""A damaged original is never passed on, and the next crawl fetches it again."""

import httpx
import pytest

from archiver import Archive, MissingFilesError, StateError
from archiver.crawl import preflight
from archiver.serve.server import serve as serving
from tests.lab.copies import asked, crawl, mirror, resume, update
from tests.lab.damaged_archives import alter_original, assert_whole, blog, everything, flip_bit, post, sql
from tests.lab.site import Reply, leaf, page

READERS = {
    "site": lambda archive, output: archive.export_site(output),
    "warc": lambda archive, output: archive.export_warc(output.with_suffix(".warc")),
    "jsonl": lambda archive, output: archive.export_jsonl(output),
    "search": lambda archive, _: archive.search("river"),
    "pages": lambda archive, _: list(archive.pages()),
    "rebuild": lambda archive, _: archive.rebuild(),
    "copy": lambda archive, output: archive.rebuild(output=output),
}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "archive"


@pytest.fixture
def site(serve, folder):
    site = serve(blog() | {"/robots.txt": Reply(b"User-agent: *\nDisallow: /private/\n", "text/plain")})
    crawl(site, folder)
    site.asked.clear()
    return site


@pytest.mark.parametrize("reader", READERS)
def test_a_damaged_document_is_named_and_not_passed_on(site, folder, tmp_path, reader):
    alter_original(folder, b"Post 1")
    with pytest.raises((StateError, MissingFilesError), match="/p1/"):
        READERS[reader](Archive(folder), tmp_path / "output")
    assert [path.name for path in tmp_path.iterdir()] == ["archive"]


@pytest.mark.parametrize("reader", ["site", "warc", "copy"])
def test_a_damaged_file_is_named_and_not_passed_on(site, folder, tmp_path, reader):
    flip_bit(folder / "p.png")
    with pytest.raises(MissingFilesError, match=r"p\.png"):
        READERS[reader](Archive(folder), tmp_path / "output")


def test_the_server_passes_no_damage_on(site, folder):
    alter_original(folder, b"Post 1")
    with serving(folder, port=0) as served:
        assert httpx.get(f"{served.url}p.png").status_code == 200
        flip_bit(folder / "p.png")
        assert httpx.get(f"{served.url}p.png").status_code == 500
        assert "Post 1" in httpx.get(f"{served.url}p1/").text


@pytest.mark.parametrize("run", [update, resume])
@pytest.mark.parametrize("word", [b"Post 1", b"Field notes", b"ok-lower", b"color:red"])
def test_the_next_crawl_mends_an_original_and_counts_no_change(site, folder, run, word):
    before, versions = mirror(folder), sql(folder, "SELECT id, status, digest FROM captures")
    alter_original(folder, word)
    summary = run(folder)
    assert (summary.exit_code, summary.changed, summary.files_written) == (0, 0, 0)
    assert_whole(folder, before)
    assert sql(folder, "SELECT id, status, digest FROM captures") == versions
    assert everything(folder / ".archiver/files") == {}


@pytest.mark.parametrize("name", ["p.png", "p1/index.html"])
def test_an_update_mends_a_file_that_kept_its_size_and_time(site, folder, name):
    before = mirror(folder)
    flip_bit(folder / name)
    assert update(folder).exit_code == 0
    assert_whole(folder, before)


def test_a_damaged_probe_is_not_exported_and_is_fetched_again(site, folder, tmp_path):
    ((packed,),) = sql(folder, "SELECT packed FROM probes WHERE name = 'robots.txt'")
    sql(
        folder,
        "UPDATE probes SET packed = ? WHERE name = 'robots.txt'",
        packed.replace(b"private", b"privatE"),
    )
    with pytest.raises(StateError, match="--update"):
        Archive(folder).export_site(tmp_path / "site")
    assert "robots.txt" in Archive(folder).verify().faults[0]
    resume(folder)
    Archive(folder).export_site(tmp_path / "site")
    assert "/private/" in (tmp_path / "site/robots.txt").read_text()


def test_a_page_that_the_site_has_lost_too_stays_and_is_exported(site, folder, tmp_path):
    before = mirror(folder)
    alter_original(folder, b"Post 1")
    del site.routes["/p1/"]
    assert update(folder).exit_code == 0
    assert_whole(folder, before)
    Archive(folder).export_site(tmp_path / "site")
    assert "Post 1" in (tmp_path / "site/p1/index.html").read_text()


def test_the_file_of_a_lost_original_becomes_the_version_before_a_change(site, folder, tmp_path):
    before = mirror(folder)
    alter_original(folder, b"Post 1")
    site.routes["/p1/"] = post(1, "NEW")
    assert update(folder).changed == 1
    assert Archive(folder).verify().faults == ()
    assert mirror(Archive(folder).rebuild(as_of=1, output=tmp_path / "then").folder) == before


def test_a_resume_of_a_large_archive_checks_only_what_it_writes(site, folder, monkeypatch):
    monkeypatch.setattr(preflight, "CHECKED_BY_A_RESUME", 0)
    before = mirror(folder)
    alter_original(folder, b"Post 1")
    assert (resume(folder).exit_code, asked(site)) == (0, [])
    (folder / "p1/index.html").unlink()
    assert (resume(folder).exit_code, asked(site)) == (0, ["/p1/"])
    assert_whole(folder, before)


def test_a_large_archive_is_read_again_although_an_original_is_damaged(site, folder, monkeypatch):
    monkeypatch.setattr(preflight, "CHECKED_BY_A_RESUME", 0)
    before = mirror(folder)
    alter_original(folder, b"Post 1")
    assert resume(folder, ignore_query_keys=["session"]).exit_code == 3
    assert resume(folder).exit_code == 0
    assert_whole(folder, before)


def test_a_damaged_earlier_version_is_mended_when_the_site_returns_to_it(serve, folder):
    site = serve({"/": page("ok-first of all")})
    crawl(site, folder)
    before = mirror(folder)
    site.routes["/"] = leaf("second of all")
    update(folder)
    alter_original(folder, b"first")
    site.routes["/"] = page("ok-first of all")
    update(folder)
    assert_whole(folder, before)
