"""What the commands that write from the store must all do alike."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from archiver.archive import Archive
from archiver.errors import PluginError
from tests.lab.harbour import Asker, ask, harbour_archive

__all__ = ["ask", "harbour_archive"]

STREAMING = ["export jsonl", "export graph", "export redirects --format csv"]
ON_DISK = ["export site", "export markdown", "export warc", "export wacz", "report", "rebuild"]
shaping = pytest.mark.parametrize("method", ["rebuild", "export_site"])


@pytest.fixture
def own(ask, tmp_path, capsys, monkeypatch):
    """Commands on a copy that the test may change, run in an empty folder."""
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    return Asker(shutil.copytree(ask.folder, tmp_path / "copy"), ask.origin, capsys)


def change_database(folder, statement):
    with closing(sqlite3.connect(folder / ".archiver/state.db")) as db, db:
        db.execute(statement)


@pytest.mark.parametrize("command", STREAMING + ON_DISK)
def test_an_output_that_cannot_be_gets_one_clear_error(own, command, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "file").touch()
    for output, code, cause in [
        (own.folder / "LOGO.png", 2, "part of the archive"),
        (own.folder / ".Archiver/state.db", 2, "part of the archive"),
        ("~no-such-user/out", 2, "unknown user"),
        (tmp_path / "loop", 1, "in a loop"),
        (tmp_path / "file/out", 1, "is a file"),
    ]:
        assert cause in own(*command.split(), "--output", output, code=code).err


@pytest.mark.parametrize("command", STREAMING + ON_DISK)
def test_a_dash_is_standard_output_and_never_a_name(own, command, tmp_path):
    if command in STREAMING:
        assert "/tides" in own(*command.split(), "--output", "-").out
    else:
        assert "standard output" in own(*command.split(), "--output", "-", code=2).err
    assert list((tmp_path / "here").iterdir()) == []


def test_a_pipe_behind_a_descriptor_is_called_a_pipe(own):
    reading, writing = os.pipe()
    with os.fdopen(reading), os.fdopen(writing, "w"):
        assert "a pipe" in own("export", "graph", "--output", f"/dev/fd/{writing}", code=1).err


@pytest.mark.parametrize(
    "command",
    ["export site --output out", "export markdown --output out", "export jsonl --output out", "search ferry"],
)
def test_a_damaged_original_is_named(own, command, tmp_path):
    change_database(own.folder, "UPDATE bodies SET packed = x'00' WHERE id = 1")
    assert f"lost the original of {own.origin}/)" in own(*command.split(), code=1).err
    assert list((tmp_path / "here").iterdir()) == []


def test_a_page_whose_original_is_lost_is_not_exported_as_empty(own):
    change_database(own.folder, "DELETE FROM bodies WHERE id = 1")
    assert f"lost the original of {own.origin}/)" in own("export", "jsonl", code=1).err


@pytest.mark.parametrize(
    "command", ["export site", "export markdown", "export warc", "export wacz", "rebuild"]
)
def test_an_archive_with_nothing_saved_says_how_to_go_on(own, command):
    change_database(own.folder, "DELETE FROM captures")
    assert f"{own.folder} holds nothing yet" in own(*command.split(), "--output", "out", code=1).err


class Recorder:
    def __init__(self):
        self.calls = []

    def start(self):
        self.calls.append("start")

    def end(self, summary):
        self.calls.append(("end", summary.status.site, summary.files_written > 0))


@pytest.mark.parametrize(("method", "output"), [("rebuild", None), ("rebuild", "a"), ("export_site", "a")])
def test_a_plugin_is_started_and_ended(own, method, output):
    recorder, archive = Recorder(), Archive(own.folder)
    getattr(archive, method)(output=output, banner="Old", plugins=[recorder])
    assert recorder.calls == ["start", ("end", archive.status().site, True)]


@shaping
def test_a_plugin_can_refuse_to_start(own, method, tmp_path):
    class Refuses:
        def start(self):
            return False

    with pytest.raises(PluginError, match="stopped the run"):
        getattr(Archive(own.folder), method)(output="out", plugins=[Refuses()])
    assert list((tmp_path / "here").iterdir()) == []


@shaping
def test_an_empty_selector_leaves_out_the_saved_ones(own, method, tmp_path):
    archive = Archive(own.folder)
    archive.rebuild(remove=["p"])
    getattr(archive, method)(output="saved")
    getattr(archive, method)(output="whole", remove=[""])
    assert "Welcome" not in (tmp_path / "here/saved/index.html").read_text()
    assert "Welcome" in (tmp_path / "here/whole/index.html").read_text()
