"""A visit that goes on in the browser once the plain visit has fetched and read a page."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace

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
    def __init__(
        self,
        settings: Settings,
        rules: ExtractOptions,
        hooks: Hooks,
        plain: HttpVisitor,
        tabs: Tabs,
        routes: Routes,
        notice: Callable[[str], None],
    ) -> None:
        self._wanted, self._rules, self._hooks = settings.render, rules, hooks
        self._plain, self._tabs, self._routes, self._notice = plain, tabs, routes, notice
        self._only = UrlPatterns(_with_a_positive(settings.render.render_only))

    async def visit(self, queued: QueuedUrl) -> Outcome:
        if not self._is_for_the_browser(queued):
            return await self._plain.visit(queued)
        remarks: list[str] = []

        async def look_again(answer: Response, document: Document, extracted: Extracted) -> Extracted | None:
            info = extracted.info
            if not documents.is_page(document.media_type) or info.unparsed or info.challenge:
                return extracted
            try:
                return await self._rendered(queued, answer, document, extracted, remarks)
            except NotRendered as problem:
                remarks.append(f"was not rendered, because {problem}; its plain copy is saved")
                return _like_its_copy(queued, answer, extracted)

        outcome = await self._plain.visit(afresh(queued), look_again)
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
        answer: Response,
        document: Document,
        extracted: Extracted,
        remarks: list[str],
    ) -> Extracted | None:
        body = edited_by("preprocess_html", document, self._hooks).body
        content_type = f"{document.media_type}; charset={extracted.info.encoding or 'utf-8'}"
        source = Source(answer.url, queued.url, body, content_type)
        view = await self._tabs.show(source, screenshot=self._wanted.screenshots)
        # A snapshot is HTML, and an XHTML page's file must stay XML.
        snapshot = self._wanted.render_snapshot and document.media_type == HTML
        rendered = await with_view(
            extracted, view, queued.url, self._rules, self._plain.extract, snapshot=snapshot
        )
        if rendered and view.shortfall:
            remarks.append(f"may be incomplete, because {view.shortfall}")
            if queued.copy and queued.copy.snapshot:
                return _like_its_copy(queued, answer, rendered)
        return rendered

    async def _as_route(self, missing: Outcome, remarks: list[str]) -> Outcome:
        """The record keeps the server's 404, and the mirror shows the application."""
        queued, answer, original = missing.queued, missing.response, missing.extracted.packed
        if answer is None or original is None:
            return missing
        error_page = document_of(unpack(original), queued.url, missing.media_type, answer.headers, None)
        try:
            route = await self._routes.find(answer.url, error_page, screenshot=self._wanted.screenshots)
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
            return Outcome(queued, State.SAVED, answer, HTML, Extracted(packed=original), is_unchanged=True)
        return Outcome(queued, State.SAVED, answer, HTML, replace(extracted, packed=original))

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


@asynccontextmanager
async def rendering(
    settings: Settings,
    rules: ExtractOptions,
    hooks: Hooks,
    plain: HttpVisitor,
    loader: Loading,
    notice: Callable[[str], None],
    tab_count: int,
) -> AsyncIterator[Renderer]:
    chromium = Chromium(settings.render.browser, settings.politeness.user_agent, tab_count)
    async with aclosing(chromium):
        await chromium.start()
        tabs = Tabs(chromium, loader, settings.politeness.timeout)
        yield Renderer(settings, rules, hooks, plain, tabs, Routes(tabs, loader), notice)


def _with_a_positive(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """Exceptions alone mean every page but those."""
    has_only_exceptions = patterns and all(pattern.startswith("!") for pattern in patterns)
    return ("*", *patterns) if has_only_exceptions else patterns


def _like_its_copy(queued: QueuedUrl, answer: Response, extracted: Extracted) -> Extracted:
    """A rendering that went wrong does not replace the copy of an original that is unchanged."""
    copy = queued.copy
    if copy is None or answer.body is None or copy.digest != answer.body.digest:
        return extracted
    return replace(extracted, info=replace(extracted.info, fingerprint=copy.fingerprint), has_words=True)


def _failed(missing: Outcome, cause: Cause, reason: str) -> Outcome:
    missing.discard()
    return Outcome(missing.queued, State.FAILED, rule=cause.value, reason=reason)
