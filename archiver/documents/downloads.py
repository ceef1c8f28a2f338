"""The name that a server gives to a download in its Content-Disposition header (RFC 6266)."""

import re
from contextlib import suppress
from email.headerregistry import HeaderRegistry
from email.message import Message
from email.utils import collapse_rfc2231_value
from typing import NamedTuple
from urllib.parse import unquote


class Download(NamedTuple):
    """What a Content-Disposition header says of a file."""

    name: str  # without folders, but not yet safe for a disk
    is_attachment: bool  # a browser saves it, and does not show it

    @property
    def is_file(self) -> bool:
        """Whether a browser would save it as something other than a page."""
        _, dot, extension = self.name.lower().rpartition(".")
        return self.is_attachment and bool(dot) and extension not in ("html", "htm", "xhtml")


def download_of(disposition: str | None) -> Download | None:
    """Read the header, which is given as received (latin-1). None if it names no file."""
    if not disposition:
        return None
    message = Message()
    message["Content-Disposition"] = disposition
    try:
        values = [v for key, v in message.get_params([], "Content-Disposition") if key == "filename"]
        # `filename*` comes as a tuple, and outranks the plain `filename` that is sent for old clients.
        names = [collapse_rfc2231_value(value) for value in values if isinstance(value, tuple)]
        names += [_decoded(value) for value in values if isinstance(value, str)]
    except (ValueError, TypeError):  # what `email` raises for malformed charsets and continuations
        return None
    last_parts = (re.split(r"[/\\]", name)[-1].strip(". \t") for name in names)
    name = next(filter(None, last_parts), None)
    return Download(name, message.get_content_disposition() == "attachment") if name else None


def _decoded(name: str) -> str:
    """A plain `filename` as browsers read it: it may hold raw UTF-8, percent escapes or encoded words."""
    with suppress(UnicodeError):
        name = name.encode("latin-1").decode()
    with suppress(UnicodeError):
        name = unquote(name, errors="strict")
    return str(HeaderRegistry()("filename", name)) if name.startswith("=?") else name
