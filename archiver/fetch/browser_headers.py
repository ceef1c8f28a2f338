"""The Accept and Referer headers that a browser would send."""

from dataclasses import replace

from archiver.mediatypes import GROUPS
from archiver.model.records import Headers, Request
from archiver.urls import Parts, split

# Browsers also name WebP and AVIF. A server would then send those in place of the original picture.
ACCEPT_PAGE = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
ACCEPT_BY_EXTENSION = {
    "css": "text/css,*/*;q=0.1",
    **dict.fromkeys(GROUPS["images"][0].split(), "image/*,*/*;q=0.8"),
}
LONGEST_REFERER = 4_096


def browser_headers(url: str, referrer: str | None, *, is_link: bool) -> Headers:
    """The headers for a URL that a reader goes to, or else for one that the `referrer` loads."""
    parts = split(url)
    accept = ("Accept", ACCEPT_BY_EXTENSION.get(parts.extension, ACCEPT_PAGE if is_link else "*/*"))
    referer = _referer(split(referrer), parts) if referrer else None
    return (accept, ("Referer", referer)) if referer else (accept,)


def with_edits(request: Request, edited: dict[str, str]) -> Request:
    """The request once a plugin has edited its default headers. What it left alone stays a default."""
    defaults = request.default_headers
    return replace(
        request,
        headers=tuple(pair for pair in edited.items() if pair not in defaults),
        default_headers=tuple(pair for pair in defaults if pair[0] in edited),
    )


def _referer(source: Parts, target: Parts) -> str | None:
    """By the policy strict-origin-when-cross-origin: another origin learns no path and no query."""
    if "ftp" in (source.scheme, target.scheme) or (source.scheme, target.scheme) == ("https", "http"):
        return None
    whole = source.origin + source.target
    return whole if source.origin == target.origin and len(whole) <= LONGEST_REFERER else f"{source.origin}/"
