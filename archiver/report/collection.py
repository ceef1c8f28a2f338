"""What the front page of a folder of archives says about each."""

from dataclasses import dataclass
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.report.contents import screenshots_of, start_page
from archiver.report.verdict import Verdict, verdict_on
from archiver.store.folder import is_archive, open_for_reading
from archiver.store.graph import Graph
from archiver.store.pages import count_pages

PICTURE_BYTES = 400_000


@dataclass(frozen=True, slots=True)
class Card:
    """One archive's entry on the front page."""

    folder: Path
    error: str | None = None  # why it could not be read
    verdict: Verdict | None = None
    title: str = ""
    entry: str | None = None  # the start page's file
    pages: int = 0
    size: int = 0
    picture: str | None = None


def archives_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if _may_be_archive(path)) if folder.is_dir() else []


def card_for(folder: Path) -> Card:
    try:
        with open_for_reading(folder) as store:
            start = start_page(store, Graph(store))
            pictures = screenshots_of(store, 1, PICTURE_BYTES)
            return Card(
                folder,
                verdict=verdict_on(store),
                title=start.title if start else "",
                entry=start.path if start else None,
                pages=count_pages(store),
                size=store.files.total_size(),
                picture=pictures[0].source if pictures else None,
            )
    except ArchiverError as error:
        return Card(folder, error=str(error))


def _may_be_archive(path: Path) -> bool:
    try:
        return is_archive(path)
    except PermissionError:  # such as lost+found
        return False
