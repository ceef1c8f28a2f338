import asyncio
import hashlib
import json

import pytest

from archiver.export.records import Redirect, pages, redirects
from archiver.processing import pool
from tests.lab.copies import crawl
from tests.lab.harbour import HOSTILE, PAGES, ask, harbour_archive, links_to, titled
from tests.lab.site import moved

__all__ = ["ask", "harbour_archive"]


def test_a_record_holds_gumos_fields_and_ours(ask, tmp_path):
    assert ask.json("export", "jsonl", "--output", tmp_path / "pages.jsonl") == {"pages": 5}
    records = [json.loads(line) for line in (tmp_path / "pages.jsonl").read_text().splitlines()]
    (tides,) = (record for record in records if record["title"] == "Tides")
    assert tides.pop("date").endswith("+00:00")
    assert tides.pop("parent") in (f"{ask.origin}/", f"{ask.origin}/boats/")
    assert tides == {
        "title": "Tides",
        "link": f"{ask.origin}/tides",
        "dump": "High water at the café.\nto-page",
        "meta": {"description": "When to sail", "a.b": "1", "a": "2"},
        "hash": hashlib.md5(f"{ask.origin}/tides".encode()).hexdigest(),
        "description": "When to sail",
        "path": "tides/index.html",
        "status": 200,
        "gone": False,
    }


def test_records_go_to_stdout_with_nothing_that_a_terminal_acts_on(ask):
    printed = ask("export", "jsonl").out
    records = {record["link"]: record for record in map(json.loads, printed.splitlines())}
    assert records.keys() == PAGES
    assert (records["/boats/ferry"]["title"], records["/boats/ferry"]["parent"]) == (HOSTILE, "/boats/")
    assert records["/"]["parent"] is records["/lonely"]["parent"] is None
    assert "\x1b" not in printed and "\u202e" not in printed


def test_split_writes_a_file_a_page(ask, tmp_path):
    ask("export", "jsonl", "--split", "--output", tmp_path / "pages")
    files = list((tmp_path / "pages").iterdir())
    assert len(files) == len(PAGES)
    assert all(file.name == f"{json.loads(file.read_bytes())['hash']}.json" for file in files)


def test_wrong_outputs_are_refused(ask):
    assert "needs a folder" in ask("export", "jsonl", "--split", code=2).err
    assert "--output" in ask("export", "jsonl", "--json", code=2).err
    assert "part of the archive" in ask("export", "jsonl", "--output", ask.folder / "logo.png", code=2).err


@pytest.mark.filterwarnings("error")
def test_pages_can_be_read_inside_an_event_loop_and_left_unfinished(ask, monkeypatch):
    monkeypatch.setattr(pool, "INLINE_BYTES", 0)  # so that other processes do the reading

    async def first_page():
        return next(pages(ask.folder))

    page = asyncio.run(first_page())
    assert (page.title, page.path) == ("Harbour", "index.html")
    assert page.text.startswith("Welcome to the harbour.")


def test_a_redirect_names_its_next_hop_its_end_and_the_file(ask):
    old, older, tides = (ask.origin + path for path in ("/old", "/older", "/tides"))
    assert Redirect(old, 301, older, tides, "tides/index.html") in redirects(ask.folder)


def test_a_redirect_loop_has_no_end(serve, tmp_path):
    crawl(serve({"/": titled("Front", links_to("/a")), "/a": moved("/b"), "/b": moved("/a")}), tmp_path)
    assert {(redirect.target, redirect.path) for redirect in redirects(tmp_path)} == {(None, None)}
