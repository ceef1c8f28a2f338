"""Looking at a finished copy: a fast run counts only if nothing is missing."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

MARKER = re.compile(rb"marker-(\d+)-v")
PAGES_AN_IMAGE = 4


def mirror_files(folder: Path) -> Iterator[Path]:
    return (path for path in folder.rglob("*") if path.is_file() and ".archiver" not in path.parts)


def sizes(folder: Path) -> tuple[int, int]:
    """The bytes of the mirror, and of the archive's own state."""
    state = sum(path.stat().st_size for path in (folder / ".archiver").rglob("*") if path.is_file())
    return sum(path.stat().st_size for path in mirror_files(folder)), state


def modification_times(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in mirror_files(folder)}


def missing_from_big_site(folder: Path, pages: int) -> int:
    """How many pages and images are absent or cut short."""
    whole_pages: set[bytes] = set()
    images = 0
    for path in mirror_files(folder):
        if path.suffix == ".png":
            images += path.stat().st_size > 20_000
        elif path.suffix == ".html" and b"end-of-page" in (body := path.read_bytes()):
            whole_pages.update(MARKER.findall(body))
    return pages - len(whole_pages) + max(image_count(pages) - images, 0)


def image_count(pages: int) -> int:
    return -(-pages // PAGES_AN_IMAGE)


def missing_from_wordpress(folder: Path, manifest: Path) -> int:
    markers = {entry["marker"].encode() for entry in json.loads(manifest.read_bytes())}
    for path in mirror_files(folder):
        if path.suffix == ".html":
            body = path.read_bytes()
            markers = {marker for marker in markers if marker not in body}
    return len(markers)


def page_names(folder: Path) -> set[str]:
    """The copy's HTML files. On a static site every tool gives them the site's own names."""
    return {str(path.relative_to(folder)) for path in mirror_files(folder) if path.suffix == ".html"}
