"""Reading an archive on a full disk. A limit of zero on the size of files plays that disk."""

import json
import resource
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from archiver import Archive
from tests.lab.command import archiver
from tests.lab.copies import crawl, update
from tests.lab.damaged_archives import blog, database, everything, post


def without_room(folder, *words):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    return archiver(*words, "--target-folder", folder, preexec_fn=limit)


@pytest.mark.parametrize("has_log", [False, True])
def test_status_needs_no_room(serve, tmp_path, has_log):
    folder, full = tmp_path / "archive", tmp_path / "full"
    crawl(serve(blog()), folder)
    with closing(sqlite3.connect(database(folder), isolation_level=None)) as connection:
        if has_log:
            connection.execute("UPDATE urls SET state = 'failed' WHERE state = 'dead'")
        shutil.copytree(folder, full, ignore=shutil.ignore_patterns("*-shm"))
    done = without_room(full, "status", "--json")
    assert done.stderr == ""
    assert (json.loads(done.stdout)["saved"], json.loads(done.stdout)["failed"]) == (9, has_log)


def test_a_site_export_still_knows_its_earlier_files(serve, tmp_path, monkeypatch):
    site, archive = serve(blog()), Archive(tmp_path / "archive")
    crawl(site, archive.folder)
    archive.export_site(tmp_path / "site")
    site.routes["/p0/"] = post(0, "NEW")
    update(archive.folder)
    before = everything(archive.folder)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    archive.export_site(tmp_path / "site")
    assert "NEW" in (tmp_path / "site/p0/index.html").read_text()
    assert everything(archive.folder) == before
