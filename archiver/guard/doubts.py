"""Turning doubtful outcomes into failures that keep the good copy."""

import logging
from dataclasses import replace

from archiver.guard.comparing import Comparer
from archiver.guard.look_alikes import LookAlikes
from archiver.model.outcome import Extracted, Outcome, QueuedUrl
from archiver.model.records import Cause, State
from archiver.processing.extract import ExtractOptions
from archiver.store import versions
from archiver.store.link_targets import LinkTargets
from archiver.store.runs import Run
from archiver.store.store import Store

logger = logging.getLogger(__name__)

ALIKE = "it now says nearly the same as several others that used to differ"
RECALLED_CHANGES = 25


class Doubts:
    """The verdict on each replacement of a run, alone and in the company of the others."""

    def __init__(self, store: Store, comparer: Comparer, options: ExtractOptions, run: Run) -> None:
        self._store, self._comparer, self._options = store, comparer, options
        self._look_alikes = LookAlikes()
        # A notice that was caught on three pages is still one when only two show it.
        for old, new in versions.doubted(store.db, RECALLED_CHANGES):
            if trace := comparer.compare_stored(old, new).trace:
                self._look_alikes.add(None, trace)
        # A run may be stopped and resumed between two look-alikes.
        for old, new in versions.replaced_in(store.db, run.id, RECALLED_CHANGES):
            queued, trace = store.frontier.find(old.url), comparer.compare_stored(old, new).trace
            if queued and queued.copy and trace:
                self._look_alikes.add(replace(queued, copy=replace(queued.copy, id=old.id)), trace)

    def judge(self, outcomes: list[Outcome]) -> list[Outcome]:
        """The outcomes to commit. Look-alikes that were let through earlier get one that takes them back."""
        alike: dict[int, QueuedUrl] = {}
        for outcome in outcomes:
            if trace := outcome.comparison.trace:
                alike |= {queued.id: queued for queued in self._look_alikes.add(outcome.queued, trace)}
        judged = []
        for outcome in outcomes:
            is_alike = alike.pop(outcome.queued.id, None)
            doubt = outcome.comparison.doubt or (is_alike and ALIKE)
            judged.append(doubted(outcome, doubt) if doubt else outcome)
        return judged + [self._retraction(queued) for queued in alike.values() if queued.copy]

    def _retraction(self, queued: QueuedUrl) -> Outcome:
        assert queued.copy
        links = versions.links_of(self._store, queued.copy.id, self._options)
        extracted = Extracted(links=links)
        return Outcome(queued, State.FAILED, extracted=extracted, rule=Cause.DOUBTFUL.value, reason=ALIKE)


def doubt_moves(store: Store, comparer: Comparer, run: Run) -> None:
    """A page that redirects to a new one is replaced by it, so that one is judged like a new version."""
    look_alikes = LookAlikes()
    for old, new in LinkTargets(store).moves(run):
        before, after = versions.version(store.db, old), versions.version(store.db, new)
        comparison, queued = comparer.compare_stored(before, after), store.frontier.find(before.url)
        assert queued
        for alike in look_alikes.add(queued, comparison.trace) if comparison.trace else ():
            versions.mark_doubtful(store.db, run.id, alike.id, f"it redirects, and {ALIKE}")
        if comparison.doubt:
            versions.mark_doubtful(
                store.db, run.id, queued.id, f"it redirects to {after.url}, where {comparison.doubt}"
            )


def doubted(outcome: Outcome, doubt: str) -> Outcome:
    logger.info("%s is doubtful: %s", outcome.queued.url, doubt)
    info = replace(outcome.extracted.info, installations=())
    return replace(
        outcome,
        state=State.FAILED,
        extracted=replace(outcome.extracted, info=info, links=()),
        redirect=None,
        rule=Cause.DOUBTFUL.value,
        reason=doubt,
    )
