"""Waiting for the end of a short outage, such as a restart or a deployment."""

from archiver.fetch.errors import AttemptError
from archiver.model.records import Cause

PATIENCE_SECONDS = 30.0
# Failures that outlast the wait are broken pages or a long outage, so there is no second wait for a while.
RENEWED_AFTER_SECONDS = 300.0
LONGEST_WAIT_SECONDS = 4.0
# Fewer URLs than this may simply be broken pages.
URLS_THAT_MAKE_AN_OUTAGE = 3
UNAVAILABLE_STATUSES = frozenset({502, 503, 504, *range(520, 525)})  # the last are Cloudflare's


class Patience:
    """The URLs of one host that are failing as they would in an outage, and how long they may yet wait.

    Other URLs may succeed meanwhile: a cache or a web server often outlives the application behind it.
    """

    def __init__(self) -> None:
        self._failing_since: dict[str, float] = {}  # by URL, while its fetch lasts
        self._began: float | None = None
        self._is_outage = False

    def failed(self, url: str, error: AttemptError, now: float) -> None:
        if _may_be_outage(error):
            self._failing_since.setdefault(url, now)
            self._is_outage |= error.is_host_wide or len(self._failing_since) >= URLS_THAT_MAKE_AN_OUTAGE
            if self._began is None or now - self._began > RENEWED_AFTER_SECONDS:
                self._began = now

    def succeeded(self, url: str) -> None:
        if url in self._failing_since:
            self._began = None

    def forget(self, url: str) -> None:
        self._failing_since.pop(url, None)
        self._is_outage &= bool(self._failing_since)

    def wait_after(self, url: str, error: AttemptError, now: float) -> float | None:
        """Seconds until an attempt beyond the URL's retries, or None if it gets none."""
        if self._began is None or not _may_be_outage(error):
            return None
        waited = now - min(self._began, self._failing_since[url])
        if not self._is_outage or waited >= PATIENCE_SECONDS:
            return None
        return min(waited / 2, LONGEST_WAIT_SECONDS)


def _may_be_outage(error: AttemptError) -> bool:
    is_unreachable = error.cause in (Cause.CONNECTION, Cause.DNS, Cause.PROXY, Cause.TLS)
    return not error.is_final and (is_unreachable or error.status in UNAVAILABLE_STATUSES)
