"""Digests that tell a real edit from noise, and look-alike pages from different ones."""

import hashlib
import re
from collections.abc import Iterable

TOKEN_NAME = (
    r"(?:nonce|token|csrf|xsrf|__VIEWSTATE|__EVENTVALIDATION|form_build_id|form_key|ak_js|sessid|sessionid)"
)
TOKEN_FIELD = re.compile(rf"<(?:input|meta)\b(?=[^<>]*{TOKEN_NAME})[^<>]*+>", re.IGNORECASE)
QUOTE = r"""(?:\\?["']|&quot;)?"""
TOKEN_VALUE = re.compile(
    rf"{TOKEN_NAME}[\w-]{{0,40}}+{QUOTE}\s*+[:=]\s*+{QUOTE}[\w+/=%.\\-]{{6,}}", re.IGNORECASE
)
# Searching for a few fragments is much quicker than running the patterns on a page that has none.
TOKEN_HINTS = ("once", "oken", "srf", "SRF", "__VIEWSTATE", "form_", "ak_js", "SESS", "sess")
NOISE = (
    # Caches and profilers sign their work with a date or a duration.
    ("<!--", re.compile(r"<!--(?!\[if)(?=[^<>\d]*+\d)(?:[^<-]++|-(?!->)|<(?!!--))*+-->\s*")),
    # PHP's uniqid(), with which WordPress and its plugins number elements.
    ("wp-", re.compile(r"[-_][4-9][0-9a-f]{12}(?![\w.])")),
    ("__CF$cv$params", re.compile(r"__CF\$cv\$params=\{[^{}]*\}")),
    ("data-cf-beacon", re.compile(r"data-cf-beacon='[^']*'")),
    ("data-cf-settings", re.compile(r"[0-9a-f]{24}-(?=text/javascript|module|\|)")),
    ("NREUM", re.compile(r"NREUM\.info=\{[^{}]*\}")),
)
WHITESPACE = b" \t\n\r\f"
DIGITS = b"0123456789"
WORD = re.compile(r"[^\W\d_]+")
YEAR = re.compile(r"20\d\d|19\d\d")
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
DATE_WORDS = frozenset(DATE_NAMES.split())
# A calendar's pages are short, or at least show a year; other pages are spared the search for date words.
SHORT_TEXT = 4_000
DATED_TEXT = 20_000


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:32]


def fingerprint(markup: str, text_hash: str) -> str:
    """The visible text counts in full, so that an edit which looks like a token is not missed."""
    if any(hint in markup for hint in TOKEN_HINTS):
        markup = TOKEN_VALUE.sub("", TOKEN_FIELD.sub("", markup))
    for hint, noise in NOISE:
        if hint in markup:
            markup = noise.sub("", markup)
    return _digest(markup.rstrip().encode(), text_hash.encode())


def text_and_shape_hashes(text: str, images: Iterable[str]) -> tuple[str, str]:
    pictures = "\n".join(images).encode()
    letters = shape = text.encode().translate(None, WHITESPACE)
    if len(text) < SHORT_TEXT or (len(text) < DATED_TEXT and YEAR.search(text)):
        shape = "".join(word for word in WORD.findall(text.lower()) if word not in DATE_WORDS).encode()
    return _digest(letters, pictures), _digest(shape.translate(None, DIGITS), pictures)
