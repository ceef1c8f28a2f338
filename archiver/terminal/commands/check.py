from dataclasses import asdict
from typing import Annotated, Any

import typer

from archiver.check.options import CHECK_OPTIONS, USUAL_PAGES
from archiver.terminal.checking import check_lines
from archiver.terminal.counting import counting
from archiver.terminal.flags import options_from, with_flags
from archiver.terminal.output import show_result
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder, option

Pages = Annotated[
    str, option("--pages N|all", f"How many pages of each template to try. Default: {USUAL_PAGES}.")
]
Offline = Annotated[bool, option("--offline", "Contact nothing and mend nothing; only report.")]


@with_flags(CHECK_OPTIONS)
def check(
    context: typer.Context,
    target_folder: TargetFolder = DEFAULT_FOLDER,
    pages: Pages = str(USUAL_PAGES),
    offline: Offline = False,
    json: Json = False,
    **flags: Any,
) -> int:
    """Try the copy in a browser, fetch what it lacks, and compare it with the live site."""
    from archiver.archive import Archive

    options: dict[str, Any] = options_from(flags, None)
    with counting("Checking") as progress:
        archive = Archive(target_folder)
        found = archive.check(pages=pages, offline=offline, progress=progress, plugins=context.obj, **options)
    show_result({"ok": not found.exit_code, **asdict(found)}, json, check_lines(found, target_folder))
    return found.exit_code
