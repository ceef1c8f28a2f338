"""The patterns of --include, --exclude, --render-only and --word-filter, and host patterns."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import unquote

from archiver.urls import hostname_of, split


class UrlPatterns:
    """A URL matches if some pattern matches it and no `!pattern` does."""

    def __init__(self, patterns: Iterable[str]) -> None:
        given = list(patterns)
        self._patterns = [(text, _compiled(text)) for text in given if not text.startswith("!")]
        self._exceptions = [_compiled(text[1:]) for text in given if text.startswith("!")]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def match(self, url: str) -> str | None:
        """The first pattern that matches."""
        if not self._patterns:
            return None
        parts = split(url)
        spellings = {url, parts.host + parts.target, parts.target, parts.path}
        spellings |= {unquote(spelling) for spelling in spellings}
        if any(exception.search(spelling) for exception in self._exceptions for spelling in spellings):
            return None
        return next((text for text, regex in self._patterns if any(map(regex.search, spellings))), None)


def _compiled(pattern: str) -> re.Pattern[str]:
    if pattern.startswith("re:"):
        return re.compile(pattern[3:])
    if "*" not in pattern:
        if pattern.startswith("/") or "://" in pattern:
            below = "" if pattern.endswith("/") and pattern != "/" else r"(?![^/?&])"
            return re.compile(rf"\A{re.escape(pattern)}{below}")
        return re.compile(re.escape(pattern))
    first, *middle, last = (re.escape(part).replace(r"\?", ".") for part in pattern.split("*"))
    # Atomic groups keep a glob with many stars linear on a long URL.
    glob = first + "".join(f"(?>.*?{part})" for part in middle) + f".*{last}"
    return re.compile(rf"(\A|(?<=/)){glob}\Z" if first and pattern[0] != "/" else rf"\A{glob}\Z")


@lru_cache(maxsize=256)
def example_urls(pattern: str) -> tuple[str, ...]:
    """URLs that hold the text which a pattern spells out, and little else. They show what it asks for."""
    text = pattern.removeprefix("!")
    globs = [text]
    if text.startswith("re:"):
        starred = re.sub(r"\.[*+]|\\[dw][*+]?|\[[^\]]*\][*+]?", "*", text.removeprefix("re:"))
        plain = re.sub(r"\\b|\?:|[\\^$]", "", starred)
        group = re.fullmatch(r"([^(]*)\(([^()]*)\)(.*)", plain)
        globs = [group[1] + part + group[3] for part in group[2].split("|")] if group else plain.split("|")
    stems = [re.sub(r"^[^/]*://[^/]*", "", glob).strip("*") for glob in globs]
    return tuple(
        f"https://example.org/{opening}{stem.lstrip('/').replace('*', filler)}{ending}"
        for stem in stems
        for opening in (("",) if stem.startswith("/") else ("", "?"))
        for filler in ("1", "?")
        for ending in ("", "1")
    )


def matching_host(host: str, patterns: Iterable[str]) -> str | None:
    """The first pattern that names a host, with or without its port."""
    spellings = (host, hostname_of(host))
    for pattern in patterns:
        bare = pattern.rpartition("://")[2].rstrip("/")
        if any(name == bare or fnmatchcase(name, bare) for name in spellings):
            return pattern
    return None


def has_words(text: str, phrases: Iterable[str]) -> bool:
    """Whether a page's text passes --word-filter."""
    plain = " ".join(text.split())
    folded = plain.casefold()

    def holds(phrase: str) -> bool:
        if phrase.startswith("re:"):
            return bool(re.search(phrase[3:], plain, re.IGNORECASE))
        return " ".join(phrase.split()).casefold() in folded

    wanted = [phrase for phrase in phrases if not phrase.startswith("!")]
    unwanted = [phrase[1:] for phrase in phrases if phrase.startswith("!")]
    return (not wanted or any(map(holds, wanted))) and not any(map(holds, unwanted))
