import os
from typing import Annotated

from archiver.terminal import amounts
from archiver.terminal.commands.export_elasticsearch import KeepGone
from archiver.terminal.counting import counting
from archiver.terminal.output import show_result
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder, option

Url = Annotated[str, option("--url URL", "The server, such as bolt://localhost:7687.")]
User = Annotated[
    str, option("--user NAME", "Log in as this user, with the password in ARCHIVER_NEO4J_PASSWORD.")
]
Database = Annotated[str | None, option("--database NAME", "The database. Default: the user's own.")]


def export_neo4j(
    url: Url,
    user: User = "neo4j",
    database: Database = None,
    keep_gone: KeepGone = False,
    target_folder: TargetFolder = DEFAULT_FOLDER,
    json: Json = False,
) -> None:
    """Send the pages and their links to Neo4j."""
    from archiver.export import neo4j

    with counting("Exporting") as progress:
        result = neo4j.export_neo4j(
            target_folder,
            url=url,
            user=user,
            password=os.environ.get("ARCHIVER_NEO4J_PASSWORD") or os.environ.get("NEO4J_PASSWORD"),
            database=database,
            keep_gone=keep_gone,
            progress=progress,
        )
    sent = f"{amounts.count(result.pages, 'page')} and {amounts.count(result.links, 'link')}"
    show_result(result, json, [f"Sent {sent}, and removed {amounts.count(result.removed, 'page')}."])
