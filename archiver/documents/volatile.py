"""Values that a server makes anew for each response: tokens, unique ids and readings of its clock.

A value's form is not enough, because an event's date looks like a time stamp and a video's id like a unique
id. So the key that names the value counts too.
"""

import re
from datetime import UTC, datetime

from archiver.documents.fingerprints import HIDDEN_FIELD_NAMES
from archiver.regexes import regex

ISO_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?"
UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
EPOCH = regex(r"([12]\d{9})(?:\.\d+|(?:\d{3}){0,3})")  # seconds, down to nanoseconds
HEX = regex(r"[0-9a-fA-F]+")
UNIQID = regex(r"[0-9a-f]{13}(?:[0-9a-f]?\d{8})?")  # PHP's
KEY = regex(r"""([\w$-]++)(?:\\?["'])?\]?\s*+[:=]\s*+(?:new Date\()?(?:\\?["'`])?[\w.#-]*\Z""")
KEY_WORD = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
PAIR = regex(
    r"""(?<![\w-])(?=[\w-]{0,60}?(?:nonce|srf|token|sess|sid))([\w-]{1,80}+)((?:\\?["'])?\s*+[:=]\s*+(?:\\?["'])?)"""
    r"((?:[\w+/=%.-]|\\/){6,})",
    re.IGNORECASE,
)
TOKEN_FIELDS = regex("|".join(("nonce", "srf", *map(bytes.decode, HIDDEN_FIELD_NAMES))), re.IGNORECASE)
TOKEN_KEY = regex(r"(token|sess(ion)?)[_-]?(id|key|hash|value)?$|^sid$", re.IGNORECASE)
ADDRESS_ATTRIBUTE = regex(r"(src|srcset|href|action|poster|url|^data|^background)$")
ADDRESS_BEFORE = regex(r"""(?:[/?]|url\()[^\s"'`<>(){},;]*\Z""")
ADDRESS_AFTER = regex(r"[\w-]*(\\?/|\.[a-zA-Z]\w{1,4}(?![\w({\[]))")
CACHE_BUSTER = regex(
    r"(\.\w{2,5})?\?([^?\s]*&)?((_|t|ts|v|ver|version|time|timestamp|cb|(no)?cache\w*|r|rand)=)?\Z"
)
FILE_EXTENSION = regex(r"\.(css|m?js|json|png|jpe?g|gif|webp|avif|svg|ico|woff2?|ttf)", re.IGNORECASE)

# Words in keys.
CONTENT = frozenset(
    """price amount cost total stock sku isbn ean gtin product variant video audio media file color colour
    phone tel title description event start starts end ends begin begins from until deadline due opens closes
    doors countdown published release scheduled departure arrival""".split()  # noqa: SIM905
)
IDS = frozenset(
    {"id", "uid", "uuid", "guid", "uniqid", "unique", "instance", "request", "trace", "rand", "random"}
)
CLOCK = frozenset(
    {"now", "generated", "rendered", "built", "build", "cached", "served", "server", "current", "nonce"}
)
TIME = frozenset({"time", "timestamp", "stamp", "ts", "t", "epoch"})
JUST_NOW_SECONDS = 600
TIME_ZONE_SECONDS = 14 * 3600


def key_before(text: str) -> str:
    """The key of the value that follows this text, as in `"key": "` or `key = `."""
    found = KEY.search(text)
    return found[1] if found else ""


def is_in_address(before: str, after: str, attribute: str) -> bool:
    """Whether the word between two texts is part of a URL or a file's name."""
    return bool(
        ADDRESS_ATTRIBUTE.search(attribute) or ADDRESS_BEFORE.search(before) or ADDRESS_AFTER.match(after)
    )


def is_token(key: str, value: str) -> bool:
    """Whether this is a nonce, a form's token or a session's id."""
    if TOKEN_FIELDS.search(key):
        return True
    if not TOKEN_KEY.search(key) or re.search(r"\s|^\d{4}-\d\d-\d\d", value):
        return False
    # A session may also be a talk at a conference.
    return len(value) >= 16 or (key.lower().endswith("token") and bool(re.search(r"\d", value)))


def without_tokens(code: str) -> str:
    return PAIR.sub(lambda pair: pair[1] + pair[2] if is_token(pair[1], pair[3]) else pair[0], code)


def may_be_generated(old: str, new: str) -> bool:
    return all(HEX.fullmatch(word) or re.search(r"\d", word) for word in (old, new))


def are_unique_ids(old: str, new: str, key: str) -> bool:
    words = _words(key)
    # A number as the key is a bundler's table of its files' hashes.
    if words & CONTENT or key.isdigit() or len(old) != len(new) or (old + new).isdigit():
        return False
    if all(re.fullmatch(UUID, value) or UNIQID.fullmatch(value) for value in (old, new)):
        return True
    return len(old) >= 8 and bool(HEX.fullmatch(old + new) and words & IDS)


def are_clock_readings(old: str, new: str, key: str, now: float) -> bool:
    """Whether two values are the times of the responses, and not of something that they tell of."""
    first, second, words = _moment(old), _moment(new), _words(key)
    if first is None or second is None or words & CONTENT or second > now + TIME_ZONE_SECONDS:
        return False
    if words & CLOCK:
        return True
    # People plan things for whole minutes, and a clock is seldom read at one twice.
    if second < first or first % 60 == second % 60 == 0:
        return False
    return abs(now - second) < JUST_NOW_SECONDS or bool(words & TIME)


def are_cache_busters(old: str, new: str, before: str, now: float) -> bool:
    """Whether two values are time stamps appended to a file's URL, which starts in `before`."""
    buster, second = CACHE_BUSTER.search(before), _moment(new)
    if buster is None or second is None or _moment(old) is None:
        return False
    # A program may choose what to send by the time that it is given, and a plain file cannot.
    return bool(FILE_EXTENSION.fullmatch(buster[1] or "")) or abs(now - second) < JUST_NOW_SECONDS


def _words(key: str) -> set[str]:
    return {word.lower() for word in KEY_WORD.findall(key)}


def _moment(text: str) -> float | None:
    if epoch := EPOCH.fullmatch(text):
        return float(epoch[1])
    try:
        moment = datetime.fromisoformat(text) if re.fullmatch(ISO_TIME, text) else None
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else None
    except (ValueError, OverflowError):
        return None
