"""Fetching a page again, only to see how the site is doing."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace

from archiver.model.outcome import Outcome, QueuedUrl
from archiver.model.records import Cause, State
from archiver.store.metadata import Key
from archiver.store.store import Store
from archiver.visit.visitor import Visitor

logger = logging.getLogger(__name__)

ATTEMPTS = 3
# Fetches a URL again, or for None the front page.
HealthCheck = Callable[[QueuedUrl | None], Awaitable[Outcome]]


async def check_health(store: Store, visitor: Visitor, queued: QueuedUrl | None = None) -> Outcome:
    """What a page says now; by default, the page that the first start URL leads to."""
    entry = store.metadata.get(Key.ENTRY)
    start = store.frontier.find(entry)
    assert start is not None
    fallback = queued or start
    queued = queued or store.frontier.page_behind(entry) or start
    for attempt in range(ATTEMPTS):
        await asyncio.sleep(attempt / 2)
        outcome = await visitor.visit(replace(queued, is_health_check=True))
        outcome.discard()
        logger.info("Health check of %s: %s", queued.url, outcome.reason or outcome.state)
        if outcome.state is State.DEAD and queued.id != fallback.id:  # the start may lead elsewhere now
            queued = fallback
        elif outcome.state is not State.FAILED or outcome.rule == Cause.TIMEOUT:
            break
    return outcome
