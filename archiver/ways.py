"""Choosing how a run's visits are made."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from archiver.examining import ReadingRules
from archiver.fetch import Fetcher
from archiver.hooks import Hooks
from archiver.manners import Manners
from archiver.scope import Scope
from archiver.settings import Settings
from archiver.visit import Visiting, Visitor
from archiver.workers import Workers

# Visits beyond --concurrency: they wait for a connection or a parser, so that neither is ever idle.
SPARE_VISITS = 24


@dataclass(frozen=True, slots=True)
class Equipment:
    """What a run lends to a way of visiting."""

    settings: Settings
    rules: ReadingRules
    scope: Scope
    hooks: Hooks
    plain: Visitor
    fetcher: Fetcher
    manners: Manners
    workers: Workers
    spool: Path  # its `tmp` folder is emptied by every run
    notice: Callable[[str], None]


@asynccontextmanager
async def visiting(equipment: Equipment) -> AsyncIterator[tuple[Visiting, int]]:
    """The visitor, and how many visits it wants under way at once."""
    yield equipment.plain, equipment.settings.politeness.concurrency + SPARE_VISITS
