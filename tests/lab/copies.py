"""Archiving a test site in this process, and looking at the copy."""

import re
import tempfile
from pathlib import Path
from urllib.parse import unquote

from archiver.archive import Archive
from archiver.model.progress import Summary
from tests.lab.site import Running

PROBES = re.compile(r"/robots\.txt|.*/sitemap\.xml|/no-such-page-\w+")


def crawl(site: Running, folder: Path, **options: object) -> Summary:
    named = {} if {"start_urls", "hostnames"} & options.keys() else {"hostnames": site.host}
    return Archive(folder).crawl(request_protocol="http", **named | {"retries": 0} | options)


def resume(folder: Path, **options: object) -> Summary:
    return Archive(folder).crawl(reuse_target_folder=True, **options)


def update(folder: Path, **options: object) -> Summary:
    return Archive(folder).update(**options)


def mirror(folder: Path) -> dict[str, bytes]:
    """Every file of the copy, by its path."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix(): (folder / path).read_bytes() for path in paths if path.parts[0] != ".archiver"}


def rebuilt(folder: Path) -> dict[str, bytes]:
    """The copy as it is written from the record alone, with every link target known."""
    with tempfile.TemporaryDirectory() as scratch:
        Archive(folder).rebuild(output=Path(scratch, "rebuilt"))
        return mirror(Path(scratch, "rebuilt"))


def times(folder: Path) -> dict[str, int]:
    return {name: (folder / name).stat().st_mtime_ns for name in mirror(folder)}


def asked(site: Running) -> list[str]:
    """What was requested since the last call, in URL order, less the probes."""
    targets = sorted(target for target in site.asked.elements() if not PROBES.fullmatch(target))
    site.asked.clear()
    return targets


def href_of(folder: Path, page: str, name: str) -> str:
    """Where the link `to-NAME` of a page leads."""
    return re.search(rf'href="([^"]*)">to-{name}<', (folder / page).read_text("utf-8"))[1]


def clicked(folder: Path, page: str, name: str) -> str:
    """The text of the file behind the link `to-NAME` of a page."""
    return ((folder / page).parent / unquote(href_of(folder, page, name).partition("#")[0])).read_text(
        "utf-8"
    )
