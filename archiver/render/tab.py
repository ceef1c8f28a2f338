"""Showing one page: load it, scroll it, wait until it settles, and record what it looks like."""

import asyncio
import base64
import json
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.async_api import BrowserContext, CDPSession, Error

from archiver import limits
from archiver.render.browser import Chromium
from archiver.render.clock import Clock
from archiver.render.model import Loading, NotRendered, Source, View
from archiver.render.traffic import Traffic

QUIET_SECONDS = 0.5
QUIET_SECONDS_AFTER_A_STEP = 0.25
SETTLING_SECONDS = 10.0
POLL_SECONDS = 0.1
MOST_SCREENS = 50
MOST_FRAGMENT_ROUTES = 50
JPEG_QUALITY = 60


@cache
def _helpers() -> str:
    folder = files("archiver.render")
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in ("watch.js", "snapshot.js"))


class Tabs:
    """The way to show pages, each in a new tab with an empty profile."""

    def __init__(self, chromium: Chromium, loader: Loading, timeout: float) -> None:
        self._chromium, self._loader, self._timeout = chromium, loader, timeout

    async def show(self, source: Source, *, screenshot: bool = False) -> View:
        """Raises NotRendered. A crash gets a second try, as it may have been another page's doing."""
        with suppress(Error):
            return await self._show(source, screenshot)
        try:
            return await self._show(source, screenshot)
        except Error:
            raise NotRendered("it crashed its tab") from None

    async def _show(self, source: Source, screenshot: bool) -> View:
        async with self._chromium.profile() as context:
            return await _Tab(source, self._loader, self._timeout).show(context, screenshot)


class _Tab:
    """One tab, from opening its page to taking the snapshot."""

    _session: CDPSession
    _traffic: Traffic

    def __init__(self, source: Source, loader: Loading, timeout: float) -> None:
        self._source, self._loader, self._timeout = source, loader, timeout
        self._clock = Clock(timeout)
        self._responded_at = 0.0  # by the clock
        self._world = 0
        self._has_crashed = False

    async def show(self, context: BrowserContext, screenshot: bool) -> View:
        page = await context.new_page()
        page.on("crash", self._crashed)
        page.on("close", self._crashed)
        self._session = await context.new_cdp_session(page)
        frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._traffic = Traffic(self._session, frame, self._source, self._loader, self._clock)
        await self._traffic.start()
        self._responded_at = self._clock.spent
        looking = asyncio.create_task(self._look(frame, screenshot))
        try:
            while not (await asyncio.wait([looking], timeout=POLL_SECONDS))[0]:
                self._check_health()
            if self._traffic.error:
                raise self._traffic.error
            return looking.result()
        finally:
            looking.cancel()
            await asyncio.gather(looking, self._traffic.close(), return_exceptions=True)

    def _crashed(self, _: object) -> None:
        self._has_crashed = True

    def _check_health(self) -> None:
        if self._traffic.error:
            raise self._traffic.error
        if self._has_crashed:
            raise Error("The tab crashed.")
        if self._clock.spent - self._responded_at > self._timeout:
            raise NotRendered(f"it hung its tab for {self._timeout:g} s")

    async def _look(self, frame: str, screenshot: bool) -> View:
        await self._session.send("Page.navigate", {"url": self._source.url})
        # In a world of their own, our helpers are safe from what the page does to built-in objects.
        world = await self._session.send("Page.createIsolatedWorld", {"frameId": frame})
        self._world = world["executionContextId"]
        await self._evaluate(_helpers())
        until = self._clock.spent + SETTLING_SECONDS
        await self._settle(QUIET_SECONDS, until)
        await self._scroll(max(until, self._clock.spent + SETTLING_SECONDS / 2))
        picture = await self._screenshot() if screenshot else None
        taken = await self._snapshot(self._traffic.departure)
        further = await self._fragment_routes()
        traffic = self._traffic
        return View(
            taken["markup"],
            taken["text"],
            taken["hasShadowRoots"],
            picture,
            tuple(traffic.loads[url] for url in sorted(traffic.loads)),
            tuple(traffic.destinations),
            further,
            traffic.shortfall or ("some of its requests got no answer in time" if self._is_starved else ""),
        )

    @property
    def _is_starved(self) -> bool:
        return self._clock.waiting > 0 and self._clock.spent > SETTLING_SECONDS

    async def _settle(self, quiet: float, until: float) -> None:
        """Wait until neither the requests nor the content have changed for `quiet` seconds."""
        while self._clock.spent < until:
            still = min(await self._evaluate("secondsStill()"), self._clock.quiet_seconds)
            if still >= quiet:
                return
            await asyncio.sleep(max(quiet - still, POLL_SECONDS / 2))

    async def _scroll(self, until: float) -> None:
        """Go down a screen at a time. At the end a page may load more, and so get a new end."""
        has_moved = False
        for _ in range(MOST_SCREENS):
            if self._clock.spent >= until:
                break
            if await self._evaluate("scrollOn()"):
                has_moved = True
            elif has_moved:
                await self._settle(QUIET_SECONDS_AFTER_A_STEP, until)
                has_moved = False
            else:
                break
        if has_moved:
            await self._settle(QUIET_SECONDS_AFTER_A_STEP, until)
        await self._evaluate("scrollBack()")

    async def _fragment_routes(self) -> tuple[str, ...]:
        """Routes behind `#/` are not URLs of their own, but need their code and data to be saved."""
        markups = []
        until = self._clock.spent + 3 * SETTLING_SECONDS
        for _ in range(MOST_FRAGMENT_ROUTES):
            if self._clock.spent >= until or not await self._evaluate("nextFragmentRoute()"):
                break
            await self._settle(QUIET_SECONDS_AFTER_A_STEP, min(until, self._clock.spent + 2))
            markups.append((await self._snapshot(None))["markup"])
        return tuple(markups)

    async def _snapshot(self, departure: str | None) -> Any:
        arguments = json.dumps([self._source.url, departure, limits.PARSED_BYTES // 4])
        if taken := await self._evaluate(f"snapshot(...{arguments})"):
            return taken
        raise NotRendered("its scripts made it too large")

    async def _screenshot(self) -> bytes:
        options = {"format": "jpeg", "quality": JPEG_QUALITY}
        return base64.b64decode((await self._session.send("Page.captureScreenshot", options))["data"])

    async def _evaluate(self, expression: str) -> Any:
        result = await self._session.send(
            "Runtime.evaluate",
            {"expression": expression, "contextId": self._world, "awaitPromise": True, "returnByValue": True},
        )
        self._responded_at = self._clock.spent
        if "exceptionDetails" in result:
            problem = result["result"].get("description", "").partition("\n")[0]
            raise NotRendered(f"its content could not be read ({problem})")
        return result["result"].get("value")
