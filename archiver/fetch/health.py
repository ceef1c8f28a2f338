"""How a host is doing: how many requests it can bear, and whether it is down."""

from archiver.fetch.errors import AttemptError
from archiver.model.records import Cause

DOWN_AFTER_SECONDS = 10.0
DOWN_FOR_SECONDS = 30.0
# Fewer URLs than this may simply be broken pages.
URLS_THAT_MAKE_AN_OUTAGE = 3
FAILURES_BEFORE_SPACING = 16
# Strain is the share of recent attempts that failed. Scattered faults stay well under the threshold.
STRAIN_MEMORY = 0.9
STRAIN_THRESHOLD = 0.3
# A 429 is a plain request for less; a 500 more often means a broken page than too much load.
STRAIN_BY_STATUS: dict[int | None, float] = {429: 2.0, 500: 0.5}
MOST_CAUTION = 64


class Health:
    """Concurrency halves while attempts fail and grows again as they succeed."""

    def __init__(self, concurrency: int) -> None:
        self._ceiling = concurrency
        self._limit = float(concurrency)
        self._strain = 0.0
        self._cut_at = 0.0
        self._cut_from = self._cut_to = concurrency
        self._caution = 1  # slows the growth of a limit that keeps running into the same wall
        self.has_answered = False
        self._answered_at = 0.0
        self._failing_since = 0.0
        self._failures = 0
        self._failing_urls: set[str] = set()
        self.outage: AttemptError | None = None  # why the host was found down, until it answers again
        self._outage_ends = 0.0

    @property
    def limit(self) -> int:
        return int(self._limit)

    def is_down(self, now: float) -> bool:
        """After a while a host that was down gets another chance."""
        return self.outage is not None and now < self._outage_ends

    def spacing(self, now: float) -> float:
        """Seconds between attempts, so that a short outage does not use up every URL's retries."""
        if self._failures < FAILURES_BEFORE_SPACING or len(self._failing_urls) < URLS_THAT_MAKE_AN_OUTAGE:
            return 0.0
        return min(max((now - self._failing_since) / 10, 0.05), 1.0)

    def succeeded(self, now: float) -> None:
        self.has_answered = True
        self._answered_at = now
        self._failures = 0
        self._failing_urls.clear()
        self.outage = None
        self._strain *= STRAIN_MEMORY
        if self._limit < self._ceiling:
            step = max(1, self._ceiling / 8) / self._limit / self._caution
            self._limit = min(self._ceiling, self._limit + step)
            if self.limit > self._cut_from:
                self._caution = 1

    def failed(
        self, url: str, fault: AttemptError, started: float, now: float, *, asks_us_to_leave: bool
    ) -> None:
        if not self._failures:
            self._failing_since = now if fault.was_answering else max(started, self._answered_at)
        self._failures += 1
        if url not in self._failing_urls:
            self._add_strain(fault, started, now)
            if len(self._failing_urls) < FAILURES_BEFORE_SPACING:
                self._failing_urls.add(url)
        has_lasted = asks_us_to_leave or now - self._failing_since >= DOWN_AFTER_SECONDS
        if has_lasted and len(self._failing_urls) >= self._urls_to_blame_the_host(fault):
            self.outage, self._outage_ends = fault, now + DOWN_FOR_SECONDS

    def _urls_to_blame_the_host(self, fault: AttemptError) -> int:
        if fault.is_host_wide:
            return 1
        if fault.cause is Cause.TIMEOUT and not fault.was_answering:  # each further proof takes a time-out
            return 2 if self.has_answered else 1
        return URLS_THAT_MAKE_AN_OUTAGE

    def _add_strain(self, fault: AttemptError, started: float, now: float) -> None:
        weight = STRAIN_BY_STATUS.get(fault.status, 1.0)
        self._strain = self._strain * STRAIN_MEMORY + weight * (1 - STRAIN_MEMORY)
        # Attempts that began before the last cut say nothing about the present limit.
        if self._strain > STRAIN_THRESHOLD and started >= self._cut_at:
            if self.limit > self._cut_to:
                self._caution = min(self._caution * 4, MOST_CAUTION)
            self._cut_from = self.limit
            self._limit = max(1.0, self._limit / 2)
            self._cut_to, self._cut_at = self.limit, now
