"""Visiting URLs of which the archive has lost the original or the whole record, but not the file."""

from collections.abc import Collection
from dataclasses import replace

from archiver.guard.comparing import Comparer
from archiver.guard.doubts import doubted
from archiver.mirror.mirror import Mirror
from archiver.model.outcome import Outcome, QueuedUrl
from archiver.visit.visitor import Visitor, afresh


class RefetchingVisitor:
    """A visitor that fetches and reads a URL whole if its copy is one of the captures `stand_ins`."""

    def __init__(self, visitor: Visitor, stand_ins: Collection[int]) -> None:
        self._visitor, self._stand_ins = visitor, stand_ins

    async def visit(self, queued: QueuedUrl) -> Outcome:
        if queued.copy is None or queued.copy.id not in self._stand_ins or queued.is_health_check:
            return await self._visitor.visit(queued)
        return replace(await self._visitor.visit(afresh(queued)), queued=queued)


class UnclaimedFileVisitor:
    """A visitor that judges a URL's first response against the file without a record that the URL had."""

    def __init__(self, visitor: Visitor, comparer: Comparer, mirror: Mirror) -> None:
        self._visitor, self._comparer, self._mirror = visitor, comparer, mirror

    async def visit(self, queued: QueuedUrl) -> Outcome:
        outcome = await self._visitor.visit(queued)
        is_first = not queued.copy and outcome.is_new_version and outcome.response and outcome.response.body
        if is_first and not queued.is_health_check and (found := self._mirror.unclaimed_file(outcome)):
            doubt = (await self._comparer.compare_with_file(outcome, *found)).doubt
            return doubted(outcome, doubt) if doubt else outcome
        return outcome
