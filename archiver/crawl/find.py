"""`archiver find`: a crawl that keeps nothing and lists the files whose bytes are of one type."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from archiver.crawl import runner
from archiver.errors import SiteError, UsageError
from archiver.guard.stop import Stop
from archiver.model.compression import unpack
from archiver.model.outcome import Outcome
from archiver.model.progress import Ending, Watcher
from archiver.model.records import State
from archiver.processing.run_sync import run_sync

SIGNATURES = {
    "png": rb"\x89PNG\r\n\x1a\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "pdf": rb"(\xef\xbb\xbf)?\s*%PDF-",
    "zip": rb"PK(\x03\x04|\x05\x06)",
}
HEAD_BYTES = 1024


@dataclass(frozen=True, slots=True)
class Found:
    """The result of a search for files."""

    urls: tuple[str, ...]
    visited: int
    seconds: float
    interrupted: bool = False
    unfinished: str | None = None  # why the search fell short before it ran out of URLs


def find(
    url: str,
    *,
    file_type: str = "png",
    most: int = 50,
    watcher: Watcher | None = None,
    handle_signals: bool = False,
    on_found: Callable[[str], None] | None = None,
    **options: Any,
) -> Found:
    """Crawl from a URL until `most` valid files are found or nothing is left to visit."""
    if file_type not in SIGNATURES:
        raise UsageError(f"--type cannot be {file_type!r}: it must be one of {', '.join(SIGNATURES)}.")
    signature = re.compile(SIGNATURES[file_type], re.DOTALL)
    found: list[str] = []
    stop, started = Stop(), time.monotonic()

    def look(outcome: Outcome) -> Outcome:
        if len(found) < most and outcome.state is State.SAVED and signature.match(_head(outcome)):
            found.append(outcome.queued.url)
            if on_found:
                on_found(outcome.queued.url)
            if len(found) == most:
                stop.request(Ending.LIMIT, "Enough files were found.")
        return outcome.without_file()

    # `most` is the limit that --fetch-level 4 asks for.
    defaults = {"fetch_level": 1, "max_files": 2**62}
    given = {name: value for name, value in options.items() if value is not None}
    options = defaults | given | {"start_urls": [url], "dry_run": True, "delete_target_folder": True}
    work = runner.run(
        Path(),
        options,
        (),
        watcher or Watcher(),
        handle_signals=handle_signals,
        stop=stop,
        outcome_filter=look,
    )
    summary = run_sync(work)
    if summary.ending is Ending.STOPPED and not summary.visited:
        raise SiteError(summary.reason)
    failures = f"{summary.status.failed:,} URLs failed." if summary.status.failed else None
    unfinished = None if len(found) == most else summary.reason or failures
    return Found(tuple(found), summary.visited, time.monotonic() - started, stop.is_interrupted, unfinished)


def _head(outcome: Outcome) -> bytes:
    if outcome.extracted.packed:  # it was labelled as a document
        return unpack(outcome.extracted.packed)[:HEAD_BYTES]
    return outcome.response.body.read(HEAD_BYTES) if outcome.response and outcome.response.body else b""
