"""Noticing that pages or files which differed now say nearly the same, as behind a firewall or a log-in."""

from collections import deque
from dataclasses import dataclass, field
from itertools import combinations

from archiver.model.outcome import QueuedUrl, Trace

# Two posts may well be withdrawn with one note.
LOOK_ALIKES = 3
SIMILAR = 0.6  # the share of what is left of two pages that they have in common
REMAINING_DIFFERENCE = 0.25  # of how much they differed before
MOST_GROUPS = 100
MOST_MEMBERS = 20


def have_merged(one: Trace, other: Trace) -> bool:
    """Whether two changes took different contents to nearly the same."""
    before = len(one.lost ^ other.lost)
    return (
        bool(before)
        and _are_similar(one, other)
        and len(one.left ^ other.left) <= REMAINING_DIFFERENCE * before
    )


def _are_similar(one: Trace, other: Trace) -> bool:
    return 2 * len(one.left & other.left) >= SIMILAR * (len(one.left) + len(other.left))


@dataclass
class _Group:
    """Changes that left similar content."""

    first: Trace
    members: deque[tuple[QueuedUrl | None, Trace]] = field(default_factory=lambda: deque(maxlen=MOST_MEMBERS))
    proof: tuple[Trace, ...] = ()  # changes that have all merged with one another


class LookAlikes:
    """A run's recent changes, grouped by what they left."""

    def __init__(self) -> None:
        self._groups: list[_Group] = []

    def add(self, queued: QueuedUrl | None, trace: Trace) -> list[QueuedUrl]:
        """Note a change, and give the URLs that are now known to be look-alikes, earlier ones included.

        A change with no URL is one that has been dealt with, and serves only as evidence.
        """
        group = self._group_of(trace)
        group.members.append((queued, trace))
        if not group.proof:
            merged = [other for _, other in group.members if have_merged(trace, other)]
            for others in combinations(merged, LOOK_ALIKES - 1):
                if all(have_merged(*pair) for pair in combinations(others, 2)):
                    group.proof = (trace, *others)
                    break
        found = [m for m in group.members if any(have_merged(m[1], proven) for proven in group.proof)]
        for member in found:
            group.members.remove(member)
        return [url for url, _ in found if url]

    def _group_of(self, trace: Trace) -> _Group:
        group = next((group for group in self._groups if _are_similar(group.first, trace)), None)
        if group is None:
            if len(self._groups) == MOST_GROUPS:  # the oldest of those that are furthest from a proof goes
                self._groups.remove(min(self._groups, key=lambda g: (bool(g.proof), len(g.members))))
            self._groups.append(group := _Group(trace))
        return group
