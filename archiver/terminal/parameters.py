"""Parameters that many commands share."""

from pathlib import Path
from typing import Annotated

import typer

from archiver.settings import SiteSettings
from archiver.settings.parsers import at_home
from archiver.version import VERSION

DEFAULT_FOLDER = SiteSettings.target_folder


def _expand_home(path: Path) -> Path:
    return at_home(path)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"archiver {VERSION}")
        raise typer.Exit


TargetFolder = Annotated[
    Path, typer.Option("--target-folder", metavar="PATH", help="Where the archive is.", callback=_expand_home)
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Config = Annotated[
    Path | None,
    typer.Option("--config", metavar="PATH", help="Read options from a TOML file or a HarvestMan project."),
]
Version = Annotated[
    bool, typer.Option("--version", help="Show the version and exit.", callback=_show_version, is_eager=True)
]
