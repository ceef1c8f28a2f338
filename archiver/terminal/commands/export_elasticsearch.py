import os
from pathlib import Path
from typing import Annotated

import typer

from archiver.terminal import amounts
from archiver.terminal.counting import counting
from archiver.terminal.output import show, show_json
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder

Url = Annotated[str, typer.Option("--url", metavar="URL", help="The server, such as http://localhost:9200.")]
Index = Annotated[str, typer.Option("--index", metavar="NAME", help="The index. It is created if need be.")]
User = Annotated[str | None, typer.Option("--user", metavar="NAME", help="Log in as this user.")]
Password = Annotated[
    str | None,
    typer.Option(
        "--password", metavar="TEXT", help="The password. Default: ARCHIVER_ELASTICSEARCH_PASSWORD."
    ),
]
ApiKey = Annotated[
    str | None,
    typer.Option(
        "--api-key", metavar="KEY", help="Instead of --user. Default: ARCHIVER_ELASTICSEARCH_API_KEY."
    ),
]
CaFile = Annotated[
    Path | None,
    typer.Option("--ca-file", metavar="PATH", help="Also trust the certificates in this PEM file."),
]
KeepGone = Annotated[bool, typer.Option("--keep-gone", help="Keep saved pages that the site no longer has.")]


def export_elasticsearch(
    url: Url,
    index: Index,
    user: User = None,
    password: Password = None,
    api_key: ApiKey = None,
    ca_file: CaFile = None,
    keep_gone: KeepGone = False,
    target_folder: TargetFolder = DEFAULT_FOLDER,
    json: Json = False,
) -> None:
    """Send the pages to an Elasticsearch or OpenSearch index."""
    from archiver.export import elasticsearch

    with counting("Exporting") as progress:
        result = elasticsearch.export_elasticsearch(
            target_folder,
            url=url,
            index=index,
            user=user,
            password=password or os.environ.get("ARCHIVER_ELASTICSEARCH_PASSWORD"),
            api_key=api_key or os.environ.get("ARCHIVER_ELASTICSEARCH_API_KEY"),
            ca_file=ca_file,
            keep_gone=keep_gone,
            progress=progress,
        )
    if json:
        show_json(result)
    else:
        pages = amounts.count(result.pages, "page")
        show(f"Indexed {pages} in {result.index}, and removed {result.removed:,}.")
