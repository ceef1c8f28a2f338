"""A visit that goes on in the browser once the plain visit has fetched and read a page."""

from collections.abc import Callable
from dataclasses import replace
from typing import Self

from archiver import documents
from archiver.documents import Document
from archiver.mediatypes import HTML
from archiver.model.compression import unpack
from archiver.model.outcome import Extracted, Outcome, QueuedUrl
from archiver.model.records import Cause, Response, State
from archiver.plugins.hooks import HookFailed, Hooks
from archiver.processing.extract import ExtractOptions, document_of, edited_by
from archiver.render.browser import Chromium
from archiver.render.model import Loading, NotRendered, Source
from archiver.render.reading import as_document, packed, with_view
from archiver.render.routes import Route, Routes
from archiver.render.tab import Tabs
from archiver.scope.patterns import UrlPatterns
from archiver.scope.rules import PAGE_ROLES
from archiver.settings import Settings
from archiver.visit.visitor import HttpVisitor, afresh


class Renderer:
    """A visitor that also shows each page in Chromium, which runs while this context manager is open."""

    def __init__(
        self,
        settings: Settings,
        rules: ExtractOptions,
        hooks: Hooks,
        plain: HttpVisitor,
        loader: Loading,
        notice: Callable[[str], None],
        tab_count: int,
    ) -> None:
        self._wanted, self._rules, self._hooks = settings.render, rules, hooks
        self._plain, self._notice = plain, notice
        self._only = UrlPatterns(_with_a_positive(settings.render.render_only))
        self._chromium = Chromium(settings.render.browser, settings.politeness.user_agent, tab_count)
        self._tabs = Tabs(self._chromium, loader, settings.politeness.timeout)
        self._routes = Routes(self._tabs, loader)

    async def __aenter__(self) -> Self:
        try:
            await self._chromium.start()
        except BaseException:
            await self._chromium.aclose()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._chromium.aclose()

    async def visit(self, queued: QueuedUrl) -> Outcome:
        if not self._is_for_the_browser(queued):
            return await self._plain.visit(queued)
        remarks: list[str] = []

        async def render(response: Response, document: Document, extracted: Extracted) -> Extracted | None:
            info = extracted.info
            if not documents.is_page(document.media_type) or info.unparsed or info.challenge:
                return extracted
            try:
                return await self._rendered(queued, response, document, extracted, remarks)
            except NotRendered as problem:
                remarks.append(f"was not rendered, because {problem}; its plain copy is saved")
                return _like_its_copy(queued, response, extracted)

        outcome = await self._plain.visit(afresh(queued), render)
        outcome = replace(outcome, queued=queued)
        if outcome.status == 404 and outcome.state is State.DEAD and self._rules.site.owns(queued.url):
            outcome = await self._as_route(outcome, remarks)
        if remarks:
            self._notice(f"{queued.url} {remarks[0]}. --update tries again.")
            return replace(outcome, reason=outcome.reason or f"it {remarks[0]}")
        return outcome

    def _is_for_the_browser(self, queued: QueuedUrl) -> bool:
        may_be_page = queued.roles & PAGE_ROLES and (
            not queued.copy or documents.is_page(queued.copy.media_type)
        )
        is_chosen = not self._only or self._only.match(queued.url)
        return bool(may_be_page and is_chosen and not queued.url.startswith("ftp:"))

    async def _rendered(
        self,
        queued: QueuedUrl,
        response: Response,
        document: Document,
        extracted: Extracted,
        remarks: list[str],
    ) -> Extracted | None:
        body = edited_by("preprocess_html", document, self._hooks).body
        content_type = f"{document.media_type}; charset={extracted.info.encoding or 'utf-8'}"
        source = Source(response.url, queued.url, body, content_type)
        view = await self._tabs.show(source, screenshot=self._wanted.screenshots)
        # A snapshot is HTML, and an XHTML page's file must stay XML.
        snapshot = self._wanted.render_snapshot and document.media_type == HTML
        rendered = await with_view(
            extracted, view, queued.url, self._rules, self._plain.extract, snapshot=snapshot
        )
        if rendered and view.shortfall:
            remarks.append(f"may be incomplete, because {view.shortfall}")
            if queued.copy and queued.copy.snapshot:
                return _like_its_copy(queued, response, rendered)
        return rendered

    async def _as_route(self, missing: Outcome, remarks: list[str]) -> Outcome:
        """The record keeps the server's 404, and the mirror shows the application."""
        queued, response, original = missing.queued, missing.response, missing.extracted.packed
        if response is None or original is None:
            return missing
        error_page = document_of(unpack(original), queued.url, missing.media_type, response.headers, None)
        try:
            route = await self._routes.find(response.url, error_page, screenshot=self._wanted.screenshots)
            extracted = route and await self._extract_route(route, queued.url)
        except NotRendered as problem:
            remarks.append(f"could not be tried as a route of the application, because {problem}")
            return _failed(missing, Cause.TIMEOUT, f"it {remarks[0]}") if queued.copy else missing
        except HookFailed as failure:
            return _failed(missing, Cause.PLUGIN, str(failure))
        if not (route and extracted and extracted.has_words):
            return missing
        if route.view.shortfall:
            remarks.append(f"may be incomplete, because {route.view.shortfall}")
        copy = queued.copy
        if copy and copy.is_current and (copy.fingerprint == extracted.info.fingerprint or remarks):
            return Outcome(queued, State.SAVED, response, HTML, Extracted(packed=original), is_unchanged=True)
        return Outcome(queued, State.SAVED, response, HTML, replace(extracted, packed=original))

    async def _extract_route(self, route: Route, url: str) -> Extracted | None:
        shell = as_document(route.shell, url)
        extracted = await self._plain.extract(shell)
        if extracted is None:
            return None
        snapshot = self._wanted.render_snapshot
        rendered = await with_view(
            extracted, route.view, url, self._rules, self._plain.extract, snapshot=snapshot
        )
        return rendered and replace(rendered, snapshot=rendered.snapshot or packed(shell.body))


def _with_a_positive(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """Exceptions alone mean every page but those."""
    has_only_exceptions = patterns and all(pattern.startswith("!") for pattern in patterns)
    return ("*", *patterns) if has_only_exceptions else patterns


def _like_its_copy(queued: QueuedUrl, response: Response, extracted: Extracted) -> Extracted:
    """Take the fingerprint of an unchanged original's copy, so that a failed rendering replaces nothing."""
    copy = queued.copy
    if copy is None or response.body is None or copy.digest != response.body.digest:
        return extracted
    return replace(extracted, info=replace(extracted.info, fingerprint=copy.fingerprint), has_words=True)


def _failed(missing: Outcome, cause: Cause, reason: str) -> Outcome:
    missing.discard()
    return Outcome(missing.queued, State.FAILED, rule=cause.value, reason=reason)
