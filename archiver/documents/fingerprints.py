"""Digests that tell a real edit from noise, and look-alike pages from different ones."""

import hashlib
import string
from collections.abc import Iterable, Iterator
from itertools import filterfalse

from archiver.regexes import regex

TOKEN_NAMES = (b"nonce", b"token", b"srf", b"sessi")
HIDDEN_FIELD_NAMES = (b"__viewstate", b"__eventvalidation", b"form_build_id", b"form_key", b"ak_js")
QUOTE = rb"""(?:\\?["']|&quot;)?"""
TOKEN_VALUE = regex(rb"[\w-]{0,40}+%b\s*+[:=]\s*+%b([\w+/=%%.\\-]{6,})" % (QUOTE, QUOTE))
FIELD = regex(rb"""<(?:input|meta)\b(?=[^<>]*\b(?:hidden|content=))[^<>]*+>""")
FIELD_VALUE = regex(rb"""\b(?:value|content)=("[^"]*"|'[^']*'|[^\s>]*)""")
LONGEST_FIELD_START = 500
# What Cloudflare and New Relic add to each response.
PROXY_NOISE = (
    regex(rb"__CF\$cv\$params=\{[^{}]*\}"),
    regex(rb"data-cf-beacon='[^']*'"),
    regex(rb"NREUM\.info=\{[^{}]*\}"),
)
NOISE = (
    # Caches and profilers sign their work with a date or a duration.
    regex(rb"<!--(?!\[if)(?=[^<>\d]*+\d)(?:[^<-]++|-(?!->)|<(?!!--))*+-->\s*"),
    # PHP's uniqid(), with which templates number elements.
    regex(rb"-[4-9][0-9a-f]{12}(?![\w.])"),
    *PROXY_NOISE,
)
ROCKET_LOADER_KEY = regex(rb'data-cf-settings="([0-9a-f]{24})-')
WHITESPACE = b" \t\n\r\f"
DIGITS = string.digits.encode()
NOT_LETTERS = DIGITS + string.punctuation.encode()
WORD_BREAKS = bytes.maketrans(NOT_LETTERS, b" " * len(NOT_LETTERS))
DATE_NAMES = """
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec am pm st nd rd th
    monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun
    januar februar märz mai juni juli oktober dezember
    montag dienstag mittwoch donnerstag freitag samstag sonntag
    janvier février mars avril juin juillet août septembre octobre novembre décembre
    lundi mardi mercredi jeudi vendredi samedi dimanche
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
    lunes martes miércoles jueves viernes sábado domingo
    gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre
    janeiro fevereiro março maio junho julho setembro outubro novembro dezembro
    januari februari maart mei augustus
    январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь
"""
DATE_WORDS = frozenset(
    form.encode() for name in DATE_NAMES.split() for form in (name, name.title(), name.upper())
)
ENGLISH_DATE_WORD = regex(
    rb"Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:tember)?|Oct(?:ober)?"
    rb"|Nov(?:ember)?|Dec(?:ember)?|Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday"
)
# Date words are dropped to recognise a calendar's pages. Those are short, so long texts get less effort.
SHORT_TEXT = 4_000
LONG_TEXT = 30_000


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:32]


def fingerprint(markup: str, text_hash: str) -> str:
    """A digest of a page without its noise. It covers all visible text, even if that looks like a token."""
    source = markup.encode()
    if key := ROCKET_LOADER_KEY.search(source):
        source = source.replace(key[1], b"")
    for noise in NOISE:
        source = noise.sub(b"", source)
    kept, position = [], 0
    for start, end in sorted(_token_spans(source.lower())):
        kept.append(source[position:start])
        position = max(position, end)
    return _digest(*kept, source[position:].rstrip(), text_hash.encode())


def _token_spans(source: bytes) -> Iterator[tuple[int, int]]:
    # Plain searches for each name are many times quicker than one pattern for all of them.
    for name in TOKEN_NAMES + (HIDDEN_FIELD_NAMES if b"hidden" in source else ()):
        position = source.find(name)
        while position >= 0:
            end = position + len(name)
            opening = source.rfind(b"<", max(0, end - LONGEST_FIELD_START), end)
            field = FIELD.match(source, opening) if opening >= 0 else None
            if field and position < field.end():
                value, end = FIELD_VALUE.search(source, *field.span()), field.end()
                if value and value.start() < position < value.end():  # a description, not a field's name
                    value = None
            else:
                value = TOKEN_VALUE.match(source, end)
            if value:
                yield value.span(1)
            position = source.find(name, max(end, value.end() if value else 0))


def text_and_shape_hashes(text: str, images: Iterable[str]) -> tuple[str, str]:
    pictures = "\n".join(images).encode()
    words = text.encode()
    letters = shape = words.translate(None, WHITESPACE)
    if len(letters) < SHORT_TEXT:
        shape = b"".join(filterfalse(DATE_WORDS.__contains__, words.translate(WORD_BREAKS).split()))
    elif len(letters) < LONG_TEXT:
        shape = ENGLISH_DATE_WORD.sub(b"", letters)
    return _digest(letters, pictures), _digest(shape.translate(None, DIGITS), pictures)
