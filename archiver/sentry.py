"""Keeping an outage, a block or a parking page from being recorded as the site.

Outcomes that would replace a good copy, and refusals, are held back until the front page, asked as a witness,
shows that the site is still itself.
"""

import re
from collections import defaultdict
from collections.abc import Awaitable, Callable

from archiver.documents import Document, is_page, page_text
from archiver.outcome import Outcome
from archiver.packing import unpack
from archiver.records import Cause, State
from archiver.site import Site
from archiver.urls import split

HELD_AT_MOST = 25
REFUSALS_IN_A_ROW = 8
REFUSALS_AFTER_THE_FRONT_PAGE = 30
LOOK_ALIKES = 3
WORD = re.compile(r"\w+")
OVERRULE = "If the site has really changed so, add --accept-changes."


class SiteIsNotItself(Exception):
    """The run must stop; the message says why."""


class Sentry:
    def __init__(
        self, site: Site, witness: Callable[[], Awaitable[Outcome]], *, trusts_changes: bool, has_copies: bool
    ) -> None:
        self._site, self._witness, self._trusts_changes = site, witness, trusts_changes
        self._replacing: list[Outcome] = []
        self._refused: list[Outcome] = []
        self._outage: Outcome | None = None
        self._pages_seen = 2 if has_copies else 0
        self._refusals_seen = 0
        self.site_has_answered = False

    @property
    def held(self) -> list[Outcome]:
        return self._replacing + self._refused

    @property
    def needs_review(self) -> bool:
        return (
            bool(self._outage)
            or len(self._replacing) >= HELD_AT_MOST
            or len(self._refused) >= REFUSALS_IN_A_ROW
        )

    def sift(self, outcome: Outcome) -> list[Outcome]:
        """What may be committed now that this outcome has arrived."""
        if outcome.host_down:
            self._outage = outcome
            return []
        if not self._site.owns(outcome.ticket.url):
            return [outcome]
        if _is_refusal(outcome):
            self._refused.append(outcome)
            self._refusals_seen += 1
            return []
        released = []
        if outcome.response and outcome.response.status < 400:
            self.site_has_answered = True
            self._pages_seen += is_page(outcome.media_type)
            released, self._refused = self._refused, []
        if _replaces_a_copy(outcome):
            self._replacing.append(outcome)
            return released
        return [*released, outcome]

    async def review(self) -> list[Outcome]:
        """Release what is held, or raise SiteIsNotItself."""
        is_blocked = len(self._refused) >= REFUSALS_IN_A_ROW
        if self._replacing or self._outage or is_blocked or any(o.ticket.copy for o in self._refused):
            witness = await self._witness()
            witness.discard()
            self._check(witness)
        released = _without_look_alikes(self._replacing) if not self._trusts_changes else self._replacing
        released += [*self._refused, *filter(None, [self._outage])]
        self._replacing, self._refused, self._outage = [], [], None
        return released

    def _check(self, witness: Outcome) -> None:
        host = split(self._site.live_origin).host
        if _is_refusal(witness):
            raise SiteIsNotItself(
                f"{host} is blocking us: even its front page now gives {witness.reason}. "
                "Wait, then go on more gently, for example with --delay 2s."
            )
        if witness.state is State.FAILED or (witness.state is State.DEAD and _replaces_a_copy(witness)):
            raise SiteIsNotItself(f"{host} is down: {witness.reason}")
        if self._pages_seen <= 1 and self._refusals_seen >= REFUSALS_AFTER_THE_FRONT_PAGE:
            raise SiteIsNotItself(
                f"{host} is blocking us: it refuses every page but the first ({self._refused[-1].reason}). "
                "It may need --auth, --cookies-file or another --user-agent."
            )
        others = [o for o in self._replacing if o.ticket.url != witness.ticket.url and _was_a_page(o)]
        if (
            others
            and not self._trusts_changes
            and _replaces_a_copy(witness)
            and _have_merged(witness, others[-1])
        ):
            raise SiteIsNotItself(
                f"{host} now answers every address with one page, such as a parking or log-in page. "
                f"The saved copies are kept. {OVERRULE}"
            )


def _is_refusal(outcome: Outcome) -> bool:
    return outcome.status in (401, 403) or outcome.rule == Cause.CHALLENGE


def _was_a_page(outcome: Outcome) -> bool:
    return outcome.ticket.copy is not None and is_page(outcome.ticket.copy.media_type)


def _replaces_a_copy(outcome: Outcome) -> bool:
    copy = outcome.ticket.copy
    if copy is None or outcome.state in (State.FAILED, State.SKIPPED, State.PENDING):
        return False
    return outcome.is_new_version or (copy.is_current and not outcome.is_unchanged)


def _have_merged(first: Outcome, second: Outcome) -> bool:
    """Whether two pages that used to differ now give one answer."""
    if first.redirect or second.redirect:
        ends = [
            split(o.redirect.url if o.redirect else o.ticket.url)._replace(query="") for o in (first, second)
        ]
        return first.redirect is not None and ends[0] == ends[1]
    now, other = first.examined.reading, second.examined.reading
    was, other_was = first.ticket.copy, second.ticket.copy
    if not (was and other_was and now.text_hash and other.text_hash):
        return False
    if was.text_hash == other_was.text_hash:
        return False
    titles_merged = bool(now.title) and now.title == other.title and was.title != other_was.title
    return titles_merged or now.text_hash == other.text_hash or _own_words(first) == _own_words(second)


def _own_words(outcome: Outcome) -> set[str]:
    """A page's words, less those of its address, which parking pages often quote."""
    page = Document(unpack(outcome.examined.packed or b""), outcome.ticket.url, outcome.media_type)
    return set(WORD.findall(page_text(page).text)) - set(WORD.findall(outcome.ticket.url))


def _without_look_alikes(outcomes: list[Outcome]) -> list[Outcome]:
    """Pages that used to differ and now say the same show a log-in or error page, and so have failed."""
    former_texts: defaultdict[str, set[str]] = defaultdict(set)
    for outcome in outcomes:
        if outcome.ticket.copy and outcome.examined.reading.text_hash:
            former_texts[outcome.examined.reading.text_hash].add(outcome.ticket.copy.text_hash)
    reason = f"it now shows the same page as several other URLs, so its copy is kept. {OVERRULE}"
    return [
        Outcome(
            outcome.ticket,
            State.FAILED,
            rule=Cause.WRONG_TYPE.value,
            reason=reason,
            failure_status=outcome.status,
        )
        if len(former_texts[outcome.examined.reading.text_hash]) >= LOOK_ALIKES
        else outcome
        for outcome in outcomes
    ]
