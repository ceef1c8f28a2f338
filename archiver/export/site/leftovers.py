"""Replacing the old origin where it is not a recognised reference: in prefixes, comparisons, share links."""

import re
from urllib.parse import quote

from archiver.documents.html_scanner import scan, spliced
from archiver.documents.media import Format, format_of
from archiver.export.base import Base
from archiver.model.site import Site
from archiver.urls import split

SLASHES = r"(?P<slash>/|\\/|%2F)(?P=slash)"
# Not inside another URL's path, as in a link to the Wayback Machine.
AT_START = r"""(?<=["'`(=,;\s])"""
AT_END = r"(?![\w.:@-])"
PROSE = re.compile(r"""(\s(?:alt|title|aria-label)\s*=\s*(?:"[^"]*"|'[^']*'))""", re.IGNORECASE)


class Leftovers:
    """A replacer of the old site's origin with the new base URL."""

    def __init__(self, site: Site, base: Base) -> None:
        self._base = base
        # On the site's own host the new addresses cannot be told from the old.
        hosts = sorted(site.names - {split(base.url).host})
        self._hostnames = [host.partition(":")[0].encode() for host in hosts]
        names = "|".join(re.escape(host).replace(":", "(?::|%3A)") for host in hosts)
        self._origin = re.compile(rf"{AT_START}https?(?::|%3A){SLASHES}(?:{names}){AT_END}", re.IGNORECASE)

    def moved(self, body: bytes, media_type: str) -> bytes:
        """The document with the new base in its code and attributes. Its text and a feed's GUIDs stay."""
        if not any(hostname in body for hostname in self._hostnames):
            return body
        text = body.decode(errors="surrogateescape")
        match format_of(media_type):
            case Format.HTML:
                text = self._in_markup(text, is_xml=False)
            case Format.XHTML:
                text = self._in_markup(text, is_xml=True)
            case Format.SCRIPT | Format.CSS | Format.MANIFEST:
                text = self._in_code(text)
        return text.encode(errors="surrogateescape")

    def _in_markup(self, text: str, *, is_xml: bool) -> str:
        splices = []
        for tag in scan(text, is_xml):
            if tag.name[0].isalpha() and self._origin.search(tag.source):
                pieces = PROSE.split(tag.source)
                pieces[::2] = map(self._in_code, pieces[::2])
                splices.append((tag.start, tag.end, "".join(pieces)))
            if tag.name in ("script", "style"):
                splices.append((tag.end, tag.content_end, self._in_code(text[tag.end : tag.content_end])))
        return spliced(text, splices)

    def _in_code(self, code: str) -> str:
        return self._origin.sub(self._new_origin, code)

    def _new_origin(self, old: re.Match[str]) -> str:
        """The new base URL, with its slashes escaped as those of the old origin were."""
        new = self._base.url.removesuffix("/")
        return quote(new, safe="") if old["slash"].startswith("%") else new.replace("/", old["slash"])
