"""Each origin's robots.txt, asked for once in a run."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from archiver import redirects
from archiver.fetch.fetcher import Fetcher
from archiver.fetch.robots import Robots
from archiver.limits import ROBOTS_BYTES
from archiver.model.records import Cause, Failure, Request, Response
from archiver.model.site import are_twins
from archiver.plugins.hooks import NO_HOOKS, HookFailed, Hooks
from archiver.settings import PolitenessSettings
from archiver.urls import split

REDIRECTS_FOLLOWED = 5  # RFC 9309
REMEMBERED_ORIGINS = 2000


class RobotsCache:
    """`may_contact` says whether a robots.txt that redirects to another host is followed there."""

    def __init__(
        self,
        fetcher: Fetcher,
        politeness: PolitenessSettings,
        may_contact: Callable[[str], bool],
        hooks: Hooks = NO_HOOKS,
    ) -> None:
        self._fetcher, self._politeness, self._may_contact = fetcher, politeness, may_contact
        self._hooks = hooks
        self._rules: OrderedDict[str, asyncio.Future[Robots | Failure]] = OrderedDict()
        self._no_rules = Robots(b"", politeness.user_agent)
        self.first_response: Response | None = None

    async def allows(self, url: str) -> bool | Failure:
        """Whether a URL may be fetched. A robots.txt that cannot be had is a failure, never a yes."""
        if not self._politeness.robots:
            return True
        rules = await self.rules(split(url).origin)
        return rules if isinstance(rules, Failure) else rules.allows(url)

    async def rules(self, origin: str) -> Robots | Failure:
        if origin.startswith("ftp:"):
            return self._no_rules
        if origin not in self._rules:
            self._rules[origin] = asyncio.ensure_future(self._fetch(origin))
            if len(self._rules) > REMEMBERED_ORIGINS:
                self._rules.popitem(last=False)
        answer = self._rules[origin]
        return answer.result() if answer.done() else await asyncio.shield(answer)

    async def probe(self, request: Request) -> Response | Failure:
        """Fetch something that is not a visit. Plugins may add their headers, but cannot refuse it."""
        headers: dict[str, str] = {}
        with suppress(HookFailed):
            self._hooks.send_header(request.url, headers)
        return await self._fetcher.fetch(replace(request, headers=tuple(headers.items())))

    async def close(self) -> None:
        waiting = [answer for answer in self._rules.values() if answer.cancel()]
        await asyncio.gather(*waiting, return_exceptions=True)

    async def _fetch(self, origin: str) -> Robots | Failure:
        url, host = f"{origin}/robots.txt", split(origin).host
        for _ in range(REDIRECTS_FOLLOWED + 1):
            answer = await self.probe(Request(url))
            if isinstance(answer, Failure):
                is_unusable = answer.cause in (Cause.BOMB, Cause.BAD_URL)
                prefix = "robots.txt cannot be read: " if answer.status else ""
                return self._no_rules if is_unusable else replace(answer, message=prefix + answer.message)
            target = redirects.target_of(url, answer.location)
            if target is None:
                return self._adopt(answer, host)
            url, there = target[0], split(target[0]).host
            if not are_twins(host, there) and not self._may_contact(there):
                break
        return self._no_rules

    def _adopt(self, answer: Response, host: str) -> Robots:
        has_rules = answer.body is not None and 200 <= answer.status < 300
        rules = self._no_rules
        if answer.body:
            if has_rules:
                rules = Robots(answer.body.read(ROBOTS_BYTES + 1), self._politeness.user_agent)
            answer.body.discard()
        if self.first_response is None:
            self.first_response = answer
        final = split(answer.url)
        if final.target == "/robots.txt" and final.origin not in self._rules:
            self._rules[final.origin] = asyncio.get_running_loop().create_future()
            self._rules[final.origin].set_result(rules)
        if rules.crawl_delay and self._politeness.robots:
            for delayed in {host, final.host}:
                self._fetcher.set_crawl_delay(delayed, rules.crawl_delay)
        return rules
