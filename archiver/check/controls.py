"""Choosing which of a page's controls to work, so that the menu on every page is not tried on every page."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from archiver.check.model import Action, Step, Verb, Why, Width

# A control or an address with one of these words may change something on the site, even through GET.
CHANGES_THE_SITE = re.compile(
    r"(?<![a-z])((log|sign)[-_ ]?(out|off)|add[-_ ]?to[-_ ]?(cart|basket|bag|wishlist)"
    r"|check[-_]?out|buy|delete|destroy|remove|trash|(un)?subscribe|(up|down)?vote|(un)?like)(?![a-z])",
    re.IGNORECASE,
)
MOST_STEPS = 12
MOST_OF_A_GROUP = 3
MOST_PRODUCTIVE_STEPS = 100
BARREN_STEPS = 3


class Controls:
    """The groups of controls that have been worked, on all pages.

    A group is productive once it has asked for a file that the copy lacks. It is then worked on every page,
    until several of its controls in a row bring nothing new.
    """

    def __init__(self, pages_a_group: int | None) -> None:
        self._pages_a_group = pages_a_group
        self._worked_on: defaultdict[str, set[tuple[str, Width]]] = defaultdict(set)
        self._productive: set[str] = set()

    def note(self, step: Step) -> None:
        if _wanted(step) and step.action.verb in (Verb.CLICK, Verb.CHOOSE):
            self._productive.add(step.action.group)

    def choose(
        self,
        offered: Sequence[Action],
        done: Sequence[Step],
        where: tuple[str, Width],
        *,
        only_productive: bool,
    ) -> Action | None:
        """The next control to work. `offered` has those first that the last step brought into view."""
        counts = Counter(step.action.group for step in done)
        keys = {step.action.key for step in done}
        fruitful = _fruitful(done)
        if len(done) > MOST_PRODUCTIVE_STEPS:
            return None
        has_room = not only_productive and len(done) - len(fruitful) <= MOST_STEPS
        # The next click might close a search box. Each other group gets a turn before any gets its second.
        for action in sorted(offered, key=lambda one: (one.verb is not Verb.TYPE, counts[one.group] > 0)):
            # A button such as "More" is clicked for as long as it brings something new.
            is_repeated = action.key == done[-1].action.key and len(done) - 1 in fruitful
            if (action.key in keys and not is_repeated) or CHANGES_THE_SITE.search(action.label):
                continue
            if action.group in self._productive:
                recent = [at for at, step in enumerate(done) if step.action.group == action.group][
                    -BARREN_STEPS:
                ]
                if not recent or fruitful.intersection(recent):
                    return action
            if has_room and not is_repeated and self._claim(action, counts[action.group], where):
                return action
        return None

    def _claim(self, action: Action, on_this_page: int, where: tuple[str, Width]) -> bool:
        is_search = action.verb is Verb.TYPE  # it is the same on every page, and the slowest
        most_pages, worked_on = 1 if is_search else self._pages_a_group, self._worked_on[action.group]
        if on_this_page >= (1 if is_search else MOST_OF_A_GROUP):
            return False
        if most_pages is None or len(worked_on) < most_pages:
            worked_on.add(where)
        return where in worked_on


def _wanted(step: Step) -> set[str]:
    return {miss.url for miss in step.misses if miss.why is Why.WANTED}


def _fruitful(steps: Sequence[Step]) -> set[int]:
    """The positions of the steps that wanted a file which no step before them had."""
    seen: set[str] = set()
    positions = set()
    for position, step in enumerate(steps):
        if not _wanted(step) <= seen:
            positions.add(position)
        seen |= _wanted(step)
    return positions
