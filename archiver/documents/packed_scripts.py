"""Inline scripts that a plugin has packed into a `data:` URL, to defer them."""

import base64
import re
from collections.abc import Callable

from archiver.regexes import regex

PACKED = regex(r"data:(?:text|application)/javascript(?:;charset=[\w-]+)?;base64,", re.IGNORECASE)


def unpacked(url: str) -> str:
    """The code, or nothing if this is another kind of URL."""
    prefix = PACKED.match(url)
    try:
        return base64.b64decode(url[prefix.end() :]).decode() if prefix else ""
    except ValueError:
        return ""


def relink_packed(url: str, relink: Callable[[str], str]) -> str | None:
    code = unpacked(url)
    relinked = relink(code)
    if relinked == code:
        return None
    return f"{url.partition(',')[0]},{base64.b64encode(relinked.encode()).decode()}"
