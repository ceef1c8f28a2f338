"""Reducing text to the words that are indexed, so that accents and case make no difference.

Each character is folded by itself, which lets a match in folded text be traced back to the original.
SQLite's own tokenizers drop only Latin accents, and take a Chinese sentence for one word.
"""

import re
import string
import unicodedata

# Scripts that put no spaces between words, or attach suffixes to them. Each character is indexed as a word,
# and a query is the phrase of its characters.
UNSPACED = re.compile(
    "[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese, Khmer
    "\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]"
)
HANGUL = re.compile("[\uac00-\ud7af]")
# Accents, Hebrew and Arabic vowel marks, variation selectors, and invisible marks inside words.
IGNORED = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u1ab0-\u1aff\u1dc0-\u1dff"
    "\u20d0-\u20ff\ufe00-\ufe0f\u00ad\u200c\u200d\u2060\U000e0100-\U000e01ef]"
)
# Letters whose stroke or ligature Unicode does not take apart.
PLAIN_LETTERS = {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
SIGNS = "+#"  # words of their own, so that C++ and C# are not just C

NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_ASCII = bytes(
    ord(chr(code).lower()) if chr(code) in f"{string.ascii_letters}{string.digits}{SIGNS}\n" else ord(" ")
    for code in range(128)
) + bytes(range(128, 256))


class _FoldedCharacters(dict[int, str]):
    """A table for `str.translate` that folds each character when it is first looked up."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if HANGUL.match(character):
            parts = character
        else:
            parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
        self[code] = "".join(map(_plain, parts))
        return self[code]


_CHARACTERS = _FoldedCharacters()


def fold(text: str) -> str:
    """The text's words in lower case, with only spaces and its own line ends between them."""
    if not text.isascii():
        text = NOT_ASCII.sub(lambda run: run[0].translate(_CHARACTERS), text)
    text = text.encode().translate(_ASCII).decode()  # many times faster than str.translate
    for sign in SIGNS:
        text = text.replace(sign, f" {sign} ")
    return text


def _plain(character: str) -> str:
    if character.isascii():
        return character
    if IGNORED.match(character):
        return ""
    if unicodedata.category(character)[0] not in "LMN":
        return " "
    return f" {character} " if UNSPACED.match(character) else PLAIN_LETTERS.get(character, character)
