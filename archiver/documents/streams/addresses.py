"""What both kinds of list need in order to name their files."""

from urllib.parse import unquote

from archiver.regexes import regex
from archiver.urls import SCHEMES

NEEDLESS_ESCAPE = regex(r"%(?:21|26|28|29|2C|3B)")


class UnreadableList(Exception):
    """The error of a list whose segments cannot be worked out. The message says why."""


def for_players(address: str) -> str:
    """An address without the escapes that a URL does not need. Players take a local one as a file's name."""
    if address.startswith(SCHEMES):
        return address
    return NEEDLESS_ESCAPE.sub(lambda escape: unquote(escape[0]), address)
