"""Telling an outage behind a working front page from a run of broken pages."""

from archiver.guard.health_check import HealthCheck
from archiver.model.outcome import Outcome, QueuedUrl
from archiver.model.records import State
from archiver.scope.rules import CERTAIN_ROLES
from archiver.store.frontier import Frontier


async def outage_of_inner_pages(
    failed: list[Outcome], last_good_page: QueuedUrl | None, frontier: Frontier, health_check: HealthCheck
) -> str | None:
    """Why the inner pages are down, or None if some work. The front page may come from a cache."""
    certain = [outcome for outcome in failed if outcome.queued.roles & CERTAIN_ROLES]
    if not certain:
        return None
    # The queue is in the order of URLs, so its last page is unlikely to be in the same broken section.
    last_queued = frontier.last_page_of_pass(certain[-1].queued.pass_number)
    witnesses = [page for page in (last_good_page, last_queued) if page]
    reason = None
    for page in witnesses:
        outcome = await health_check(page)
        if outcome.state is not State.FAILED:
            return None
        reason = outcome.reason
    return reason
