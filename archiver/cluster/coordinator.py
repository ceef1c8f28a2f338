"""The coordinator's side: the workers that are at hand, and what they may ask of it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from archiver.cluster.remote_fetch import Turns, stop_waiting_here
from archiver.cluster.rpc import Channel, ClusterError, Handler, LinkClosed, RpcConnection
from archiver.cluster.worker import WorkerConfig
from archiver.errors import SiteError
from archiver.fetch import Fetcher
from archiver.fetch.robots_cache import RobotsCache
from archiver.model.records import Failure, Request
from archiver.render.model import Loading

PATIENCE_SECONDS = 60.0


class WorkersGone(SiteError):
    """It ends a run as an outage does: the mirror is finished, and the rest waits for a resume."""


@dataclass(eq=False)
class Member:
    name: str
    link: RpcConnection
    visits: int = 0


class Coordinator:
    def __init__(
        self,
        config: WorkerConfig,
        fetcher: Fetcher,
        robots: RobotsCache,
        loader: Loading | None,
        notice: Callable[[str], None],
    ) -> None:
        self._config, self._fetcher, self.notice = config, fetcher, notice
        self._turns = Turns(fetcher, self._stop_waiting_for)
        self._services: dict[str, Handler] = {
            "robots": robots.rules,
            "pay": self._turns.pay,
            "notice": self._pass_on,
        }
        if loader:
            self._services["load"] = loader.load
        self.members: list[Member] = []
        self._is_staffed = asyncio.Event()

    async def add_worker(self, name: str, channel: Channel) -> asyncio.Task[None]:
        """Make a worker ready for visits. The task ends when the worker goes; cancel it to dismiss it."""

        async def fetch(number: int, request: Request) -> tuple[Failure | None, int]:
            return await self._turns.fetch(request, partial(link.call, "attempt", number))

        link = RpcConnection(channel, self._services | {"fetch": fetch})
        member = Member(name, link)
        serving = asyncio.create_task(self._serve(member))
        try:
            await link.call("begin", self._config)
        except BaseException as error:
            serving.cancel()
            await asyncio.gather(serving, return_exceptions=True)
            if isinstance(error, ClusterError | LinkClosed):
                raise ClusterError(f"The worker {name} cannot start: {str(error) or 'it hung up.'}") from None
            raise
        if not link.is_closed:
            self.members.append(member)
            self._is_staffed.set()
        return serving

    async def least_busy(self) -> Member:
        while not (present := self._present()):
            self._is_staffed.clear()
            try:
                await asyncio.wait_for(self._is_staffed.wait(), PATIENCE_SECONDS)
            except TimeoutError:
                message = f"The cluster has had no workers for {PATIENCE_SECONDS:g} s. Start some, and go on."
                raise WorkersGone(message) from None
        return min(present, key=lambda member: member.visits)

    def _present(self) -> list[Member]:
        return [member for member in self.members if not member.link.is_closed]

    async def _serve(self, member: Member) -> None:
        await member.link.run()
        if member in self.members:
            self.members.remove(member)
            fate = "Its visits go to the others." if self.members else "Waiting for another."
            self.notice(f"The worker {member.name} has gone. {fate}")

    async def _pass_on(self, text: str) -> None:
        self.notice(text)

    def _stop_waiting_for(self, host: str) -> None:
        stop_waiting_here(self._fetcher, host)
        for member in self.members:
            member.link.tell("stop_waiting_for", host)
