"""Telling from a URL that it is a further page of a list, of a post or of its comments."""

import re
from typing import NamedTuple

from archiver.regexes import regex

PAGE = r"(?:[\w-]{0,30}page|seite|pagina|strona|sida|side|sivu|sayfa)"
IN_QUERY = regex(rf"(?:{PAGE}|paged|pg|start|limitstart|offset)=(\d{{1,7}})", re.IGNORECASE)
IN_PATH = regex(rf"/{PAGE}[/_-]?(\d{{1,7}})(?:\.html?)?$", re.IGNORECASE)
BARE_NUMBER = regex(r"/([1-9]\d{0,2})$")


class PageNumber(NamedTuple):
    """A URL's place in a series of pages."""

    series: str  # the same for all its pages: the first one's URL, without a final slash
    number: int  # zero for the page that has none
    is_bare: bool = False  # only a number says so, as in /blog/2/, which may as well be a post's


def page_number(url: str) -> PageNumber:
    address, _, query = url.partition("?")
    address = address.removesuffix("/index.html").rstrip("/")
    pairs = query.split("&") if query else []
    for pair in pairs:
        if found := IN_QUERY.fullmatch(pair):
            return PageNumber(_joined(address, [other for other in pairs if other != pair]), int(found[1]))
    if found := IN_PATH.search(address) or BARE_NUMBER.search(address):
        return PageNumber(_joined(address[: found.start()], pairs), int(found[1]), found.re is BARE_NUMBER)
    return PageNumber(_joined(address, pairs), 0)


def _joined(address: str, pairs: list[str]) -> str:
    return f"{address}?{'&'.join(sorted(pairs))}" if pairs else address
