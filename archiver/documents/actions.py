"""Links and addresses that change something on the site, and so are never requested."""

import re

from archiver.documents import guesses
from archiver.documents.html_scanner import Tag

METHOD_ATTRIBUTES = ("data-method", "data-turbo-method")
CHANGING_METHODS = frozenset({"post", "put", "patch", "delete"})
QUESTION_ATTRIBUTES = ("data-confirm", "data-turbo-confirm")
CONFIRM = re.compile(r"\bconfirm\(")
DELETING = re.compile(r"delete|remove|destroy|erase|purge|trash|(?<![a-z])del(?![a-z])", re.IGNORECASE)
LOOK_BACK = 200


def is_action(link: Tag) -> bool:
    """Whether a script sends the link with another method than GET, or asks before it deletes something.

    A question alone proves nothing, because sites also ask before a large download.
    """
    if "method" not in link.source and "confirm" not in link.source:
        return False
    if any(link.get(name).lower() in CHANGING_METHODS for name in METHOD_ATTRIBUTES):
        return True
    handler, address = link.get("onclick"), link.get("href")
    question = handler if CONFIRM.search(handler) else "".join(map(link.get, QUESTION_ATTRIBUTES))
    return bool(question and DELETING.search(f"{question} {address}")) and not guesses.names_file(address)


def is_confirmed_deletion(code: str, start: int, end: int) -> bool:
    """The same for the address between these places in a script."""
    question = CONFIRM.search(code, max(0, start - LOOK_BACK), start)
    return bool(question and DELETING.search(code, question.start(), end))
