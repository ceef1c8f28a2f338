"""Where an export may go: a file or a stream, and never over the archive that it is made from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from archiver.errors import UsageError
from archiver.offline.atomic import place_of, whole_file
from archiver.pathmap import STATE_FOLDER, fold
from archiver.store.folder import is_archive
from archiver.store.pages import is_mirror_file
from archiver.store.store import Store

Output = Path | BinaryIO


def refuse_own_file(store: Store, output: Path) -> None:
    """In any spelling, as the archive may be on a disk that ignores case."""
    top, place = store.folder.resolve(), place_of(output)
    if not place.is_relative_to(top):
        return
    path = place.relative_to(top).as_posix()
    if place == top or fold(path).partition("/")[0] == STATE_FOLDER or is_mirror_file(store, path):
        raise _part_of_archive(store, output)


def refuse_overlap(store: Store, output: Path) -> None:
    """For what is deployed: a server would act on its rules in the mirror, or publish the archive with it."""
    top, place = store.folder.resolve(), place_of(output)
    if place.is_relative_to(top):
        raise _part_of_archive(store, output)
    if top.is_relative_to(place) or is_archive(place):
        raise UsageError(f"{output} holds an archive. Give --output a place of its own.")


@contextmanager
def opened(store: Store, output: Output) -> Iterator[BinaryIO]:
    if not isinstance(output, Path):
        yield output
        return
    refuse_own_file(store, output)
    with whole_file(output) as temporary, temporary.open("wb") as stream:
        yield stream


def _part_of_archive(store: Store, output: Path) -> UsageError:
    return UsageError(f"{output} is part of the archive. Give --output a place outside {store.folder}.")
