"""Outputs that appear whole or not at all: each is written beside its place, then renamed."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from archiver.errors import ExportError, FolderError


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield an empty file to write. It replaces `path` if the block succeeds, and is removed if not."""
    with _explained(path):
        place = place_of(path)
        if place.is_dir():
            raise ExportError(f"{path} is a folder. Give --output the name of a file.")
        if path.exists() and not path.is_file():
            raise ExportError(f"{path} is a device or a pipe. Give --output the name of an ordinary file.")
        _make_parents(place)
        temporary = _sibling(place)
        temporary.touch(exist_ok=False)
        try:
            yield temporary
            with temporary.open("r+b") as written:
                os.fsync(written.fileno())
            temporary.replace(place)
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder to fill. It becomes `path` if the block succeeds, and is removed if not."""
    with _explained(path):
        place = place_of(path)
        if place.exists() and not place.is_dir():
            raise FolderError(f"{path} is a file. Give --output the name of a new or empty folder.")
        if place.exists() and any(place.iterdir()):
            raise FolderError(f"{path} is not empty. Give --output the name of a new or empty folder.")
        _make_parents(place)
        temporary = _sibling(place)
        temporary.mkdir()
        try:
            yield temporary
            with suppress(FileNotFoundError):
                place.rmdir()  # Windows does not rename onto a folder, even an empty one
            temporary.rename(place)
        finally:
            shutil.rmtree(temporary, ignore_errors=True)


def write_lines(file: Path, lines: Iterable[str]) -> None:
    with file.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(f"{line}\n" for line in lines)


def place_of(path: Path) -> Path:
    """Where a path leads, through any symbolic links."""
    place = Path(os.path.realpath(path))
    with _explained(path):
        if place.is_symlink():
            raise ExportError(f"{path} is a symbolic link in a loop. Remove it, or choose another --output.")
    return place


def _make_parents(place: Path) -> None:
    if blocker := next((parent for parent in place.parents if parent.is_file()), None):
        raise ExportError(f"{blocker} is a file, so nothing can be written in it. Choose another --output.")
    place.parent.mkdir(parents=True, exist_ok=True)


def _sibling(place: Path) -> Path:
    # Not mkstemp or mkdtemp: only the owner could read what they make, and outputs get published.
    return place.with_name(f".{place.name[:40]}.{secrets.token_hex(4)}.part")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ExportError(
            f"Could not write {path}: {error.strerror or error}. "
            "Check its permissions and the free space, or choose another --output."
        ) from error
