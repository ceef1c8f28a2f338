"""Finding the tokens in start URLs, which gave the crawl its access and must not be published."""

import re
from collections import defaultdict
from collections.abc import Iterable
from html import escape
from mmap import ACCESS_READ, mmap
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from archiver.urls import split

SECRET_KEY = re.compile(
    r"token|secret|passw|pwd|credential|signature|jwt|bearer|nonce|auth(?!or(?!i[sz]))|(api|access|private).?key"
    r"|(?<![a-z])(pw|pass|sig|otp|pin)(?![a-z])",
    re.IGNORECASE,
)
# These keys also choose content, as in `?key=about` or `?code=de`.
DOUBTFUL_KEY = re.compile(r"(key|code|hash|access|sess(ion)?|ticket|invite|preview|share|bypass)\d*$", re.I)
SHORTEST_DOUBTFUL_VALUE = 6
LETTERS_AND_DIGITS = re.compile(r"[A-Za-z0-9]{8,}")
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}", re.IGNORECASE)
# A separator of pairs as a page may spell it: plain, as an entity, in JSON, or inside another URL.
AND = rb"(?:&(?:amp;|#0?38;)?|\\u0026|%26)"
VALUE_END = rb"(?![\w-])"


class Tokens:
    """The secret values in the queries of an archive's start URLs, and the means to take them out."""

    def __init__(self, starts: Iterable[str], known: Iterable[str]) -> None:
        """`known` has the URLs with a query that the archive holds."""
        pairs = {pair for url in starts for pair in _pairs(url) if _may_be_token(*pair)}
        unnamed = {key for key, _ in pairs if not SECRET_KEY.search(key)}
        values: defaultdict[str, set[str]] = defaultdict(set)
        for key, value in (pair for url in (known if unnamed else ()) for pair in _pairs(url)):
            if key in unnamed and len(values[key]) < 2:
                values[key].add(value)
        # A key that has several values on the site chooses among its pages, however random they look.
        self._pairs = {(key, value) for key, value in pairs if len(values[key]) < 2}
        self.keys = sorted({key or "the query" for key, _ in self._pairs})
        # A short or plain value may be in a page by chance, so it goes only where it follows its key.
        distinct = {value for _, value in self._pairs if _is_distinct(value)}
        whole = [rb"%b(?:=|%%3[Dd])%b" % (_spellings(k), _spellings(v)) for k, v in self._pairs if k]
        pair = rb"(?:%b)%b" % (b"|".join(whole) or rb"(?!)", VALUE_END)
        self._in_query = re.compile(rb"(\?|%%3[Ff])%b%b|(?:\?|%%3[Ff]|%b)%b" % (pair, AND, AND, pair))
        bare = [_spellings(value) for value in sorted(distinct, key=len, reverse=True)]
        self._anywhere = re.compile(b"|".join([rb"(?<![A-Za-z0-9_])" + pair, *bare]))

    def __bool__(self) -> bool:
        return bool(self._pairs)

    def out_of_url(self, url: str) -> str:
        if not self:
            return url
        address, mark, fragment = url.partition("#")
        path, _, query = address.partition("?")
        kept = "&".join(pair for pair in query.split("&") if _pair(pair) not in self._pairs)
        rest = (f"{path}?{kept}" if kept else path) + mark + fragment
        return (
            self.out_of(rest.encode()).decode()
            if kept != query or self._anywhere.search(url.encode())
            else url
        )

    def out_of(self, text: bytes) -> bytes:
        """Text without the tokens. A URL in it loses the whole pair, and so still works."""
        if not self:
            return text
        for _ in self.keys:  # each round can take only the first pair of a query
            text = self._in_query.sub(rb"\1", text)
        return self._anywhere.sub(b"", text)

    def are_in(self, file: Path) -> bool:
        if not self or not file.stat().st_size:
            return False
        with file.open("rb") as stream, mmap(stream.fileno(), 0, access=ACCESS_READ) as content:
            return self._anywhere.search(content) is not None


def _pairs(url: str) -> list[tuple[str, str]]:
    return [_pair(pair) for pair in split(url).query.split("&") if pair]


def _pair(text: str) -> tuple[str, str]:
    """A key and its value. In a query such as `?5f0c9e1a`, the key is empty."""
    key, _, value = text.partition("=")
    return (unquote(key), unquote(value)) if value.strip("=") else ("", unquote(text))


def _may_be_token(key: str, value: str) -> bool:
    if SECRET_KEY.search(key):
        return True
    return (bool(DOUBTFUL_KEY.search(key)) and len(value) >= SHORTEST_DOUBTFUL_VALUE) or _looks_random(value)


def _looks_random(value: str) -> bool:
    """Whether a value is more than words and numbers, such as `summer-2019`, `report2019` or `MainPage`."""
    for run in LETTERS_AND_DIGITS.findall(value):
        parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", run)
        has_both = not (run.isdigit() or run.isalpha())
        if len(run) < 3 * len(parts) or (has_both and (len(parts) > 2 or run.isupper() or len(run) >= 16)):
            return True
    return bool(UUID.search(value))


def _is_distinct(value: str) -> bool:
    is_plain = value.isdigit() or (value.isalpha() and (value.islower() or value.istitle()))
    return len(value) >= (16 if is_plain else 6)


def _spellings(text: str) -> bytes:
    """A pattern for the text as URLs, markup and JSON spell it."""
    once = {text, unquote_plus(text), quote(text), quote(text, safe=""), quote_plus(text)}
    once |= {re.sub(r"%\w\w", lambda found: found[0].lower(), each) for each in once}
    twice = {
        again for each in once for again in (quote(each, safe=""), escape(each), each.replace("/", "\\/"))
    }
    ordered = sorted(once | twice, key=len, reverse=True)
    return b"(?:%b)" % b"|".join(re.escape(each.encode()) for each in ordered)
