"""What `export warc` and `export wacz` share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from archiver.terminal.amounts import count, size
from archiver.terminal.output import show, show_json, show_missing
from archiver.terminal.parameters import option

if TYPE_CHECKING:
    from archiver.export.warc import WebArchive

OutputFile = Annotated[
    Path | None, option("--output FILE", "The file to write. By default it is named after the site.")
]


def report(written: WebArchive, as_json: bool) -> int:
    if as_json:
        show_json(written)
        return written.exit_code
    captures = count(written.captures, "capture")
    show(f"Wrote {written.path}: {captures} up to run {written.run}, {size(written.size)}.")
    if not written.is_complete:
        show("That crawl is not finished, so the file lacks what it has not saved.")
    show_missing(written.missing)
    return written.exit_code
