import os
import sqlite3
from contextlib import closing

import pytest

from archiver.archive import Archive
from archiver.errors import FolderError, PluginError, StateError, UsageError
from archiver.history.rebuilding import rebuild
from archiver.mirror.verifying import verify_archive
from archiver.store.folder import open_for_writing
from tests.lab.site import link, moved, page, png

ROUTES = {
    "/": page(f'<p id="cookies">crumbs</p>{link("/a/", "a")}{link("/old", "old")}<img src="/logo.png">'),
    "/a/": page('<p id="cookies">crumbs</p><p class="ad">buy</p>first'),
    "/old": moved("/a/"),
    "/logo.png": png("logo"),
}


class Shouts:
    def postprocess_html(self, html):
        return html.replace("first", "FIRST")


def test_deleted_pages_come_back_without_a_request(crawl):
    copy = crawl(ROUTES)
    whole = copy.files()
    copy.site.asked.clear()
    for name in ("index.html", "a/index.html", "old/index.html"):
        (copy.folder / name).unlink()
    assert copy.command("rebuild") == 0
    assert copy.files() == whole
    assert not copy.site.asked


def test_files_that_would_not_change_keep_their_time(crawl):
    copy = crawl(ROUTES)
    before = (copy.folder / "index.html").stat().st_mtime_ns
    assert rebuild(copy.folder).files_written == 0
    assert (copy.folder / "index.html").stat().st_mtime_ns == before


def test_a_page_that_rotted_under_its_old_size_and_time_is_repaired(crawl):
    copy = crawl(ROUTES)
    path, before = copy.folder / "a/index.html", (copy.folder / "a/index.html").stat()
    path.write_bytes(path.read_bytes().replace(b"first", b"f\0rst"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert rebuild(copy.folder).files_written == 1
    assert verify_archive(copy.folder).exit_code == 0


def test_an_edited_page_is_kept_and_named(crawl, capsys):
    copy = crawl(ROUTES)
    (copy.folder / "a/index.html").write_text("my own words")
    assert copy.command("rebuild") == 0
    (kept,) = (copy.folder / ".archiver/edited").rglob("index.html")
    assert kept.read_text() == "my own words"
    assert str(kept) in capsys.readouterr().err
    assert b"first" in copy.files()["a/index.html"]


def test_a_missing_only_copy_is_named_and_a_resume_fetches_it(crawl, capsys):
    copy = crawl(ROUTES)
    (copy.folder / "logo.png").unlink()
    (copy.folder / "index.html").unlink()
    assert copy.command("rebuild") == 3
    assert f"  {copy.url}logo.png\n" in capsys.readouterr().out
    assert "index.html" in copy.files()
    assert Archive(copy.folder).crawl(reuse_target_folder=True).exit_code == 0
    assert verify_archive(copy.folder).exit_code == 0


def test_edits_outlast_an_update_until_they_are_cleared(crawl):
    copy = crawl(ROUTES)
    assert copy.command("rebuild", "--remove", "#cookies", "--remove", ".ad", "--banner", "<Old> & gone") == 0
    copy.update({"/a/": page('<p id="cookies">crumbs</p><p class="ad">buy</p>second')})
    edited = copy.files()["a/index.html"].decode()
    assert "&lt;Old&gt; &amp; gone</div>second" in edited
    assert verify_archive(copy.folder).exit_code == 0

    without_banner = rebuild(copy.folder, banner="")
    assert (without_banner.remove, without_banner.banner) == (("#cookies", ".ad"), None)
    assert copy.command("rebuild", "--clear-edits") == 0
    assert b'<body><p id="cookies">crumbs</p><p class="ad">buy</p>second' in copy.files()["a/index.html"]


def test_a_wrong_selector_changes_nothing(crawl):
    copy = crawl(ROUTES)
    with pytest.raises(UsageError, match="--remove cannot be"):
        rebuild(copy.folder, remove=["p["], banner="Old")
    assert rebuild(copy.folder).banner is None


def test_it_waits_for_no_other_writer(crawl):
    copy = crawl(ROUTES)
    with open_for_writing(copy.folder), pytest.raises(FolderError, match="Another archiver"):
        rebuild(copy.folder)


def test_the_archives_plugins_are_needed_again_or_forgotten(crawl):
    copy = crawl(ROUTES, plugins=[Shouts()])
    with pytest.raises(PluginError, match="made with the plugin Shouts"):
        rebuild(copy.folder)
    assert rebuild(copy.folder, plugins=[Shouts()]).files_written == 0
    assert rebuild(copy.folder, forget_plugins=True).files_written == 1
    assert rebuild(copy.folder).files_written == 0


def test_a_plugin_file_is_applied_and_remembered(crawl, tmp_path):
    copy = crawl(ROUTES)
    plugin = tmp_path / "loud.py"
    plugin.write_text(
        "class Loud:\n    def postprocess_html(self, html):\n        return html.replace('first', 'FIRST')\n"
        "def register():\n    return Loud()\n"
    )
    assert copy.command("rebuild", "--plugin", plugin) == 0
    assert b"FIRST" in copy.files()["a/index.html"]
    assert copy.command("rebuild") == 1


@pytest.mark.parametrize("policy", ["regular_stop", "ignore_exception"])
def test_a_failing_plugin_is_no_success_and_leaves_no_copy(crawl, tmp_path, policy):
    class Fails:
        def error_handler(self, *_):
            return policy

        def postprocess_html(self, html):
            raise ValueError("no")

    copy = crawl(ROUTES)
    with pytest.raises(PluginError, match="raised ValueError: no"):
        rebuild(copy.folder, output=tmp_path / "out", plugins=[Fails()])
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]


def test_a_damaged_original_never_replaces_its_page(crawl):
    copy = crawl(ROUTES)
    whole = copy.files()
    with closing(sqlite3.connect(copy.folder / ".archiver/state.db")) as db, db:
        db.execute("UPDATE bodies SET packed = x'00' WHERE id = 1")
    with pytest.raises(StateError, match=f"lost the original of {copy.url}"):
        rebuild(copy.folder, banner="Old")
    assert copy.files() == whole


def test_an_unfinished_crawl_is_rebuilt_and_can_still_be_resumed(crawl, capsys):
    copy = crawl(ROUTES, max_files=1)
    assert copy.command("rebuild", "--banner", "Old") == 0
    assert "not finished" in capsys.readouterr().out
    assert Archive(copy.folder).crawl(reuse_target_folder=True).exit_code == 0
    assert b"Old</div>" in copy.files()["a/index.html"]
