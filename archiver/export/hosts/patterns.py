"""URLs as PCRE patterns for nginx and Apache. Every character that either could act on is escaped."""

import re
from urllib.parse import unquote_to_bytes

from archiver.store.site_plan import Action, HostRule

PLAIN = re.compile(r"[A-Za-z0-9_~-]")
ONLY_ESCAPED = b"#%&+"


def path_pattern(path: str) -> str:
    """Both servers match against the decoded path, with doubled slashes merged."""
    decoded = re.sub(b"//+", b"/", unquote_to_bytes(path))
    return "".join("/" if byte == ord("/") else _literal(byte) for byte in decoded)


def query_pattern(rule: HostRule) -> str:
    """Matches a raw query that has all of the rule's pairs, in any order and among any others."""
    if rule.action == Action.SEARCH:
        return "(^|&)s="
    pairs = ["=".join(map(_query_text, pair.split("=", 1))) for pair in rule.pairs]
    if len(pairs) == 1:
        return f"(^|&){pairs[0]}(&|$)"
    return "^" + "".join(f"(?=(.*&)?{pair}(&|$))" for pair in pairs)


def _literal(byte: int) -> str:
    if byte == ord("."):
        return r"\."
    return chr(byte) if PLAIN.match(chr(byte)) else f"\\x{byte:02X}"


def _query_text(text: str) -> str:
    return "".join(map(_query_byte, unquote_to_bytes(text.replace("+", " "))))


def _query_byte(byte: int) -> str:
    if PLAIN.match(chr(byte)) or byte == ord("."):
        return _literal(byte)
    if byte == ord(" "):
        return r"(?:\+|%20)"
    escaped = f"(?i:%{byte:02X})"
    return f"(?:{_literal(byte)}|{escaped})" if 32 < byte < 127 and byte not in ONLY_ESCAPED else escaped
