"""Where an exported site will live, and so the address of each of its files."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from archiver import pathmap
from archiver.errors import UsageError
from archiver.model.site import Site
from archiver.urls import split, typed_url

# Only plain characters are allowed, because the path is written into server configuration and scripts.
PLAIN_PATH = re.compile(r"/([\w.~@+=-]+/)*")


@dataclass(frozen=True, slots=True)
class Base:
    """The URL under which an exported site will be published."""

    origin: str
    path: str  # percent-encoded, with a slash at both ends

    @property
    def url(self) -> str:
        return self.origin + self.path

    def address(self, link_target: str) -> str:
        """The clean address for an href from the top of the mirror. Another site's URL stays as it is."""
        href, mark, fragment = link_target.partition("#")
        if "://" in href:
            return link_target
        if href.rpartition("/")[2] == pathmap.FRONT_PAGE:
            href = href.removesuffix(pathmap.FRONT_PAGE)
        return self.path + href + mark + fragment

    def file_at(self, path: str) -> str:
        """The file that a static host serves for a request path below this base."""
        name = unquote(path.removeprefix(self.path))
        return name + pathmap.FRONT_PAGE if path.endswith("/") else name


def chosen_base(typed: str | None, site: Site, flag: str = "--base-url") -> Base:
    if typed is None and site.live_origin.startswith("ftp:"):
        raise UsageError("An FTP site needs a web address. Example: --base-url https://new.example/")
    try:
        return _base(f"{site.live_origin}/" if typed is None else typed)
    except ValueError as error:
        shown = "that" if "@" in (typed or "") else repr(typed)
        raise UsageError(
            f"{flag} cannot be {shown}: {error}. Example: {flag} https://new.example/blog/"
        ) from None


def _base(typed: str) -> Base:
    if not typed.lower().startswith(("http://", "https://")):
        raise ValueError("it must start with https:// or http://")
    if "?" in typed or "#" in typed:
        raise ValueError("it must name a folder, with no query or fragment")
    parts = split(typed_url(typed))
    path = unquote(parts.path).rstrip("/") + "/"
    if not PLAIN_PATH.fullmatch(path):
        raise ValueError("its path may hold only letters, digits and . _ - ~ @ + =")
    return Base(parts.origin, pathmap.href(path))
