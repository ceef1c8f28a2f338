"""What exporting does to the output folder, and to the user's files in it."""

import errno
import shutil

import pytest

from archiver import cli
from archiver.archive import Archive
from archiver.errors import ExportError, FolderError, UsageError
from archiver.export.site.exporting import export_site
from tests.lab.moving_site import archived, files_in
from tests.lab.site import leaf, link, page, png

PICTURE = '<img src="/a.png">'


def routes():
    front = page(PICTURE + link("/one/", "one") + link("/two/", "two"))
    return {"/": front, "/one/": leaf("one"), "/two/": leaf("two"), "/a.png": png()}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original") / "copy"
    archived(folder, routes())
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def identities(folder):
    return {
        path: ((folder / path).stat().st_ino, (folder / path).stat().st_mtime_ns) for path in files_in(folder)
    }


def test_exporting_after_an_update_touches_only_what_changed(serve, tmp_path, out):
    live, archive = serve(routes()), Archive(tmp_path / "live")
    archive.crawl(start_urls=[live.url])
    export_site(archive.folder, output=out)
    for path in (".git/HEAD", "CNAME", "notes/mine.html"):
        (out / path).parent.mkdir(exist_ok=True)
        (out / path).write_text("mine")
    before = identities(out)
    live.routes["/"] = page(PICTURE + link("/one/", "one"))
    del live.routes["/two/"]
    archive.update(prune=True)

    done = export_site(archive.folder, output=out)
    after = identities(out)
    assert {path for path in before if before[path] != after.get(path)} == {
        *("index.html", "sitemap.xml", "two/index.html")
    }
    assert (done.written, done.removed) == (2, 1)
    assert after.keys() <= before.keys()
    assert not (out / "two").exists()


def test_old_files_are_known_after_both_folders_have_moved(folder, out, tmp_path):
    export_site(folder, output=out, host="netlify")
    folder, out = folder.rename(tmp_path / "moved"), shutil.copytree(out, tmp_path / "clone")
    (out / "_headers").write_text("edited, and so mine")
    assert export_site(folder, output=out, host="apache").removed == 1
    assert [name for name in (".htaccess", "_redirects", "_headers") if (out / name).exists()] == [
        *(".htaccess", "_headers")
    ]


def test_a_file_of_the_users_is_replaced_only_on_request(folder, out):
    out.mkdir()
    (out / "index.html").write_text("mine")
    with pytest.raises(FolderError, match=r"index\.html.*--overwrite"):
        export_site(folder, output=out)
    assert [path.name for path in out.iterdir()] == ["index.html"]
    export_site(folder, output=out, overwrite=True)
    assert "to-one" in (out / "index.html").read_text()


def test_the_users_own_robots_file_stays(folder, out):
    export_site(folder, output=out)
    (out / "robots.txt").write_text("mine")
    assert "Kept your own robots.txt" in export_site(folder, output=out).notices[0]
    assert (out / "robots.txt").read_text() == "mine"


@pytest.mark.parametrize("obstacle", ["link", "file", "folder"])
def test_nothing_is_written_through_a_link_or_over_another_kind_of_thing(folder, out, tmp_path, obstacle):
    out.mkdir()
    (tmp_path / "elsewhere").mkdir()
    if obstacle == "link":
        (out / "one").symlink_to(tmp_path / "elsewhere")
    elif obstacle == "file":
        (out / "one").write_text("mine")
    else:
        (out / "a.png").mkdir()
    with pytest.raises(FolderError, match="Nothing was changed"):
        export_site(folder, output=out, overwrite=True)
    assert len(list(out.iterdir())) == 1
    assert files_in(tmp_path / "elsewhere") == {}


@pytest.mark.parametrize("place", ["copy", "copy/site", "copy/.archiver/x", ".", "link"])
def test_the_archive_is_never_the_output(folder, tmp_path, place):
    (tmp_path / "link").symlink_to(folder)
    with pytest.raises(UsageError, match="archive"):
        export_site(folder, output=tmp_path / place)
    assert not (folder / ".archiver/exports").exists()


def test_a_missing_only_copy_is_named_and_nothing_is_written(folder, out, tmp_path, capsys):
    (folder / "a.png").unlink()
    assert cli.run(["export", "site", "--target-folder", str(folder), "--output", str(out)]) == 3
    assert "a.png" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]


def test_a_full_disk_leaves_the_last_export_as_it_was(folder, out, monkeypatch):
    export_site(folder, output=out)
    (out / "a.png").unlink()
    before = files_in(out)

    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", fill_the_disk)
    with pytest.raises(ExportError, match="No space left"):
        export_site(folder, output=out, banner="New")
    assert files_in(out) == before


def test_editing_an_exported_file_leaves_the_archives_copy_alone(folder, out):
    export_site(folder, output=out)
    (out / "a.png").write_bytes(b"smaller")
    assert (folder / "a.png").read_bytes() == png().body


def test_the_remains_of_a_killed_export_are_cleared(folder, out):
    export_site(folder, output=out)
    whole = files_in(out)
    (out / "one").rename(out / ".archiver-export.part")
    assert export_site(folder, output=out).written == 1
    assert files_in(out) == whole
