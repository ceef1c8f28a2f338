"""Responding to the requests of one tab.

This uses the DevTools protocol, because Playwright's own routes let the request after a redirect pass.
"""

import base64
import re
from contextlib import suppress

from playwright.async_api import CDPSession, Error

from archiver import documents
from archiver.model.records import Headers
from archiver.model.site import Link
from archiver.render.clock import Clock
from archiver.render.interceptor import Event, Interceptor
from archiver.render.model import Kind, Loaded, Loading, ResourceRequest, Source
from archiver.visit.requester import declared_type

MOST_REQUESTS = 2_000
KINDS = {
    "Document": Kind.FRAME,
    "Script": Kind.CODE,
    "Fetch": Kind.DATA,
    "XHR": Kind.DATA,
    "Media": Kind.MEDIA,
}
NEVER_SENT = ("EventSource", "Ping", "CSPViolationReport")
# The fetcher sets these itself, or they are the same on every request.
NOT_FORWARDED = re.compile(
    r"user-agent|referer|origin|cookie|host|range|accept-(encoding|language)|cache-control|pragma|priority"
    r"|connection|content-(type|length)|(sec|if|proxy|upgrade)-.*",
    re.IGNORECASE,
)
# They describe the bytes on the wire, or would have the browser act by itself.
NOT_SHOWN = re.compile(
    r"content-(encoding|length|disposition)|transfer-encoding|connection|set-cookie2?|alt-svc|refresh"
    r"|report(-to|ing-endpoints)|nel|www-authenticate|strict-transport-security",
    re.IGNORECASE,
)


class Traffic(Interceptor):
    """The requests of one tab. It intercepts them, responds through the loader and notes what was loaded."""

    def __init__(self, session: CDPSession, main_frame: str, source: Source, loader: Loading, clock: Clock):
        super().__init__(session)
        self._main_frame, self._source = main_frame, source
        self._loader, self._clock = loader, clock
        self._has_arrived = False
        self._requests = 0
        self._cookies_from = {source.url: None}
        self.loads: dict[str, tuple[Link, Kind, bool]] = {}
        self.destinations: dict[str, None] = {}
        self.departure: str | None = None  # where the page sent its own tab
        self.shortfall = ""

    async def start(self) -> None:
        self._session.on("Page.navigatedWithinDocument", self._moved)
        self._session.on("Page.windowOpen", self._moved)
        await self._session.send("Page.enable")
        await super().start()

    def _moved(self, event: Event) -> None:
        if len(self.destinations) < MOST_REQUESTS:
            self.destinations[event["url"]] = None

    async def _respond(self, event: Event) -> None:
        await reply(self._session, event, await self._loaded(event))

    async def _loaded(self, event: Event) -> Loaded:
        request, kind = event["request"], KINDS.get(event["resourceType"], Kind.OTHER)
        headers = {name.lower(): value for name, value in request["headers"].items()}
        if kind is Kind.FRAME and event["frameId"] == self._main_frame:
            return self._navigation(request)
        if request["method"] == "OPTIONS" and "access-control-request-method" in headers:
            return Loaded(status=204, headers=permission(headers))
        is_stream = event["resourceType"] in NEVER_SENT or headers.get("accept") == "text/event-stream"
        if request["method"] != "GET" or is_stream or not request["url"].startswith(("http:", "https:")):
            return Loaded()
        if request["url"].endswith("/favicon.ico") and event["resourceType"] == "Other":
            return Loaded()  # the browser wants this by itself; the page did not name it
        self._requests += 1
        if self._requests > MOST_REQUESTS:
            self.shortfall = f"it made over {MOST_REQUESTS:,} requests"
            return Loaded()
        own_headers = set_by_script(headers) if kind is Kind.DATA else ()
        page, referrer = self._source.recorded_url, headers.get("referer")
        return await self._load(
            ResourceRequest(request["url"], kind, page, own_headers, referrer, tuple(self._cookies_from))
        )

    async def _load(self, resource: ResourceRequest) -> Loaded:
        with self._clock.waiting_for_a_response():
            loaded = await self._loader.load(resource)
        if loaded.sets_cookie_at:
            self._cookies_from[loaded.sets_cookie_at] = None
        if loaded.link:
            is_page = documents.is_page(declared_type(loaded.headers))
            self.loads.setdefault(loaded.link.url, (loaded.link, resource.kind, is_page))
        if loaded.failure and resource.kind in (Kind.CODE, Kind.DATA):
            self.shortfall = f"{resource.url} failed: {loaded.failure.rstrip('.')}"
        return loaded

    def _navigation(self, request: Event) -> Loaded:
        """Serve the page. A later navigation becomes a link, and gets 204, which keeps the tab in place."""
        if not self._has_arrived:
            self._has_arrived = True
            return Loaded(None, 200, (("Content-Type", self._source.content_type),), self._source.body)
        if request["method"] == "GET" and request["url"] != self._source.url:
            self.departure = self.departure or request["url"]
            self._moved(request)
        return Loaded(status=204)


async def reply(session: CDPSession, paused: Event, loaded: Loaded) -> None:
    """Let a paused request end with this response, or fail."""
    message: Event = {"requestId": paused["requestId"]}
    with suppress(Error):  # the page may have given the request up
        if loaded.status:
            message |= {
                "responseCode": loaded.status,
                "responsePhrase": "OK" if loaded.status < 300 else "-",
                "responseHeaders": [
                    {"name": name, "value": value}
                    for name, value in loaded.headers
                    if not NOT_SHOWN.fullmatch(name) and value.isprintable()
                ],
                "body": base64.b64encode(loaded.body).decode(),
            }
            await session.send("Fetch.fulfillRequest", message)
        else:
            await session.send("Fetch.failRequest", message | {"errorReason": "BlockedByClient"})


def set_by_script(headers: dict[str, str]) -> Headers:
    return tuple(
        (name.title(), value)
        for name, value in sorted(headers.items())
        if not NOT_FORWARDED.fullmatch(name) and (name, value) != ("accept", "*/*")
    )


def permission(preflight: dict[str, str]) -> Headers:
    """Only GET is sent, so a CORS preflight is granted here. The real response's CORS headers still count."""
    return (
        ("Access-Control-Allow-Origin", preflight.get("origin", "*")),
        ("Access-Control-Allow-Headers", preflight.get("access-control-request-headers", "*")),
        ("Access-Control-Allow-Credentials", "true"),
    )
