"""Outages. They last for a number of requests or of simulated seconds, so no test depends on the machine."""

import asyncio
import itertools

import httpx
import pytest

from archiver import Ending
from archiver.fetch import health, patience
from archiver.fetch.errors import AttemptError
from archiver.model.records import Cause, Request
from tests.lab.copies import crawl, mirror, resume
from tests.lab.site import Reply, leaf, menu

BUSY = Reply(status=503)


def pages(count, folder="p"):
    return {f"/{folder}{n:02}": f"{folder}{n}" for n in range(count)}


@pytest.fixture
def no_waiting(monkeypatch):
    monkeypatch.setattr(patience, "LONGEST_WAIT_SECONDS", 0.001)
    monkeypatch.setattr(health.Health, "spacing", lambda *_: 0.0)
    monkeypatch.setattr(health, "DOWN_AFTER_SECONDS", 0)
    monkeypatch.setattr("archiver.guard.health_check.ATTEMPTS", 1)


@pytest.mark.parametrize("count", [3, 40])
def test_a_short_outage_of_inner_pages_loses_nothing(serve, tmp_path, no_waiting, count):
    requests = itertools.count()
    down = dict.fromkeys(pages(count), lambda request: BUSY if next(requests) < 200 else leaf(request.target))
    summary = crawl(serve(menu(pages(count)) | down), tmp_path, retries=3)
    assert (summary.exit_code, len(mirror(tmp_path))) == (0, count + 1)


def test_refused_connections_are_waited_out_once_the_host_has_answered(mock):
    refusals = [httpx.ConnectError("refused")] * 9
    mock.router.route().side_effect = [httpx.Response(200), *refusals, httpx.Response(200)]
    assert [each.status for each in mock.in_turn(["https://a.org/", "https://a.org/a"])] == [200, 200]


@pytest.mark.parametrize(("seconds", "is_survived"), [(12, True), (25, True), (600, False)])
def test_how_long_an_outage_may_last(mock, seconds, is_survived):
    async def scenario(fetcher):
        await fetcher.fetch(Request("https://a.org/"))
        return await asyncio.gather(*(fetcher.fetch(Request(f"https://a.org{path}")) for path in pages(30)))

    def respond(request):
        return httpx.Response(200 if request.url.path == "/" or mock.clock.now > began + seconds else 503)

    began = mock.clock.now
    mock.router.route().side_effect = respond
    assert {each.status == 200 for each in mock.run(scenario)} == {is_survived}
    assert mock.clock.now - began < 45


def test_one_broken_page_gets_only_its_retries(serve, tmp_path):
    site = serve(menu(pages(3)) | {"/p01": BUSY})
    assert (crawl(site, tmp_path, retries=1).status.failed, site.asked["/p01"]) == (1, 2)


def test_the_wait_ends_and_is_not_soon_repeated():
    host, busy = patience.Patience(), AttemptError(Cause.SERVER, "busy", 503)
    for url in "abc":
        host.failed(url, busy, 100)
    assert host.wait_after("a", busy, 112) is not None
    host.failed("d", busy, 131)
    assert host.wait_after("a", busy, 131) is host.wait_after("d", busy, 131) is None
    host.failed("e", busy, 500)
    assert host.wait_after("e", busy, 501) is not None


@pytest.mark.parametrize("retries", [0, 1])
def test_a_long_outage_stops_the_run_with_the_reason(serve, tmp_path, no_waiting, monkeypatch, retries):
    monkeypatch.setattr(patience, "PATIENCE_SECONDS", 0.05)
    site = serve(menu(pages(60)) | dict.fromkeys(pages(60), BUSY))
    summary = crawl(site, tmp_path, retries=retries)
    assert (summary.ending, summary.exit_code) == (Ending.STOPPED, 3)
    assert "is down" in summary.reason and "503" in summary.reason
    site.routes |= menu(pages(60))
    assert (resume(tmp_path).exit_code, len(mirror(tmp_path))) == (0, 61)


def test_a_broken_section_does_not_keep_the_run_from_the_rest(serve, tmp_path, no_waiting, monkeypatch):
    monkeypatch.setattr(health, "URLS_THAT_MAKE_AN_OUTAGE", 16)
    site = serve(menu(pages(20, "a") | pages(40, "z")) | dict.fromkeys(pages(20, "a"), BUSY))
    summary = crawl(site, tmp_path, concurrency=1)
    assert (summary.ending, summary.status.pending) == (Ending.FINISHED, 0)
    assert (summary.status.failed, summary.status.saved) == (20, 41)
