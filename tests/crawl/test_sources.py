"""A crawl whose responses come from another source than the network."""

import asyncio
import sqlite3
from contextlib import closing

import httpx
import pytest

from archiver.crawl import runner
from archiver.fetch import FETCHED_AT
from archiver.model.progress import Watcher
from tests.lab.copies import clicked, mirror
from tests.lab.site import link, page, png

RECORD = {
    "/": (page(link("/old", "about") + '<img src="/a.png">'), 1_000_000_000),
    "/about": (page("About us"), 1_100_000_000),
    "/a.png": (png("a"), 1_200_000_000),
}
MOVED_AT = 900_000_000


def replay(request):
    if request.url.path == "/old":
        return httpx.Response(301, headers={"Location": "/about"}, extensions={FETCHED_AT: MOVED_AT})
    if request.url.path not in RECORD:
        return httpx.Response(404, stream=httpx.ByteStream(b""))
    reply, date = RECORD[request.url.path]
    headers = {"Content-Type": "image/png" if request.url.path == "/a.png" else "text/html"}
    return httpx.Response(200, headers=headers, content=reply.body, extensions={FETCHED_AT: date})


def test_a_transport_gives_a_mirror_and_dates_its_captures(tmp_path, monkeypatch):
    for function in ("socket.getaddrinfo", "socket.socket.connect"):
        monkeypatch.setattr(function, lambda *_, **__: pytest.fail("the network was used"))
    options, transport = {"hostnames": "gone.invalid"}, httpx.MockTransport(replay)
    summary = asyncio.run(
        runner.run(tmp_path, options, (), Watcher(), handle_signals=False, transport=transport)
    )
    assert summary.exit_code == 0
    assert "About us" in clicked(tmp_path, "index.html", "about")
    assert mirror(tmp_path)["a.png"] == png("a").body
    with closing(sqlite3.connect(next(tmp_path.glob(".archiver/*.db")))) as db:
        dates = dict(db.execute("SELECT url, fetched_at FROM captures JOIN urls ON urls.id = url_id"))
    expected = {path: date for path, (_, date) in RECORD.items()} | {"/old": MOVED_AT}
    assert dates == {f"https://gone.invalid{path}": date for path, date in expected.items()}
