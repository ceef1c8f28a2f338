"""Attribute values with a grammar of their own: image candidate lists and refresh directives."""

import re
from collections.abc import Callable, Iterator

from archiver.documents.html_scanner import spliced
from archiver.regexes import regex

RelinkUrl = Callable[[str], str | None]

CANDIDATE_URL = regex(r"[\t\n\f\r ,]*+([^\t\n\f\r ]++)")
DESCRIPTORS = regex(r"(?:[^,(]++|\([^)]*+\)?)*+")
REFRESH = regex(r"\s*+[\d.]++(?=[\s;,])\s*+[;,]?\s*+(?:url\s*+=\s*+)?", re.IGNORECASE)


def candidate_spans(srcset: str) -> Iterator[tuple[int, int]]:
    """Where the URLs are, by the HTML standard's algorithm: a URL may hold commas, but not end in one."""
    position = 0
    while candidate := CANDIDATE_URL.match(srcset, position):
        start, position = candidate.span(1)
        url = candidate[1].rstrip(",")
        yield start, start + len(url)
        if url == candidate[1] and (descriptors := DESCRIPTORS.match(srcset, position)):
            position = descriptors.end()


def relink_srcset(srcset: str, link: RelinkUrl) -> str:
    splices = []
    for start, end in candidate_spans(srcset):
        if url := link(srcset[start:end]):
            # A comma at either end of a URL would be taken for a separator.
            splices.append((start, end, re.sub("^,|,$", "%2C", url)))
    return spliced(srcset, splices)


def relink_refresh(directive: str, link: RelinkUrl) -> str:
    delay = REFRESH.match(directive)
    if delay is None:
        return directive
    start, end = delay.end(), len(directive)
    if directive.startswith(("'", '"'), start):
        closing = directive.find(directive[start], start + 1)
        start, end = start + 1, closing if closing >= 0 else end
    url = link(directive[start:end])
    return directive[:start] + url + directive[end:] if url else directive
