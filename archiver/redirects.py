"""Following recorded redirects to their end. Pure rules: each hop is fetched like any other URL."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import unquote

from archiver.limits import REDIRECT_HOPS
from archiver.urls import join, split

Key = TypeVar("Key")
STATUSES = frozenset({300, 301, 302, 303, 307, 308})
PERMANENT = (301, 308)


@dataclass(frozen=True, slots=True)
class Chain(Generic[Key]):
    hops: tuple[Key, ...]  # every URL that redirects, in order
    end: Key | None  # None if the chain never ends
    fragment: str = ""  # the last one that a hop gave

    @property
    def problem(self) -> str | None:
        if self.end is not None:
            return None
        return f"more than {REDIRECT_HOPS} redirects" if len(self.hops) > REDIRECT_HOPS else "redirect loop"


def follow(start: Key, next_hop: Callable[[Key], tuple[Key, str] | None]) -> Chain[Key]:
    """The chain from `start`. `next_hop` gives a redirect's target and fragment, and None for other URLs."""
    hops: list[Key] = []
    here, fragment = start, ""
    while hop := next_hop(here):
        if here in hops:
            return Chain(tuple(hops), None)
        hops.append(here)
        if len(hops) > REDIRECT_HOPS:
            return Chain(tuple(hops), None)
        here, fragment = hop[0], hop[1] or fragment
    return Chain(tuple(hops), here, fragment)


def target_of(url: str, location: str | None) -> tuple[str, str] | None:
    """Where a Location header leads, as a URL and a fragment; None if that is nowhere to be fetched."""
    target = join(url, location) if location else None
    if target is None:
        return None
    address, _, fragment = target.partition("#")
    return address, fragment


def landing(url: str, target: str) -> str:
    """Where a redirect leads, less a query that only says where it came from, as a log-in page's does."""
    address, _, query = target.partition("?")
    return address if len(path := unquote(split(url).path)) > 1 and path in unquote(query) else target


def with_fragment(link_target: str, fragment: str) -> str:
    return f"{link_target.partition('#')[0]}#{fragment}" if fragment else link_target
