import asyncio
import time
from dataclasses import dataclass, field

import httpx
import pytest

from archiver import limits
from archiver.model.records import Request


@dataclass
class Log:
    """A respx side effect that notes each request, and refuses the first ones for /busy."""

    refusals: list[httpx.Response] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    times: dict[str, float] = field(default_factory=dict)
    in_flight: int = 0
    most_in_flight: int = 0

    async def respond(self, request):
        self.paths.append(request.url.path)
        self.times[request.url.path] = time.monotonic()
        if request.url.path == "/busy" and self.refusals:
            return self.refusals.pop()
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        await asyncio.sleep(0.002)
        self.in_flight -= 1
        return httpx.Response(200, content=bytes(10_000))


@pytest.fixture
def log(mock):
    log = Log()
    mock.router.route().mock(side_effect=log.respond)
    return log


def pages(count, host="a.org"):
    return [f"https://{host}/{number}" for number in range(count)]


def test_slots_are_all_used_never_exceeded_and_given_in_order(mock, log):
    mock.at_once([f"https://{'ab'[number % 2]}.org/{number}" for number in range(30)], concurrency=4)
    assert log.most_in_flight == 4
    assert log.paths == [f"/{number}" for number in range(30)]


def test_a_waiting_retry_holds_no_slot(mock, log):
    log.refusals = [httpx.Response(500)]
    mock.at_once(["https://a.org/busy", *pages(2)], concurrency=1)
    assert log.paths == ["/busy", "/0", "/1", "/busy"]


def test_a_health_check_goes_ahead_of_the_queue_but_takes_a_slot(mock, log):
    mock.at_once([*pages(3), Request("https://a.org/health", is_health_check=True)], concurrency=1)
    assert (log.paths, log.most_in_flight) == (["/0", "/health", "/1", "/2"], 1)


@pytest.mark.parametrize("option", [{"max_rate": 20}, {"delay": "0.05s"}])
def test_the_pace_holds_under_concurrency_and_for_each_host_apart(mock, log, option):
    began = time.monotonic()
    mock.at_once([*pages(5), "https://b.org/other"], **option)
    assert log.times["/4"] - began >= 0.2
    assert log.paths.index("/other") < log.paths.index("/4")


def test_crawl_delay_is_obeyed_up_to_its_cap(mock, log, monkeypatch):
    monkeypatch.setattr(limits, "CRAWL_DELAY_SECONDS", 0.1)

    async def scenario(fetcher):
        fetcher.set_crawl_delay("a.org", 86_400)
        await asyncio.gather(*(fetcher.fetch(Request(url)) for url in pages(3)))

    began = time.monotonic()
    mock.run(scenario)
    assert log.times["/2"] - began >= 0.2


def test_retry_after_pauses_the_whole_host_and_no_other(mock, log):
    log.refusals = [httpx.Response(429, headers={"Retry-After": "0.3"})]
    began = time.monotonic()
    mock.at_once(["https://a.org/busy", "https://a.org/next", "https://b.org/other"], concurrency=1)
    assert log.paths == ["/busy", "/other", "/next", "/busy"]
    assert log.times["/next"] - began >= 0.3


def test_bandwidth_is_shared_and_waiting_for_it_is_no_timeout(mock, log):
    began = time.monotonic()
    responses = mock.at_once(pages(5), max_bandwidth=100_000, timeout="0.2s", retries=0)
    assert time.monotonic() - began >= 0.44
    assert [response.status for response in responses] == [200] * 5


@pytest.mark.parametrize("steps", range(6))
def test_cancelled_fetches_give_their_slots_back(mock, log, steps):
    async def scenario(fetcher):
        tasks = [asyncio.create_task(fetcher.fetch(Request(url))) for url in pages(6)]
        for task in tasks:
            for _ in range(steps):
                await asyncio.sleep(0)
            task.cancel()
        await asyncio.wait(tasks)
        log.in_flight = log.most_in_flight = 0
        await asyncio.wait_for(asyncio.gather(*(fetcher.fetch(Request(url)) for url in pages(6))), 5)

    mock.run(scenario, concurrency=2)
    assert log.most_in_flight == 2
