"""The pace of a body: no faster than the bandwidth limit, and not so slowly that it never ends."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from archiver import limits
from archiver.fetch.errors import AttemptError
from archiver.model.records import Cause

SHORTEST_GRACE_SECONDS = 5.0
DEADLINE_SLACK = 0.02
# Is told how many bytes have arrived, and waits until the limit allows more.
Bandwidth = Callable[[int], Awaitable[None]]


class BandwidthLimit:
    """A limit on bytes a second, shared by all connections."""

    def __init__(self, bytes_a_second: int) -> None:
        self._rate = bytes_a_second
        self._paid_until = 0.0

    async def __call__(self, size: int) -> None:
        now = time.monotonic()
        # A little unused time is carried over, or every late wake-up would lower the rate.
        self._paid_until = max(self._paid_until, now - 0.05) + size / self._rate
        await asyncio.sleep(self._paid_until - now)


class SlowestRate:
    """The lowest rate at which a body may arrive.

    Waiting uses up credit, and bytes earn it back. Credit is capped, so a fast start excuses no slow end.
    """

    def __init__(self, bytes_a_second: int, grace: float) -> None:
        self._rate = bytes_a_second
        self._grace = self._credit = grace

    def holds(self, size: int, waited: float) -> bool:
        self._credit = min(self._grace, self._credit - waited + size / self._rate)
        return self._credit >= 0


class BodyTimer:
    """The time-outs of one body. Only the time spent waiting for the server counts."""

    def __init__(self, deadline: asyncio.Timeout, timeout: float, bandwidth: Bandwidth | None) -> None:
        self._deadline = deadline
        self._timeout = timeout
        self._bandwidth = bandwidth
        self._clock = asyncio.get_running_loop().time
        self._waiting_since = 0.0
        self._floors: list[SlowestRate] = []
        self.wire_bytes = 0

    def expect_body(self, *, is_sized: bool) -> None:
        grace = max(2 * self._timeout, SHORTEST_GRACE_SECONDS)
        self._floors = [SlowestRate(limits.SLOWEST_BODY, grace)]
        if not is_sized:
            self._floors.append(SlowestRate(limits.SLOWEST_UNSIZED_BODY, 5 * grace))
        self.wait_for_server()

    def wait_for_server(self) -> None:
        self._waiting_since = self._clock()
        due = self._waiting_since + self._timeout
        # Moving a timer is costly, and most bodies arrive long before it would matter.
        if due - (self._deadline.when() or 0) > self._timeout * DEADLINE_SLACK:
            self._deadline.reschedule(due)

    def stop_waiting(self) -> None:
        self._deadline.reschedule(None)

    async def received(self, size: int) -> None:
        self.wire_bytes += size
        waited = self._clock() - self._waiting_since
        for floor in self._floors:
            if not floor.holds(size, waited):
                message = "The body came too slowly to ever end. If it is not a live stream, raise --timeout."
                raise AttemptError(Cause.TIMEOUT, message)
        if self._bandwidth:
            self.stop_waiting()
            await self._bandwidth(size)
