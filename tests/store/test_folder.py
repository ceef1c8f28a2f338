import shutil

import pytest

from archiver.archive import Archive
from archiver.errors import FolderError, SiteError, StateError, UsageError
from archiver.model.progress import Watcher
from archiver.store.folder import open_for_writing
from tests.lab.copies import asked, clicked, crawl, mirror, resume, times, update
from tests.lab.site import Reply, leaf, link, menu, page, png

ROUTES = {"/": page(link("/a/", "a") + '<img src="/p.png">'), "/a/": leaf("a"), "/p.png": png("p")}


@pytest.fixture
def site(serve, tmp_path):
    site = serve(dict(ROUTES))
    crawl(site, tmp_path)
    site.asked.clear()
    return site


def test_a_folder_with_content_needs_one_of_two_flags(site, tmp_path):
    with pytest.raises(FolderError, match=r"--reuse-target-folder.*--delete-target-folder"):
        crawl(site, tmp_path)


def test_a_finished_archive_asks_for_nothing_wherever_it_is_moved(site, tmp_path, tmp_path_factory):
    moved = shutil.copytree(tmp_path, tmp_path_factory.mktemp("new") / "copy", copy_function=shutil.copy)
    before = times(moved)
    summary = resume(moved)
    assert (summary.exit_code, summary.status.runs, site.asked.total()) == (0, 1, 0)
    assert times(moved) == before
    assert str(tmp_path).encode() not in (moved / ".archiver/state.db").read_bytes()


def test_the_state_guards_itself_against_publishing(site, tmp_path):
    assert (tmp_path / ".archiver/.gitignore").read_text() == "*\n"
    assert "denied" in (tmp_path / ".archiver/.htaccess").read_text()


def test_deleted_and_shortened_files_are_restored(site, tmp_path):
    before = mirror(tmp_path)
    shutil.rmtree(tmp_path / "a")
    (tmp_path / "index.html").write_bytes(b"")
    (tmp_path / "p.png").write_bytes(before["p.png"][:10])
    assert resume(tmp_path).exit_code == 0
    assert mirror(tmp_path) == before
    assert asked(site) == ["/p.png"]


def test_a_lost_file_that_the_site_has_lost_too_is_named(site, tmp_path):
    (tmp_path / "p.png").unlink()
    del site.routes["/p.png"]
    summary = resume(tmp_path)
    assert any("p.png" in notice for notice in summary.notices)
    assert f'src="{site.url}p.png"' in (tmp_path / "index.html").read_text()


def test_an_edited_file_is_kept_and_named(site, tmp_path):
    (tmp_path / "a/index.html").write_text("my edit")
    (notice,) = resume(tmp_path).notices
    (kept,) = (tmp_path / ".archiver/edited").rglob("*.html")
    assert kept.read_text() == "my edit"
    assert str(kept) in notice
    assert "ok-a" in (tmp_path / "a/index.html").read_text()


def test_the_users_files_keep_their_names_in_any_case(serve, tmp_path):
    own = {
        "CNAME": b"a.org",
        ".git/HEAD": b"ref",
        "README.html": b"mine",
        "docs": b"file",
        "img/own.txt": b"x",
    }
    for name, data in own.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    site = serve(menu({"/readme.html": "readme", "/docs/a.html": "docs", "/img/b.html": "img"}))
    crawl(site, tmp_path, reuse_target_folder=True)
    assert own.items() <= mirror(tmp_path).items()
    assert "readme.html" not in mirror(tmp_path)
    assert "img/b.html" in mirror(tmp_path)
    assert all(f"ok-{name}" in clicked(tmp_path, "index.html", name) for name in ("readme", "docs", "img"))
    site.routes = {"/": leaf("new")}
    crawl(site, tmp_path, delete_target_folder=True)
    assert mirror(tmp_path).keys() == {*own, "index.html"}


def test_deleting_asks_first(site, tmp_path):
    class Refusing(Watcher):
        def confirm(self, question):
            return False

    before = mirror(tmp_path)
    with pytest.raises(FolderError, match="Nothing was deleted"):
        crawl(site, tmp_path, delete_target_folder=True, watcher=Refusing())
    assert mirror(tmp_path) == before


def test_a_folder_that_is_no_archive_is_never_deleted(serve, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(FolderError, match="not an archive"):
        crawl(serve(ROUTES), tmp_path, delete_target_folder=True)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_an_archive_is_not_reused_for_another_site(site, serve, tmp_path):
    other = serve(ROUTES)
    with pytest.raises(FolderError, match=f"archive of http://{site.host}"):
        crawl(other, tmp_path, reuse_target_folder=True)
    assert not other.asked
    assert Archive(tmp_path).settings().site.hostnames == (site.host,)


def test_a_second_writer_is_refused_and_a_reader_is_not(site, tmp_path):
    with open_for_writing(tmp_path):
        with pytest.raises(FolderError, match="Another archiver"):
            resume(tmp_path)
        assert Archive(tmp_path).status().written == 3


def test_a_run_that_cannot_start_leaves_no_folder(serve, tmp_path):
    with pytest.raises(SiteError, match="403"):
        crawl(serve({"/": Reply(status=403)}), tmp_path / "new")
    with pytest.raises(UsageError, match="--hostnames"):
        resume(tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_symbolic_links_never_lead_a_write_outside(site, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "file").write_text("untouched")
    (tmp_path / "index.html").unlink()
    (tmp_path / "index.html").symlink_to(outside / "file")
    (tmp_path / "b").symlink_to(outside)
    site.routes |= {"/a/": page(link("/b/x.html", "x")), "/b/x.html": leaf("x")}
    update(tmp_path)
    assert "ok-x" in clicked(tmp_path, "a/index.html", "x")
    shutil.rmtree(tmp_path / "a")
    (tmp_path / "a").symlink_to(outside)
    with pytest.raises(FolderError, match="symbolic link"):
        resume(tmp_path)
    assert mirror(outside) == {"file": b"untouched"}


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: b"junk" * 2000, lambda data: data[:9000]])
def test_a_damaged_database_is_named_and_nothing_is_lost(site, tmp_path, damage):
    before, path = mirror(tmp_path), tmp_path / ".archiver/state.db"
    path.write_bytes(damage(path.read_bytes()))
    for command in (lambda: resume(tmp_path), Archive(tmp_path).status):
        with pytest.raises(StateError, match="damaged"):
            command()
    assert mirror(tmp_path) == before
