"""Whether one URL gets another attempt, and after how long."""

import random

from archiver import limits
from archiver.fetch.errors import AttemptError
from archiver.model.records import Cause

FIRST_WAIT_SECONDS = 0.1
WAIT_GROWTH = 4
LONGEST_WAIT_SECONDS = 20.0
# The pause for a 429 that names none; it doubles with each attempt.
THROTTLED_SECONDS = 1.0
# How much Retry-After one URL may ask for in all. A rate limit passes; an outage should end the run soon.
THROTTLED_PATIENCE_SECONDS = 300.0
OUTAGE_PATIENCE_SECONDS = 40.0


class Retries:
    def __init__(self, allowed: int) -> None:
        self._allowed = allowed
        self._used = 0
        self._paused = 0.0
        self._furthest = 0
        self._has_started_afresh = False

    def is_too_long_a_pause(self, fault: AttemptError) -> bool:
        patience = THROTTLED_PATIENCE_SECONDS if fault.cause is Cause.THROTTLED else OUTAGE_PATIENCE_SECONDS
        return self._paused + (fault.retry_after or 0) > patience

    def pause_for_host(self, fault: AttemptError) -> float:
        """How long nothing at all should be asked of the host."""
        if self.is_too_long_a_pause(fault):
            return THROTTLED_SECONDS
        if fault.retry_after is not None:
            return fault.retry_after
        if fault.cause is Cause.THROTTLED:
            return min(THROTTLED_SECONDS * 2.0**self._used, LONGEST_WAIT_SECONDS)
        return 0.0

    def wait_after(self, fault: AttemptError) -> float | None:
        """Seconds until the next attempt, or None to give up."""
        if fault.wants_fresh_start and not self._has_started_afresh:
            self._has_started_afresh = True
            return 0.0
        if fault.is_final or self.is_too_long_a_pause(fault):
            return None
        if fault.resumable_bytes >= self._furthest + limits.MEBIBYTE:
            # A download that keeps getting further will end, however often it is cut.
            self._furthest, self._used = fault.resumable_bytes, 0
        if self._used >= self._allowed:
            return None
        wait = min(FIRST_WAIT_SECONDS * float(WAIT_GROWTH**self._used), LONGEST_WAIT_SECONDS)
        self._used += 1
        self._paused += fault.retry_after or 0
        return wait * random.uniform(0.8, 1.2)
