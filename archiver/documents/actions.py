"""Links and addresses that change something on the site, and so are never requested."""

import re

from archiver.documents import guesses
from archiver.documents.html_scanner import Tag
from archiver.documents.js_literals import CHANGING_METHODS, Literal
from archiver.regexes import regex

METHOD_ATTRIBUTES = ("data-method", "data-turbo-method")
QUESTION_ATTRIBUTES = ("data-confirm", "data-turbo-confirm")
CONFIRM = regex(r"\bconfirm\(")
DELETE = "delete|remove|destroy|erase|purge|trash"
DELETING_WORD = regex(rf"(?<![a-z])(?:{DELETE})(?![a-z])", re.IGNORECASE)
# A whole name in a path, or a whole key or value in a query.
ACTION = regex(
    rf"(?<![^/=?&;])(?:{DELETE}|del|clear|add|vote|like|unsubscribe)(?:\.\w++)?(?![^/=?&;])", re.IGNORECASE
)
OTHER_CODE = regex(r"\}|\bfunction\b|=>")
LOOK_BACK = 200


def is_action_link(link: Tag) -> bool:
    """Whether a script sends the link with another method than GET, or asks before it changes something.

    A question alone proves nothing, because sites also ask before a large download.
    """
    if "method" not in link.source and "confirm" not in link.source:
        return False
    if any(link.get(name).lower() in CHANGING_METHODS for name in METHOD_ATTRIBUTES):
        return True
    handler, address = link.get("onclick"), link.get("href")
    question = handler if CONFIRM.search(handler) else "".join(map(link.get, QUESTION_ATTRIBUTES))
    if not question or _is_static(address):
        return False
    return bool(DELETING_WORD.search(f"{question} {address}") or ACTION.search(address))


def is_action_address(address: str, literal: Literal) -> bool:
    """Whether a script's address names an action, or is used once the reader has agreed to a deletion."""
    if _is_static(address):
        return False
    question = CONFIRM.search(literal.code, max(0, literal.start - LOOK_BACK), literal.start)
    # A menu may well lead to a page such as /manual/delete/.
    if ACTION.search(address if question or literal.is_fetched else address.partition("?")[2]):
        return True
    guarded = literal.code[question.start() : literal.end] if question else ""
    return bool(DELETING_WORD.search(guarded)) and not OTHER_CODE.search(guarded)


def _is_static(address: str) -> bool:
    is_plain_page = guesses.names_static_page(address) and "?" not in address
    return is_plain_page or guesses.names_file(address) or guesses.may_name_file(address)
