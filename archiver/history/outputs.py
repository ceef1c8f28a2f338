"""Keeping an output from replacing part of the archive that it is made from."""

from pathlib import Path

from archiver.errors import UsageError
from archiver.pathmap import STATE_FOLDER, fold
from archiver.store import inventory
from archiver.store.store import Store


def refuse_archives_own(store: Store, output: Path) -> None:
    top, place = store.folder.resolve(), output.resolve()
    if not place.is_relative_to(top):
        return
    path = place.relative_to(top).as_posix()
    if place == top or fold(path).partition("/")[0] == STATE_FOLDER or inventory.is_written(store.db, path):
        raise UsageError(
            f"{output} is part of the archive itself. Give --output a place outside {store.folder}."
        )
