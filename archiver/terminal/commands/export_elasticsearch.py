import os
from pathlib import Path
from typing import Annotated

from archiver.terminal import amounts
from archiver.terminal.counting import counting
from archiver.terminal.output import show_result
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder, option

Url = Annotated[str, option("--url URL", "The server, such as http://localhost:9200.")]
Index = Annotated[str, option("--index NAME", "The index. It is created if need be.")]
User = Annotated[str | None, option("--user NAME", "Log in as this user.")]
Password = Annotated[
    str | None, option("--password TEXT", "The password. Default: ARCHIVER_ELASTICSEARCH_PASSWORD.")
]
ApiKey = Annotated[
    str | None, option("--api-key KEY", "Instead of --user. Default: ARCHIVER_ELASTICSEARCH_API_KEY.")
]
CaFile = Annotated[Path | None, option("--ca-file PATH", "Also trust the certificates in this PEM file.")]
KeepGone = Annotated[bool, option("--keep-gone", "Keep saved pages that the site no longer has.")]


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
    pages = amounts.count(result.pages, "page")
    show_result(result, json, [f"Indexed {pages} in {result.index}, and removed {result.removed:,}."])
