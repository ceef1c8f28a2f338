import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer

from archiver.terminal.output import safe, show, show_json, tell
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder

SECONDS_BETWEEN_LINES = 5

Words = Annotated[
    list[str],
    typer.Argument(metavar="WORDS", help="Words that must all be there: word, prefix*, '\"a phrase\"'."),
]
Limit = Annotated[int, typer.Option("--limit", metavar="N", help="Show at most this many pages.")]


def search(
    words: Words, limit: Limit = 20, target_folder: TargetFolder = DEFAULT_FOLDER, json: Json = False
) -> None:
    """Search the text of the saved pages."""
    from archiver.searching.search import search as find_pages

    with counting("Indexing") as progress:
        hits = find_pages(target_folder, " ".join(words), limit=limit, progress=progress)
    if json:
        show_json(hits)
        return
    if not hits:
        tell("No page matches.")
    for number, hit in enumerate(hits, 1):
        show(f"{number}. {hit.title or '(no title)'}", f"   {hit.url}")
        if hit.path:
            show(f"   {target_folder / hit.path}")
        print(f"   {_highlighted(hit.snippet, hit.highlights)}\n")


def _highlighted(snippet: str, spans: Sequence[tuple[int, int]]) -> str:
    has_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    pieces, at = [], 0
    for start, end in spans:
        match = safe(snippet[start:end])
        pieces += [
            safe(snippet[at:start]),
            typer.style(match, "yellow", bold=True) if has_colour else f"[{match}]",
        ]
        at = end
    return "".join([*pieces, safe(snippet[at:])])


@contextmanager
def counting(label: str, *, may_draw: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Show a count of pages on stderr: as a bar on a terminal, and else as a line now and then."""
    if may_draw and sys.stderr.isatty():
        with _bar(label) as advance:
            yield advance
        return
    told_at = time.monotonic()

    def tell_count(done: int, total: int) -> None:
        nonlocal told_at
        if done == total or time.monotonic() - told_at > SECONDS_BETWEEN_LINES:
            told_at = time.monotonic()
            tell(f"{label}: {done:,} of {total:,} pages")

    yield tell_count


@contextmanager
def _bar(label: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), "pages", TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, visible=False)
        yield lambda done, total: bar.update(task, completed=done, total=total, visible=True)
