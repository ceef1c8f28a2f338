"""A page that differs from its copy only in nonces, tokens and generated-at comments is unchanged."""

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
        has_same_text = copy.text_hash and copy.text_hash == extracted.info.text_hash
        if copy.is_current and outcome.is_new_version and has_same_text and not is_rendered:
            return unchanged if await self._is_the_same(outcome, copy.digest) else outcome
        return outcome

    async def _is_the_same(self, outcome: Outcome, digest: str) -> bool:
        """Whether the response is a stored body, noise apart."""
        response, packed = outcome.response, outcome.extracted.packed
        if response and response.body and response.body.digest == digest:
            return True
        stored = intact_document(self._blobs, digest)
        if not (response and packed and stored):
            return False
        now = document_of(unpack(packed), outcome.queued.url, outcome.media_type, response.headers, None)
        before = replace(now, body=stored)
        return await self._pool.run(
            2 * len(stored), documents.differ_only_in_noise, before, now, engines.known()
        )
