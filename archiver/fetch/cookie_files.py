"""Reading the cookies that a browser or another program has saved: in the Netscape format, or as JSON."""

import json
import re
from collections.abc import Iterator
from http.cookiejar import Cookie
from pathlib import Path
from typing import Any, NamedTuple

from archiver.errors import UsageError
from archiver.regexes import regex
from archiver.settings.files import read_text
from archiver.urls import hostname_of

COOKIE_LINE = regex(
    r"(?P<domain>\S+)\s+(?P<subdomains>true|false)\s+(?P<path>/[^\t]*?)\s+(?P<secure>true|false)\s+"
    r"(?:(?P<expires>-?\d{1,20})(?:\.\d*)?\s+|(?<=\t\t))(?P<name>\S+)\s*(?P<value>.*)",
    re.IGNORECASE,
)
JSON_START = regex(r"\s*(\{|\[\s*[{\]])")  # a Netscape line may start with an address such as [::1]
# As Chrome's extensions, Playwright and Selenium call it.
EXPIRY_KEYS = ("expirationDate", "expires", "expiry")
# As seconds this is past the year 30,000, and as milliseconds, which some programs write, it is in 2001.
LEAST_MILLISECONDS = 10**12


class Saved(NamedTuple):
    """One cookie of a file."""

    domain: str
    has_subdomains: bool
    path: str
    is_secure: bool
    expires: int  # not positive if it lasts for the session
    name: str
    value: str


def read_cookie_file(path: Path) -> list[Cookie]:
    """Unlike MozillaCookieJar, this needs no title line, takes spaces for tabs and never prints a value."""
    text = read_text(path, "--cookies-file")
    read = _in_json if JSON_START.match(text) else _in_lines
    try:
        cookies = list(map(_cookie, read(text)))
    except ValueError as error:
        raise UsageError(f"--cookies-file cannot read {path}: {error}") from None
    if not cookies:
        raise UsageError(f"--cookies-file {path} holds no cookies. Export them again while logged in.")
    return cookies


def _in_lines(text: str) -> Iterator[Saved]:
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip().removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        fields = COOKIE_LINE.fullmatch(line)
        if not fields or not (fields["name"] + fields["value"]).isprintable():
            raise ValueError(
                f"line {number} is not in the Netscape format. Example: a.org TRUE / FALSE 0 name value"
            )
        has_subdomains, is_secure = (fields[name].lower() == "true" for name in ("subdomains", "secure"))
        domain, path, name, value = fields.group("domain", "path", "name", "value")
        yield Saved(domain, has_subdomains, path, is_secure, int(fields["expires"] or 0), name, value)


def _in_json(text: str) -> Iterator[Saved]:
    """A list of cookies, or Playwright's storage state, which has that list under `cookies`."""
    try:
        found = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not valid JSON. Export the cookies again.") from None
    entries = found.get("cookies") if isinstance(found, dict) else found
    if not isinstance(entries, list):
        raise ValueError("its JSON has no list of cookies. Export them again, as JSON without a password.")
    for number, entry in enumerate(entries, 1):
        if (saved := _from_entry(entry)) is None:
            raise ValueError(
                f"cookie {number} lacks a plain name, value or domain. "
                'Example: [{"domain": "a.org", "name": "session", "value": "abc"}]'
            )
        yield saved


def _from_entry(entry: Any) -> Saved | None:
    texts = [entry.get(key) for key in ("domain", "name", "value")] if isinstance(entry, dict) else [None]
    if not all(isinstance(text, str) and text.isprintable() for text in texts):
        return None
    domain = entry["domain"].strip()
    # Browsers mark a cookie that reaches subdomains with a leading dot, and extensions also say so.
    has_subdomains = domain.startswith(".") or entry.get("hostOnly") is False
    times = (entry.get(key) for key in EXPIRY_KEYS)
    expires = next((int(time) for time in times if isinstance(time, int | float) and 0 < time < 2**63), 0)
    path, is_secure = str(entry.get("path") or "/"), bool(entry.get("secure"))
    return Saved(
        domain, has_subdomains, path, is_secure, expires, entry["name"].strip(), entry["value"].strip()
    )


def _cookie(saved: Saved) -> Cookie:
    domain = hostname_of(saved.domain.lower()).lstrip(".")  # wget writes the port too
    has_subdomains = saved.has_subdomains and "." in domain
    if "." not in domain:
        domain += ".local"  # the jar's spelling of such names
    expires = saved.expires // 1000 if saved.expires >= LEAST_MILLISECONDS else saved.expires
    return Cookie(
        version=0,
        name=saved.name,
        value=saved.value,
        port=None,
        port_specified=False,
        domain=f".{domain}" if has_subdomains else domain,
        domain_specified=has_subdomains,
        domain_initial_dot=has_subdomains,
        path=saved.path,
        path_specified=True,
        secure=saved.is_secure,
        expires=max(0, expires) or None,
        discard=False,
        comment=None,
        comment_url=None,
        rest={},
    )
