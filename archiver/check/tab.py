"""One tab of the check: going to an address, waiting until the page is at rest, and looking at it."""

import asyncio
import base64
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.async_api import BrowserContext, CDPSession, Error, Page, WebSocket

from archiver.check.model import Action, Miss, Request, Sight, Step, Why, Width
from archiver.check.places import Location
from archiver.check.traffic import Traffic
from archiver.check.words import words_of
from archiver.render.clock import Clock

POLL_SECONDS = 0.05
JPEG_QUALITY = 55
THUMBNAIL = (64, 40)
ATTEMPTS = 8  # at a call into a page that keeps being replaced


class Unresponsive(Exception):
    """The error of a page that hung or crashed its tab. The message says which."""


@cache
def _helpers() -> str:
    sources = files("archiver.render") / "watch.js", files("archiver.check") / "reader.js"
    return "\n".join(source.read_text(encoding="utf-8") for source in sources)


@asynccontextmanager
async def open_tab(
    context: BrowserContext, location: Location, url: str, width: Width, timeout: float
) -> AsyncIterator["Tab"]:
    page = await context.new_page()
    if width is not Width.DESKTOP:
        await page.set_viewport_size({"width": width.value[0], "height": width.value[1]})
    session = await context.new_cdp_session(page)
    frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    clock = Clock(timeout)
    traffic = Traffic(session, frame, location, url, clock)
    await traffic.start()
    await session.send("Page.enable")
    try:
        yield Tab(page, session, frame, traffic, clock, url, timeout)
    finally:
        await traffic.close()
        if traffic.error:
            raise traffic.error


class Tab:
    """A tab whose requests are all answered by us."""

    def __init__(
        self,
        page: Page,
        session: CDPSession,
        frame: str,
        traffic: Traffic,
        clock: Clock,
        url: str,
        timeout: float,
    ) -> None:
        self.page, self.traffic = page, traffic
        self._session, self._frame, self._clock = session, frame, clock
        self._url, self._timeout = url, timeout
        self._world: int | None = None
        self._errors: list[str] = []
        self._is_plain_link = False
        page.on("pageerror", lambda error: self._errors.append(error.message.partition("\n")[0][:300]))
        page.on("websocket", self._socket_opened)
        session.on("Page.frameNavigated", self._navigated)
        session.on("Page.frameRequestedNavigation", self._leaving)

    async def go(self, address: str) -> None:
        self.traffic.may_navigate = True
        await self._send("Page.navigate", {"url": address})

    async def settle(self, quiet: float, most: float) -> bool:
        """Wait until neither requests nor content have changed for `quiet` seconds. False if they go on."""
        began, until = time.monotonic(), self._clock.spent + most
        while self._clock.spent < until:
            at_rest = await self.call("secondsAtRest")
            still = min(at_rest, self._clock.quiet_seconds, time.monotonic() - began)
            if still >= quiet:
                return True
            await asyncio.sleep(max(quiet - still, POLL_SECONDS))
        return False

    async def look(self) -> Sight:
        seen = await self.call("look")
        visible = words_of(seen["visible"])
        return Sight(
            seen["address"],
            visible | words_of(seen["hidden"]),
            visible,
            seen["elements"],
            seen["images"],
            seen["state"],
            frozenset(seen["broken"]),
        )

    async def end_step(self, action: Action, before: Sight) -> Step:
        """What has happened since the last step ended."""
        after, traffic = await self.look(), self.traffic
        misses, errors = tuple(dict.fromkeys(traffic.misses)), tuple(dict.fromkeys(self._errors))
        step = Step(
            action, before, after, misses, errors, traffic.navigations, self._is_plain_link, traffic.document
        )
        self._is_plain_link = False
        traffic.misses, traffic.navigations, traffic.document, self._errors = [], 0, b"", []
        return step

    async def screenshot(self) -> tuple[bytes, bytes]:
        """A JPEG of the window, and its thumbnail."""
        taken = await self._send("Page.captureScreenshot", {"format": "jpeg", "quality": JPEG_QUALITY})
        thumbnail = await self.call("thumbnail", taken["data"], *THUMBNAIL)
        return base64.b64decode(taken["data"]), base64.b64decode(thumbnail)

    async def call(self, function: str, *arguments: object) -> Any:
        """Call one of our functions in the page, or in the page that replaces it meanwhile."""
        options = {"expression": f"{function}(...{json.dumps(arguments)})", "awaitPromise": True}
        for _ in range(ATTEMPTS):
            with suppress(Error):
                world = self._world or await self._new_world()
                done = await self._send(
                    "Runtime.evaluate", options | {"contextId": world, "returnByValue": True}
                )
                if "exceptionDetails" not in done:
                    return done["result"].get("value")
            self._world = None
            await asyncio.sleep(POLL_SECONDS)
        raise Unresponsive("it crashed its tab, or its content could not be read")

    async def _new_world(self) -> int:
        """In a world of their own, our functions are safe from what the page does to built-in objects."""
        made = await self._send("Page.createIsolatedWorld", {"frameId": self._frame})
        world: int = made["executionContextId"]
        await self._send("Runtime.evaluate", {"expression": _helpers(), "contextId": world})
        self._world = world
        return world

    async def _send(self, method: str, options: dict[str, Any]) -> Any:
        """Send a command. Waiting for the live site does not count towards its time-out."""
        sending = asyncio.ensure_future(self._session.send(method, options))
        until = self._clock.spent + self._timeout
        try:
            while not (await asyncio.wait([sending], timeout=1))[0]:
                if self._clock.spent > until or self.traffic.error:
                    raise Unresponsive(f"it hung its tab for {self._timeout:g} s")
            return sending.result()
        finally:
            sending.cancel()

    def _navigated(self, event: dict[str, Any]) -> None:
        if event["frame"]["id"] == self._frame:
            self._world = None

    def _leaving(self, event: dict[str, Any]) -> None:
        if event["frameId"] == self._frame:
            self._is_plain_link = event["reason"] == "anchorClick"

    def _socket_opened(self, socket: WebSocket) -> None:
        request = Request(socket.url, "WebSocket", self._url, is_stream=True)
        self.traffic.misses.append(Miss(socket.url, request, Why.NEEDS_SERVER, "it is a WebSocket"))
