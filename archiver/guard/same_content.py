"""Telling when pages that used to differ now give one answer, as behind a log-in or a parking page."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from urllib.parse import unquote

from archiver import documents, redirects
from archiver.documents import Document
from archiver.model.compression import unpack
from archiver.model.outcome import Outcome
from archiver.urls import split

LOOK_ALIKES = 3
REMEMBERED_RESPONSES = 10_000


class SameContent:
    """A count of the pages that now share one response. `original` gives a stored document by its digest."""

    def __init__(self, original: Callable[[str], bytes | None], entry: str) -> None:
        self._original, self._entry = original, entry
        self._former_texts: defaultdict[str, set[str]] = defaultdict(set)  # by what the pages answer now

    def remember(self, changes: Iterable[tuple[str, str]]) -> None:
        """Count changes that are already committed: each is the new text hash and the URL."""
        for text_hash, url in changes:
            self._former_texts[text_hash].add(url)

    def have_merged(self, front: Outcome, other: Outcome) -> bool:
        if front.redirect or other.redirect:
            ends = {
                split(o.redirect.url if o.redirect else o.queued.url)._replace(query="")
                for o in (front, other)
            }
            return front.redirect is not None and len(ends) == 1
        now, other_now = front.extracted.info, other.extracted.info
        was, other_was = front.queued.copy, other.queued.copy
        if not (was and other_was and now.text_hash and other_now.text_hash):
            return False
        if now.title and now.title == other_now.title and was.title != other_was.title:
            return True
        return self._text_now(front) == self._text_now(other) and self._text_before(
            front
        ) != self._text_before(other)

    def look_alikes(self, outcomes: list[Outcome]) -> set[int]:
        """The URL ids of the outcomes that have the same response as several other pages of this run."""
        if len(self._former_texts) > REMEMBERED_RESPONSES:
            kept = {
                response: texts for response, texts in self._former_texts.items() if len(texts) >= LOOK_ALIKES
            }
            self._former_texts = defaultdict(set, kept)
        responses = {outcome.queued.id: self._note(outcome) for outcome in outcomes}
        return {
            key
            for key, response in responses.items()
            if response and len(self._former_texts[response]) >= LOOK_ALIKES
        }

    def _note(self, outcome: Outcome) -> str | None:
        copy, info = outcome.queued.copy, outcome.extracted.info
        if copy is None or not copy.text_hash:
            return None
        response, before = info.text_hash, copy.text_hash
        if outcome.redirect:
            response = redirects.landing(outcome.queued.url, outcome.redirect.url)
            # Those are how sites say that a page is gone.
            if outcome.status in redirects.PERMANENT or response == self._entry:
                return None
        elif response and (not info.title or info.title != copy.title) and self._quotes_its_address(outcome):
            response, before = self._text_now(outcome), self._text_before(outcome)
        if response and len(self._former_texts[response]) < LOOK_ALIKES:
            self._former_texts[response].add(before)
        return response

    def _quotes_its_address(self, outcome: Outcome) -> bool:
        path = split(outcome.queued.url).path
        return len(path) > 1 and unquote(path) in unquote(
            _text(unpack(outcome.extracted.packed or b""), outcome)
        )

    def _text_now(self, outcome: Outcome) -> str:
        return _mark(unpack(outcome.extracted.packed or b""), outcome)

    def _text_before(self, outcome: Outcome) -> str:
        return _mark((outcome.queued.copy and self._original(outcome.queued.copy.digest)) or b"", outcome)


def _text(body: bytes, outcome: Outcome) -> str:
    return documents.page_text(Document(body, outcome.queued.url, outcome.media_type)).text


def _mark(body: bytes, outcome: Outcome) -> str:
    """A digest of a page's text less its own address, which such pages often quote."""
    parts, text = split(outcome.queued.url), unquote(_text(body, outcome))
    for address in (parts.target, parts.path, "/"):
        text = text.replace(unquote(address), "")
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
