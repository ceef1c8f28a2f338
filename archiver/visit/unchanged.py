"""A document that differs from its copy only in tokens, unique ids and time stamps is unchanged."""

from contextlib import suppress
from dataclasses import replace

from archiver import documents, engines
from archiver.model.compression import unpack
from archiver.model.outcome import Extracted, Outcome, QueuedUrl
from archiver.model.records import State
from archiver.processing.extract import document_of
from archiver.processing.pool import ProcessPool
from archiver.store.blobs import Blobs
from archiver.store.integrity import intact_document
from archiver.visit.visitor import Visitor


class UnchangedFilter:
    """A visitor that wraps another, and marks pages that differ only in noise as unchanged.

    It compares with the stored original, so a first visit does not have to compute a fingerprint.
    """

    def __init__(self, visitor: Visitor, blobs: Blobs, pool: ProcessPool) -> None:
        self._visitor, self._blobs, self._pool = visitor, blobs, pool

    async def visit(self, queued: QueuedUrl) -> Outcome:
        outcome = await self._visitor.visit(queued)
        copy, extracted = queued.copy, outcome.extracted
        if not (copy and outcome.state is State.SAVED):
            return outcome
        unchanged = replace(outcome, extracted=Extracted(packed=extracted.packed), is_unchanged=True)
        if queued.overruled and await self._is_the_same(outcome, queued.overruled):
            return replace(unchanged, is_overruled=True)
        # A rendered page has a fingerprint, which covers what its scripts made.
        is_rendered = copy.fingerprint or extracted.info.fingerprint
        is_comparable = copy.media_type == outcome.media_type and not (is_rendered or copy.is_unread)
        if copy.is_current and outcome.is_new_version and is_comparable:
            return unchanged if await self._is_the_same(outcome, copy.digest) else outcome
        return outcome

    async def _is_the_same(self, outcome: Outcome, digest: str) -> bool:
        """Whether the response is a stored body, noise apart."""
        response, packed = outcome.response, outcome.extracted.packed
        if response and response.body and response.body.digest == digest:
            return True
        stored = intact_document(self._blobs, digest) if packed else None
        if not (response and packed and stored):
            return False
        now = document_of(unpack(packed), outcome.queued.url, outcome.media_type, response.headers, None)
        before = replace(now, body=stored)
        with suppress(Exception):  # versions that cannot be compared count as different
            return await self._pool.run(
                2 * len(stored), documents.differ_only_in_noise, before, now, engines.known()
            )
        return False
