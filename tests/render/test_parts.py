"""What needs no browser."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from archiver.crawl import backends
from archiver.errors import ArchiverError, MissingExtraError
from archiver.model.outcome import QueuedUrl
from archiver.model.records import Body, Cause, Failure, Response, Role
from archiver.plugins.hooks import NO_HOOKS
from archiver.render import clock
from archiver.render.cache import Cache
from archiver.settings import Settings
from tests.lab.needs import need_module

ASSET, PAGE = QueuedUrl(1, "", Role.ASSET.value), QueuedUrl(2, "", Role.LINK.value)


class Origin:
    """Stands in for the requester."""

    def __init__(self):
        self.asked = []
        self.cookie_changes = 0

    async def fetch(self, queued, url, headers=None):
        self.asked.append(url)
        await asyncio.sleep(0)
        if url == "failing":
            return Failure(url, Cause.SERVER, "503")
        if url == "moved":
            return Response(url, 302, (), (), 0, None, "/elsewhere")
        return Response(url, 200, (), (), 0, Body("", 10, b"0123456789"))


@pytest.fixture
def origin():
    return Origin()


@pytest.fixture
def cache(origin, tmp_path):
    return Cache(origin, tmp_path, lambda: origin.cookie_changes, most_bytes=25)


def in_turn(*steps):
    async def run():
        return [await step for step in steps]

    return asyncio.run(run())


def test_tabs_and_a_visit_share_one_fetch(cache, origin):
    async def together():
        return await asyncio.gather(cache.load("a", ()), cache.load("a", ()), cache.fetch(ASSET, "a"))

    assert [answer.body.read() for answer in asyncio.run(together())] == [b"0123456789"] * 3
    assert origin.asked == ["a"]


def test_the_response_used_longest_ago_makes_room(cache, origin, tmp_path):
    in_turn(*(cache.load(url, ()) for url in "abacab"))
    assert origin.asked == list("abcb")
    assert len(list(tmp_path.iterdir())) == 2
    cache.close()
    assert not list(tmp_path.iterdir())


def test_a_visit_tries_again_where_tabs_met_a_failure(cache, origin):
    in_turn(cache.load("failing", ()), cache.load("failing", ()), cache.fetch(ASSET, "failing"))
    assert origin.asked == ["failing"] * 2


def test_what_a_script_got_with_its_own_header_is_never_taken_for_the_page(cache, origin):
    in_turn(cache.load("a", (("X-Data", "1"),)), cache.fetch(ASSET, "a"))
    assert origin.asked == ["a"]
    in_turn(cache.fetch(PAGE, "a"))
    assert origin.asked == ["a", "a"]


def test_a_redirect_is_asked_for_again_once_a_cookie_has_changed(cache, origin):
    in_turn(cache.load("moved", ()), cache.load("moved", ()))
    origin.cookie_changes += 1
    in_turn(cache.load("moved", ()))
    assert origin.asked == ["moved"] * 2


def test_a_pages_clock_stands_still_while_responses_keep_coming(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(clock.time, "monotonic", lambda: now[0])
    page = clock.Clock(timeout=30)
    now[0] += 1
    for seconds in (20, 20, 35):
        with page.waiting_for_a_response():
            now[0] += seconds
    assert page.spent == 1 + 5


def check(**options):
    asyncio.run(backends.check(Settings().with_options(options), NO_HOOKS))


def test_a_missing_browser_is_named_with_the_fix(monkeypatch, tmp_path):
    need_module("playwright")
    with pytest.raises(ArchiverError, match=r"--browser .*absent is not a program"):
        check(render=True, browser=tmp_path / "absent")
    monkeypatch.setattr("shutil.which", lambda _: None)
    with pytest.raises(ArchiverError, match="Install one, or name it with --browser"):
        check(screenshots=True)


@pytest.mark.parametrize(
    ("package", "options"), [("playwright", {"render": True}), ("distributed", {"cluster": "127.0.0.1:1"})]
)
def test_a_missing_extra_gets_the_line_that_installs_it(monkeypatch, package, options):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(MissingExtraError, match=f"pip install '{package}'"):
        check(**options)


def test_turning_rendering_on_points_to_update():
    rendering = Settings().with_options({"render": True})
    assert "--update renders them" in backends.advice(Settings(), rendering)
    assert backends.advice(rendering, rendering) is None
    assert backends.advice(Settings(), rendering.with_options({"update": True})) is None


def test_a_plain_run_imports_neither_browser_nor_cluster():
    code = "import sys, archiver.crawl; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=Path(__file__).parents[2])
    assert not {"archiver.render", "archiver.cluster", "playwright", "distributed"} & set(loaded.split())
