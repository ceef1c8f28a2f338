"""The options of the commands that write pages from the store: `rebuild` and `export site`."""

from typing import Annotated

import typer

Remove = Annotated[
    list[str] | None,
    typer.Option(
        "--remove", metavar="SELECTOR", help="Drop the elements that match from every page. Repeatable."
    ),
]
Banner = Annotated[
    str | None, typer.Option("--banner", metavar="TEXT", help="Put this notice at the top of every page.")
]
Plugin = Annotated[
    list[str] | None,
    typer.Option(
        "--plugin", metavar="PLUGIN", help="A plugin's file, or the name of an installed one. Repeatable."
    ),
]
ForgetPlugins = Annotated[
    bool, typer.Option("--forget-plugins", help="Go on without the plugins that earlier runs used.")
]
