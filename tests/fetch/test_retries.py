import asyncio
import gzip
import time

import httpx
import pytest

from archiver.fetch import bandwidth, health
from archiver.fetch.errors import AttemptError, seconds_to_wait
from archiver.fetch.health import Health
from archiver.model.records import Cause, Failure, Request
from tests.fetch.kit import RESET, head, scripted, whole

URL = "https://a.org/x"
BUSY = AttemptError(Cause.SERVER, "busy")


def stall(*first):
    yield from first
    time.sleep(1)


def reset_midway():
    yield head() + b"half"
    time.sleep(0.05)
    yield RESET


ERRORS = {
    "reset": lambda: [RESET],
    "garbage": lambda: [b"SSH-2.0\r\n"],
    "short-body": lambda: [head(Content_Length=9) + b"half"],
    "short-chunked": lambda: [head(Transfer_Encoding="chunked") + b"4\r\nhalf\r\n"],
    "bad-chunk": lambda: [head(Transfer_Encoding="chunked"), b"4\r\nhalf\r\nxyz\r\n"],
    "short-gzip": lambda: whole(gzip.compress(b"half")[:-4], Content_Encoding="gzip"),
    "reset-in-unsized-body": reset_midway,
    "unasked-range": lambda: whole(b"half", 206, Content_Range="bytes 0-3/9"),
    "silent": stall,
    "stalled-body": lambda: stall(head(Content_Length=9), b"half"),
    "408": lambda: whole(b"", 408),
    "503": lambda: whole(b"busy", 503),
}


@pytest.mark.parametrize("error", ERRORS.values(), ids=ERRORS)
def test_a_transient_error_is_retried(rig, error):
    # On a busy machine the good response may time out too, so there are retries to spare.
    with scripted(lambda _, earlier: whole(b"all of it") if earlier else error()) as wire:
        assert rig.get(wire.url, timeout="0.3s", retries=8).body.data == b"all of it"


@pytest.mark.parametrize("retries", [0, 2])
def test_retries_are_bounded(mock, retries):
    route = mock.router.get(URL).respond(500)
    failure = mock.get(URL, retries=retries)
    assert (failure.cause, failure.status, route.call_count) == (Cause.SERVER, 500, retries + 1)


@pytest.mark.parametrize(
    "start", [b"HTTP/1.1 200 OK\r\nX: ", head(), head(Content_Length=10**6) + bytes(10**5)], ids=len
)
def test_a_response_that_drips_for_ever_is_given_up(rig, monkeypatch, start):
    def drip(*_):
        yield start
        while True:
            time.sleep(0.03)
            yield b"."

    monkeypatch.setattr(bandwidth, "SHORTEST_GRACE_SECONDS", 0)
    with scripted(drip) as wire:
        assert rig.get(wire.url, timeout="0.15s", retries=0).cause is Cause.TIMEOUT


def test_a_slow_but_steady_body_may_outlast_the_timeout(mock):
    async def steady():
        for _ in range(12):
            await asyncio.sleep(3)
            yield bytes(1000)

    mock.router.get(URL).return_value = httpx.Response(
        200, headers={"Content-Length": "12000"}, content=steady()
    )
    assert mock.get(URL, timeout="4s", retries=0).body.size == 12_000


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("7", 7), ("Mon, 06 Jan 2025 00:01:00 GMT", 60), ("soon", None), ("-1", None), ("nan", None)],
)
def test_retry_after_is_seconds_or_a_date_on_the_servers_clock(value, seconds):
    assert seconds_to_wait((("Retry-After", value), ("Date", "Mon, 06 Jan 2025 00:00:00 GMT"))) == seconds


def test_one_url_that_always_fails_does_not_take_the_host_down(mock, monkeypatch):
    monkeypatch.setattr(health, "DOWN_AFTER_SECONDS", 0)
    mock.router.get(URL).respond(500)
    assert not any(failure.host_down for failure in mock.in_turn([URL] * 3))


