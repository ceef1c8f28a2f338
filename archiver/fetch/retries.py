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
# The total Retry-After that one URL waits for. A rate limit is temporary; an outage should end the run soon.
THROTTLED_PATIENCE_SECONDS = 300.0
OUTAGE_PATIENCE_SECONDS = 40.0


class Retries:
    """The retries that one fetch has used, and the waits between them."""

    def __init__(self, allowed: int) -> None:
        self._allowed = allowed
        self._used = 0
        self._paused = 0.0
        self._furthest = 0
        self._free_retries: set[Cause] = set()

    def is_too_long_a_pause(self, error: AttemptError) -> bool:
        patience = THROTTLED_PATIENCE_SECONDS if error.cause is Cause.THROTTLED else OUTAGE_PATIENCE_SECONDS
        return self._paused + (error.retry_after or 0) > patience

    def pause_for_host(self, error: AttemptError) -> float:
        """Seconds for which the host should get no request at all."""
        if self.is_too_long_a_pause(error):
            return THROTTLED_SECONDS
        if error.retry_after is not None:
            return error.retry_after
        if error.cause is Cause.THROTTLED:
            return min(THROTTLED_SECONDS * 2.0**self._used, LONGEST_WAIT_SECONDS)
        return 0.0

    def take_free_retry(self, error: AttemptError) -> bool:
        """Whether the next attempt is made without being counted. That happens once for each cause."""
        if not error.is_retry_free or error.cause in self._free_retries:
            return False
        self._free_retries.add(error.cause)
        return True

    def wait_after(self, error: AttemptError) -> float | None:
        """Seconds until the next attempt, or None to give up."""
        if error.is_final or self.is_too_long_a_pause(error):
            return None
        if error.resumable_bytes >= self._furthest + limits.MEBIBYTE:
            # A download that keeps getting further will end, however often it is cut.
            self._furthest, self._used = error.resumable_bytes, 0
        if self._used >= self._allowed:
            return None
        wait = min(FIRST_WAIT_SECONDS * float(WAIT_GROWTH**self._used), LONGEST_WAIT_SECONDS)
        self._used += 1
        self._paused += error.retry_after or 0
        return wait * random.uniform(0.8, 1.2)
