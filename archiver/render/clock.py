"""How long a page has taken, not counting its waits for our own fetcher."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

EXCUSED_TIMEOUTS = 10


class Clock:
    """A clock that stops while requests wait, so that --delay and --max-rate do not cut a page short.

    It runs again when no response has come for `timeout`, and once it has stood for ten times that in all.
    """

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._excusable = EXCUSED_TIMEOUTS * timeout
        self._spent = 0.0
        self._read_at = self._active_at = time.monotonic()
        self.waiting = 0

    @property
    def spent(self) -> float:
        self._advance()
        return self._spent

    @property
    def quiet_seconds(self) -> float:
        return 0.0 if self.waiting else time.monotonic() - self._active_at

    @contextmanager
    def waiting_for_a_response(self) -> Iterator[None]:
        self._advance()
        if not self.waiting:
            self._active_at = self._read_at
        self.waiting += 1
        try:
            yield
        finally:
            self._advance()
            self.waiting -= 1
            self._active_at = self._read_at

    def _advance(self) -> None:
        now = time.monotonic()
        excused = 0.0
        if self.waiting:
            excused = min(now, self._active_at + self._timeout) - self._read_at
            excused = min(max(excused, 0.0), self._excusable)
        self._excusable -= excused
        self._spent += now - self._read_at - excused
        self._read_at = now
