"""Opening a target folder: to look at its archive, or to change it under the lock."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from archiver import db
from archiver.errors import FolderError
from archiver.pathmap import STATE_FOLDER
from archiver.settings import Settings
from archiver.store.metadata import Key
from archiver.store.store import Store

GUARDS = {
    ".gitignore": "*\n",
    ".htaccess": "Require all denied\n",
}
# Written once the database has its tables, so an empty database beside it is a damaged one.
README = "README.txt"
README_TEXT = (
    "This folder is archiver's record of the site: keep it with the mirror, and do not publish it.\n"
)
SCRATCH_FOLDERS = ("tmp", "spool/tmp")


def is_archive(folder: Path) -> bool:
    return (folder / STATE_FOLDER).is_dir()


def has_content(folder: Path) -> bool:
    if folder.exists() and not folder.is_dir():
        raise FolderError(f"{folder} is a file. Give a folder to --target-folder.")
    return folder.is_dir() and any(folder.iterdir())


def saved_settings(store: Store) -> Settings:
    return Settings().with_options(store.metadata.get(Key.SETTINGS, {}))


@contextmanager
def open_for_reading(folder: Path) -> Iterator[Store]:
    """The archive in a folder, which a crawl may be changing meanwhile."""
    with db.clear_errors(folder):
        path = _existing_database(folder)
        with closing(db.Database(path, writable=False)) as database:
            if database.revision() == db.REVISION:
                yield Store(database, folder)
                return
        with open_for_writing(folder) as store:  # migrates it
            yield store


@contextmanager
def open_for_writing(folder: Path, *, create: bool = False) -> Iterator[Store]:
    """The archive in a folder, for this process alone to change."""
    state = folder / STATE_FOLDER
    with db.clear_errors(folder):
        if state.is_symlink():
            raise FolderError(f"{state} is a symbolic link. Put the folder itself there.")
        if create and not (state / README).exists():
            state.mkdir(parents=True, exist_ok=True)
        else:
            _existing_database(folder)
        if not os.access(folder, os.W_OK) or not os.access(state, os.W_OK):
            raise PermissionError(13, "read-only")
        _refuse_links(state)
        with db.locked(state), closing(db.Database(state / db.DATABASE_NAME, writable=True)) as database:
            if database.revision() is None and (state / README).exists():
                raise db.damaged(folder, "it is empty")
            _write_missing(state, GUARDS)
            database.migrate()
            _write_missing(state, {README: README_TEXT})
            _empty_scratch(state)
            (state / "files").mkdir(exist_ok=True)
            try:
                yield Store(database, folder)
            finally:
                with suppress(OSError):
                    _empty_scratch(state)


def delete_archive(folder: Path, confirm: Callable[[str], bool]) -> None:
    """Remove what the archive in a folder wrote, and nothing else."""
    if not is_archive(folder):
        raise FolderError(
            f"{folder} has content but is not an archive, so --delete-target-folder leaves it alone. "
            "Choose another --target-folder, or use --reuse-target-folder."
        )
    with open_for_writing(folder, create=True) as store:
        site = f" of {store.metadata.site.origin}" if store.metadata.site else ""
        if not confirm(f"Delete the archive{site} in {folder}, with its history?"):
            raise FolderError(
                f"Nothing was deleted in {folder}. To keep the archive, use --reuse-target-folder."
            )
        top = folder.resolve()
        for path in (top / file.path for batch in store.files.on_disk() for file in batch):
            if path.parent.resolve() == path.parent and not path.is_dir():
                path.unlink(missing_ok=True)
        for path in (top / name for name in store.files.folders()):
            with suppress(OSError):
                if path.resolve() == path:
                    path.rmdir()
        (folder / STATE_FOLDER / README).unlink()
    remove_state(folder)


def remove_state(folder: Path) -> None:
    state = folder / STATE_FOLDER
    (state / README).unlink(missing_ok=True)
    shutil.rmtree(state)


def state_size(store: Store) -> int:
    """The bytes in `.archiver` once SQLite has folded its log into the database."""
    paths = (Path(top, name) for top, _, names in os.walk(store.folder / STATE_FOLDER) for name in names)
    return store.db.size() + sum(p.lstat().st_size for p in paths if not p.name.startswith(db.DATABASE_NAME))


def _existing_database(folder: Path) -> Path:
    path = folder / STATE_FOLDER / db.DATABASE_NAME
    if path.is_file():
        return path
    if (folder / STATE_FOLDER / README).exists():
        raise db.damaged(folder, "it is missing")
    raise FolderError(f"There is no archive in {folder}. Give its folder to --target-folder.")


def _refuse_links(state: Path) -> None:
    for path in (*state.iterdir(), *state.glob("spool/*"), *state.glob("edited/*")):
        if path.is_symlink():
            raise FolderError(f"{path} is a symbolic link, and could lead a write elsewhere. Remove it.")


def _write_missing(state: Path, texts: dict[str, str]) -> None:
    for name, text in texts.items():
        if not (state / name).exists() or not (state / name).stat().st_size:
            (state / name).write_text(text)


def _empty_scratch(state: Path) -> None:
    for name in SCRATCH_FOLDERS:
        shutil.rmtree(state / name, ignore_errors=True)
    (state / "tmp").mkdir(exist_ok=True)
