"""One URL to one Outcome. A visit never touches the database."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from archiver import documents, limits, redirects
from archiver.documents.formats import TOO_LARGE
from archiver.examining import ReadingRules, document_of, examine
from archiver.fetch import Fetcher
from archiver.filetypes import SkippedTypes
from archiver.hooks import Decision, HookFailed, Hooks
from archiver.manners import Manners
from archiver.outcome import Examined, Outcome, Ticket
from archiver.packing import pack
from archiver.records import Cause, Failure, Headers, Reading, Request, Response, Role, State, header
from archiver.scope import CERTAIN_ROLES, PAGE_ROLES, Refusal, Rule
from archiver.settings import Settings
from archiver.urls import split
from archiver.workers import WorkerDied, Workers

SNIFFED_BYTES = 1024
SELF_REDIRECTS = 4
FINAL_CAUSES = {
    Cause.TOO_LARGE: Rule.FILE_SIZE,
    Cause.BOMB: Rule.INPUT_LIMIT,
    Cause.PRIVATE_ADDRESS: Rule.PRIVATE_ADDRESS,
}


class Visiting(Protocol):
    """A way to run visits: here, in a browser or on other machines."""

    async def visit(self, ticket: Ticket) -> Outcome: ...


class Visitor:
    def __init__(
        self,
        settings: Settings,
        rules: ReadingRules,
        fetcher: Fetcher,
        manners: Manners,
        workers: Workers,
        hooks: Hooks,
        is_inside: Callable[[str], bool],
    ) -> None:
        self._settings, self._rules, self._site = settings, rules, rules.site
        self._fetcher, self._manners, self._workers, self._hooks = fetcher, manners, workers, hooks
        self._is_inside = is_inside
        self._skipped_types = SkippedTypes(settings.filters.skip_types)
        self.prefetched: dict[str, Response] = {}  # answers that discovery got, by recorded URL

    async def visit(self, ticket: Ticket) -> Outcome:
        try:
            outcome = await self._visit(ticket)
        except HookFailed as failure:
            return Outcome(ticket, State.FAILED, rule=Cause.PLUGIN.value, reason=str(failure))
        is_missing = outcome.state in (State.DEAD, State.FAILED) or documents.is_page(outcome.media_type)
        is_guess = ticket.roles & Role.GUESS.value and not ticket.roles & CERTAIN_ROLES
        if is_guess and is_missing and not (ticket.copy or outcome.host_down):
            outcome.discard()
            return _skipped(ticket, Refusal(Rule.GUESS, "a script seemed to name it, but it is not there"))
        return outcome

    async def _visit(self, ticket: Ticket) -> Outcome:
        url = self._site.request_url(ticket.url, ticket.written)
        answer = self.prefetched.pop(ticket.url, None) or await self._ask(ticket, url)
        if isinstance(answer, Response) and answer.status == 404:
            answer = await self._under_other_name(ticket, answer)
        if isinstance(answer, Refusal):
            return _skipped(ticket, answer)
        if isinstance(answer, Failure):
            return self._failed(ticket, answer)
        if answer.status == 304 and ticket.copy:
            return Outcome(ticket, State.SAVED, answer, ticket.copy.media_type, is_unchanged=True)
        if 300 <= answer.status < 400:
            return self._redirected(ticket, answer)
        if answer.status >= 400:
            return await self._refused(ticket, answer)
        try:
            return await self._received(ticket, answer)
        except BaseException:
            if answer.body:
                answer.body.discard()
            raise

    async def _ask(self, ticket: Ticket, url: str) -> Response | Failure | Refusal:
        """Fetch a URL, through any redirects that only spell it differently or set a cookie."""
        asked = set()
        while True:
            asked.add((url, self._fetcher.cookie_changes))
            answer = await self._ask_once(ticket, url)
            target = redirects.target_of(url, answer.location) if isinstance(answer, Response) else None
            if target is None or self._site.canonical(target[0]) != ticket.url:
                return answer
            url = target[0]
            if (url, self._fetcher.cookie_changes) in asked or len(asked) > SELF_REDIRECTS:
                return answer

    async def _ask_once(self, ticket: Ticket, url: str) -> Response | Failure | Refusal:
        allowed = await self._manners.allows(url)
        if isinstance(allowed, Failure):
            return allowed
        if not allowed:
            return Refusal(Rule.ROBOTS, "robots.txt forbids it; --no-robots is for your own site")
        headers: dict[str, str] = {}
        if "send_header" in self._hooks and not self._hooks.send_header(url, headers):
            return Refusal(Rule.PLUGIN, "a plugin's send_header refused it")
        copy = ticket.copy if ticket.copy and ticket.copy.is_current else None
        sizes = [size for size in (self._settings.limits.max_file_size, ticket.max_size) if size is not None]
        request = Request(
            url,
            tuple(headers.items()),
            etag=copy.etag if copy else None,
            last_modified=copy.last_modified if copy else None,
            max_size=min(sizes, default=None),
            is_witness=ticket.is_witness,
        )
        declined: list[Refusal | HookFailed] = []

        def wants_body(status: int, headers: Headers) -> bool:
            try:
                declined.extend(filter(None, [self._refusal_of(url, status, headers)]))
            except HookFailed as failure:
                declined.append(failure)
            return not declined and not self._is_only_listed(status, headers)

        answer = await self._fetcher.fetch(request, wants_body)
        if declined and isinstance(declined[0], HookFailed):
            raise declined[0]
        return next((refusal for refusal in declined if isinstance(refusal, Refusal)), answer)

    def _refusal_of(self, url: str, status: int, headers: Headers) -> Refusal | None:
        if "receive_header" in self._hooks:
            named = {name.lower(): value for name, value in headers}
            if self._hooks.decide("receive_header", url=url, status=status, headers=named) is Decision.REFUSE:
                return Refusal(Rule.PLUGIN, "a plugin's receive_header refused it")
        is_filtered = status < 300 and self._settings.filters.skip_types
        if is_filtered and (name := self._skipped_types.match_type(_declared_type(headers))):
            return Refusal(Rule.SKIP_TYPES, f"its type matches --skip-types {name}")
        return None

    def _is_only_listed(self, status: int, headers: Headers) -> bool:
        """A dry run needs no body that cannot lead anywhere."""
        if not self._settings.update.dry_run or status >= 300:
            return False
        kind = _declared_type(headers)
        return bool(kind) and not kind.startswith("text/") and not documents.is_document(kind)

    async def _under_other_name(self, ticket: Ticket, missing: Response) -> Response:
        url = self._site.other_name(ticket.written)
        answer = await self._ask_once(ticket, url) if url else None
        if not isinstance(answer, Response):
            return missing
        target = redirects.target_of(answer.url, answer.location)
        comes_back = target is not None and self._site.canonical(target[0]) == ticket.url
        return answer if answer.status < 400 and not comes_back else missing

    def _failed(self, ticket: Ticket, failure: Failure) -> Outcome:
        most = self._settings.limits.max_file_size
        if (
            failure.cause is Cause.TOO_LARGE
            and ticket.max_size is not None
            and (most is None or ticket.max_size < most)
        ):
            return Outcome(ticket, State.PENDING)
        if failure.cause in FINAL_CAUSES:
            return _skipped(ticket, Refusal(FINAL_CAUSES[failure.cause], failure.message))
        return Outcome(
            ticket,
            State.DEAD if failure.cause is Cause.BAD_URL else State.FAILED,
            rule=failure.cause.value,
            reason=failure.message,
            failure_status=failure.status,
            host_down=failure.host_down and self._site.owns(ticket.url),
        )

    def _redirected(self, ticket: Ticket, answer: Response) -> Outcome:
        target = redirects.target_of(answer.url, answer.location)
        if target is None:
            return Outcome(ticket, State.DEAD, answer, reason=f"HTTP {answer.status} that leads nowhere")
        link = self._site.link(target[0], ticket.roles)
        if link.url == ticket.url:
            return Outcome(ticket, State.DEAD, answer, reason="redirect loop")
        return Outcome(ticket, State.REDIRECT, answer, redirect=link, fragment=target[1])

    async def _refused(self, ticket: Ticket, answer: Response) -> Outcome:
        body = answer.body.read() if answer.body else None
        media_type = _media_type(ticket, answer)
        if body and answer.status == 403 and documents.is_page(media_type):
            reading = documents.read(document_of(body, ticket.url, media_type, answer.headers, None))
            if reading.challenge:
                return _challenged(ticket, answer, reading.challenge)
        examined = Examined(packed=None if body is None else pack(body))
        return Outcome(ticket, State.DEAD, answer, media_type, examined, reason=f"HTTP {answer.status}")

    async def _received(self, ticket: Ticket, answer: Response) -> Outcome:
        body, copy = answer.body, ticket.copy
        media_type = _media_type(ticket, answer)
        saved = Outcome(ticket, State.SAVED, answer, media_type)
        if body is None:
            return saved
        is_same = copy is not None and copy.is_current and copy.media_type == media_type
        is_readable = documents.is_document(media_type) and body.size <= limits.PARSED_BYTES
        if copy and is_same and copy.digest == body.digest:
            return replace(saved, is_unchanged=True)
        if documents.is_page(media_type) and (refusal := self._unwanted_page(ticket, answer)):
            body.discard()
            return refusal
        if not is_readable:
            unparsed = TOO_LARGE if documents.is_document(media_type) else None
            return replace(saved, examined=Examined(Reading(unparsed=unparsed)))
        examined = await self._examine(
            document_of(body.read(), ticket.url, media_type, answer.headers, ticket.encoding)
        )
        if examined is None:
            body.discard()
            return _skipped(ticket, Refusal(Rule.PLUGIN, "a plugin's check_html refused it"))
        if examined.packed is None:
            return replace(saved, examined=examined)
        body.discard()
        if examined.reading.challenge:
            return _challenged(ticket, answer, examined.reading.challenge)
        # From here on the compressed original is the only copy that is needed.
        saved = replace(
            saved, response=replace(answer, body=replace(body, data=None, file=None)), examined=examined
        )
        if not examined.has_words:
            onward = replace(
                examined, links=tuple(link for link in examined.links if link.roles & PAGE_ROLES)
            )
            reason = "its text does not pass --word-filter"
            return replace(
                saved, state=State.SKIPPED, examined=onward, rule=Rule.WORD_FILTER.value, reason=reason
            )
        if copy and is_same and copy.fingerprint and copy.fingerprint == examined.reading.fingerprint:
            return replace(saved, examined=Examined(packed=examined.packed), is_unchanged=True)
        return saved

    def _unwanted_page(self, ticket: Ticket, answer: Response) -> Outcome | None:
        if (
            ticket.copy
            and not documents.is_page(ticket.copy.media_type)
            and not self._settings.update.accept_changes
        ):
            reason = (
                f"it now answers with a page instead of {ticket.copy.media_type}; --accept-changes saves that"
            )
            return Outcome(
                ticket, State.FAILED, rule=Cause.WRONG_TYPE.value, reason=reason, failure_status=answer.status
            )
        if not ticket.roles & PAGE_ROLES and not self._is_inside(ticket.url):
            return _skipped(ticket, Refusal(Rule.OTHER_HOST, f"it is a page of {split(ticket.url).host}"))
        return None

    async def _examine(self, document: documents.Document) -> Examined | None:
        if self._hooks.touch_documents:
            return examine(document, self._rules, self._hooks)
        try:
            return await self._workers.run(len(document.body), examine, document, self._rules)
        except (WorkerDied, MemoryError, RecursionError):
            return Examined(Reading(unparsed="reading it used up the memory or crashed the parser"))


def _declared_type(headers: Headers) -> str:
    return (header(headers, "content-type") or "").partition(";")[0].strip().lower()


def _media_type(ticket: Ticket, answer: Response) -> str:
    head = answer.body.read(SNIFFED_BYTES) if answer.body else b""
    return documents.media_type(header(answer.headers, "content-type"), head, ticket.url, Role(ticket.roles))


def _skipped(ticket: Ticket, refusal: Refusal) -> Outcome:
    return Outcome(ticket, State.SKIPPED, rule=refusal.rule.value, reason=refusal.reason)


def _challenged(ticket: Ticket, answer: Response, whose: str) -> Outcome:
    reason = f"it answers with a bot challenge ({whose}); pass it in a browser and give --cookies-file"
    return Outcome(
        ticket, State.FAILED, rule=Cause.CHALLENGE.value, reason=reason, failure_status=answer.status
    )
