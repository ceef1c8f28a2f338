"""What the commands that write out a run's files share."""

from collections.abc import Sequence
from typing import Annotated

import typer

from archiver.terminal.output import show

SHOWN = 50

AsOf = Annotated[
    str | None,
    typer.Option(
        "--as-of", metavar="RUN|DATE", help="As of this run, or this date or time (UTC by default)."
    ),
]
AllowGaps = Annotated[
    bool, typer.Option("--allow-gaps", help="Write the rest even if some saved copies are gone. Exits 3.")
]


def show_missing(urls: Sequence[str]) -> None:
    if urls:
        show(f"Not written, as the only copy is missing or damaged ({len(urls):,}):")
        show(*(f"  {url}" for url in urls[:SHOWN]))
    if len(urls) > SHOWN:
        show("  and more, which --json lists")
