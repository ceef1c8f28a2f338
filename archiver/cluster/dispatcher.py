"""Sending each visit to a worker, and bringing its outcome home."""

import uuid
from dataclasses import replace
from pathlib import Path

from archiver import limits
from archiver.cluster.coordinator import Coordinator, Member
from archiver.cluster.rpc import ClusterError, LinkClosed
from archiver.model.outcome import Outcome, QueuedUrl
from archiver.model.records import Body, Cause, Response, State
from archiver.model.site import Site
from archiver.render.cache import Cache
from archiver.scope.rules import PAGE_ROLES
from archiver.visit.visitor import HttpVisitor

# Every visit that a worker holds is lost with it, so this is well above what bad luck brings.
WORKERS_A_VISIT = 5


class Dispatcher:
    """With a `cache`, files are visited here, because the tabs of all workers share them."""

    def __init__(
        self, coordinator: Coordinator, plain: HttpVisitor, site: Site, cache: Cache | None, folder: Path
    ) -> None:
        self._coordinator, self._plain, self._site, self._cache, self._folder = (
            coordinator,
            plain,
            site,
            cache,
            folder,
        )
        folder.mkdir(parents=True, exist_ok=True)

    async def visit(self, queued: QueuedUrl) -> Outcome:
        if self._cache and not queued.roles & PAGE_ROLES:
            return await self._plain.visit(queued)
        answer = self._plain.prefetched.pop(queued.url, None) or self._kept_for(queued)
        if answer and answer.body and (body := answer.body).file:
            if body.size > limits.PARSED_BYTES:  # it is here already, and there is nothing to read
                self._plain.prefetched[queued.url] = answer
                return await self._plain.visit(queued)
            answer = replace(answer, body=replace(body, data=body.read(), file=None))
            body.discard()
        for _ in range(WORKERS_A_VISIT):
            member = await self._coordinator.least_busy()
            member.visits += 1
            try:
                return await self._with_its_file(member, await member.link.call("visit", queued, answer))
            except LinkClosed:
                continue
            except ClusterError as error:
                raise ClusterError(f"The worker {member.name} cannot go on: {error}") from None
            finally:
                member.visits -= 1
        reason = f"{WORKERS_A_VISIT} workers died while they were visiting it"
        return Outcome(queued, State.FAILED, rule=Cause.CONNECTION.value, reason=reason)

    def _kept_for(self, queued: QueuedUrl) -> Response | None:
        if self._cache is None:
            return None
        return self._cache.kept_for(queued, self._site.request_url(queued.url, queued.written))

    async def _with_its_file(self, member: Member, outcome: Outcome) -> Outcome:
        answer = outcome.response
        if answer is None or answer.body is None or answer.body.file is None:
            return outcome
        try:
            file = await self._download(member, answer.body)
        finally:
            member.link.tell("discard", answer.body.file)
        return replace(outcome, response=replace(answer, body=replace(answer.body, file=file)))

    async def _download(self, member: Member, body: Body) -> Path:
        file = self._folder / uuid.uuid4().hex
        try:
            with file.open("wb") as stream:
                while stream.tell() < body.size:
                    chunk = await member.link.call("chunk", body.file, stream.tell())
                    if not chunk:
                        raise ClusterError("A file in its scratch folder was cut short.")
                    stream.write(chunk)
        except BaseException:
            file.unlink(missing_ok=True)
            raise
        return file
