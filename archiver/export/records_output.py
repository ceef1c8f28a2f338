"""Where records are written: a file that appears whole, or a stream, and never over the archive itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from archiver.errors import UsageError
from archiver.export.output import whole_file
from archiver.pathmap import STATE_FOLDER
from archiver.store.pages import is_mirror_file
from archiver.store.store import Store

Output = Path | BinaryIO


def refuse_own_file(store: Store, path: Path) -> None:
    top, place = store.folder.resolve(), path.resolve()
    if place.is_relative_to(top / STATE_FOLDER) or (
        place.is_relative_to(top) and is_mirror_file(store, place.relative_to(top).as_posix())
    ):
        raise UsageError(f"{path} is part of the archive. Give --output another name.")


@contextmanager
def opened(store: Store, output: Output) -> Iterator[BinaryIO]:
    if not isinstance(output, Path):
        yield output
        return
    refuse_own_file(store, output)
    with whole_file(output) as draft, draft.open("wb") as stream:
        yield stream