def test_a_host_that_only_fails_is_fetched_no_more_until_a_health_check_gets_through(mock, monkeypatch):
    monkeypatch.setattr(health, "DOWN_AFTER_SECONDS", 0)
    route = mock.router.get(host="a.org").respond(503)
    mock.router.get(host="b.org").respond(200)

    async def scenario(fetcher):
        failures = await asyncio.gather(*(fetcher.fetch(Request(f"{URL}{n}")) for n in range(40)))
        assert all(failure.host_down for failure in failures)
        assert failures[-1].message.endswith("down. a.org answered 503 Service Unavailable. Try again later.")
        asked = route.call_count
        assert asked < 10
        assert (await fetcher.fetch(Request("https://b.org/"))).status == 200
        assert (await fetcher.fetch(Request(URL, is_health_check=True))).host_down
        assert route.call_count == asked + 1
        route.respond(200)
        assert isinstance(await fetcher.fetch(Request(URL)), Failure)
        assert (await fetcher.fetch(Request(URL, is_health_check=True))).status == 200
        assert (await fetcher.fetch(Request(URL))).status == 200

    mock.run(scenario)


def test_a_host_that_asks_for_hours_of_rest_is_down_at_once(mock):
    async def maintenance(request):
        await asyncio.sleep(0.01)
        return httpx.Response(503, headers={"Retry-After": "7200"})

    route = mock.router.get(host="a.org").mock(side_effect=maintenance)
    failures = mock.at_once([f"{URL}{n}" for n in range(30)])
    assert (failures[-1].host_down, route.call_count) == (True, 6)
    assert "7,200 s" in failures[-1].message


def test_requests_in_flight_end_when_a_silent_host_is_found_down(mock, monkeypatch):
    async def silence(request):
        await asyncio.sleep(60)

    async def scenario(fetcher):
        first = asyncio.create_task(fetcher.fetch(Request(URL)))
        await asyncio.sleep(0.25)
        second = asyncio.create_task(fetcher.fetch(Request(f"{URL}2")))
        await first
        for _ in range(10):
            await asyncio.sleep(0)
        return second.result()

    monkeypatch.setattr(health, "DOWN_AFTER_SECONDS", 0)
    mock.router.route().mock(side_effect=silence)
    assert mock.run(scenario, timeout="0.4s").host_down


def fail(host: Health, url: str, now: float, error: AttemptError = BUSY, took: float = 0.01) -> None:
    host.failed(url, error, now - took, now, wants_long_pause=False)


def test_concurrency_falls_while_a_host_struggles_and_then_recovers():
    host = Health(16)
    for second in range(1, 8):
        fail(host, f"/{second}", second)
    assert host.limit == 1
    for _ in range(100):
        host.succeeded(8)
    assert host.limit == 16


def test_a_host_with_a_hard_connection_limit_is_seldom_pushed_over_it():
    host, refusals = Health(16), 0
    for second in range(1, 2000):
        if host.limit > 2:
            fail(host, f"/{second}", second)
            refusals += 1
        else:
            host.succeeded(second)
    assert refusals < 100


def test_scattered_errors_leave_concurrency_alone():
    host = Health(16)
    for second in range(1, 500):
        if second % 20 < 2:
            fail(host, f"/{second}", second)
        else:
            host.succeeded(second)
        assert host.limit == 16


def test_a_burst_of_failures_is_not_yet_an_outage():
    host = Health(6)
    for number in range(50):
        fail(host, f"/{number}", 100 + number / 10)
    assert not host.is_down(105)
    assert host.spacing(105) > 0
    fail(host, "/", 111)
    assert host.is_down(111)
    assert not host.is_down(111 + health.DOWN_FOR_SECONDS)


def test_a_host_that_never_spoke_is_down_after_one_timeout():
    host = Health(6)
    fail(host, "/", 130, AttemptError(Cause.TIMEOUT, "silent"), took=30)
    assert host.is_down(130)
