import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from archiver.terminal.counting import counting
from archiver.terminal.output import safe, show, show_json, tell
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder, option

Words = Annotated[
    list[str],
    typer.Argument(metavar="WORDS", help="Words that must all be there: word, prefix*, '\"a phrase\"'."),
]
Limit = Annotated[int, option("--limit N", "Show at most this many pages.")]


def search(
    words: Words, limit: Limit = 20, target_folder: TargetFolder = DEFAULT_FOLDER, json: Json = False
) -> None:
    """Search the text of the saved pages."""
    from archiver.search.search import search as find_pages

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
