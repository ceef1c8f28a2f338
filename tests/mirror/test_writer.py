import os
import threading
import time

import pytest

from archiver import Archive
from archiver.mirror.writer import Writer
from archiver.store.blobs import digest_of
from tests.lab.copies import crawl, mirror, resume, update
from tests.lab.damaged_archives import assert_whole
from tests.lab.site import PIXEL, Reply, page, png

DATE, SECONDS = "Sat, 14 Jun 2003 10:00:00 GMT", 1055584800
FRONT = page('<img src="/a.png"><img src="/b.png">')


def dated(mark=b"", date=DATE):
    return Reply(PIXEL + mark, "image/png", headers={"Last-Modified": date})


def test_a_file_that_is_fetched_after_the_writer_missed_it_is_written(serve, tmp_path, monkeypatch):
    site, missed = serve({"/": FRONT, "/a.png": png("a"), "/b.png": png("b")}), threading.Event()
    crawl(site, tmp_path)
    before = mirror(tmp_path)
    (tmp_path / "a.png").unlink()

    async def write(writer, batch, real=Writer.write):
        await real(writer, batch)
        if writer.unwritable:
            missed.set()

    monkeypatch.setattr(Writer, "write", write)
    site.routes["/a.png"] = lambda _: png("a") if missed.wait(60) else Reply(status=500)
    summary = update(tmp_path)
    assert missed.is_set()
    assert (summary.exit_code, summary.notices) == (0, ())
    assert_whole(tmp_path, before)


def test_a_file_has_the_servers_date_and_counts_as_written(serve, tmp_path):
    folder = tmp_path / "archive"
    assert crawl(serve({"/": FRONT, "/a.png": dated(), "/b.png": png()}), folder).files_written == 3
    assert resume(folder).files_written == 0
    Archive(folder).rebuild(output=tmp_path / "copy")
    for top in (folder, tmp_path / "copy"):
        assert (top / "a.png").stat().st_mtime == SECONDS
        assert (top / "b.png").stat().st_mtime > SECONDS


@pytest.mark.parametrize(
    "date", ["yesterday", "Thu, 01 Jan 1970 00:00:00 GMT", "Fri, 01 Jan 9999 00:00:00 GMT"]
)
def test_a_date_that_cannot_be_true_is_not_used(serve, tmp_path, date):
    crawl(serve({"/": FRONT, "/a.png": dated(date=date)}), tmp_path)
    assert SECONDS < (tmp_path / "a.png").stat().st_mtime <= time.time()


def test_a_change_that_keeps_the_size_does_not_keep_the_date(serve, tmp_path):
    site = serve({"/": FRONT, "/a.png": dated(b"1")})
    crawl(site, tmp_path)
    site.routes["/a.png"] = dated(b"2")
    update(tmp_path)
    assert (tmp_path / "a.png").read_bytes().endswith(b"2")
    assert (tmp_path / "a.png").stat().st_mtime > SECONDS


def test_dating_a_file_leaves_its_hard_links_alone(serve, tmp_path):
    folder, backup = tmp_path / "archive", tmp_path / "backup.png"
    crawl(serve({"/": FRONT, "/a.png": dated()}), folder)
    (folder / "a.png").rename(backup)
    os.utime(backup, (5, 5))
    os.link(backup, folder / ".archiver/files" / digest_of(backup))
    resume(folder)
    assert (backup.stat().st_mtime, (folder / "a.png").stat().st_mtime) == (5, SECONDS)
