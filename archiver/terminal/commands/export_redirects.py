import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated

from archiver.errors import UsageError
from archiver.terminal.amounts import count
from archiver.terminal.commands.export_site import BaseUrl
from archiver.terminal.destinations import STANDARD_OUTPUT, on_disk
from archiver.terminal.output import show_result, tell
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder, option

Format = Annotated[str, option("--format NAME", "nginx, apache, netlify, cloudflare, github, json or csv.")]
Output = Annotated[
    Path | None, option("--output PATH", "The file to write; for github, a folder. Default: standard output.")
]


def export_redirects(
    format: Format,
    output: Output = None,
    base_url: BaseUrl = None,
    target_folder: TargetFolder = DEFAULT_FOLDER,
    json: Json = False,
) -> int:
    """Write the rules that keep the site's old addresses working."""
    from archiver.export import redirects

    output = None if output is None or output == STANDARD_OUTPUT else on_disk(output)
    if output is None and format == redirects.FOLDER_FORMAT:
        raise UsageError("GitHub Pages has no rules, only forwarding pages. Give --output a folder for them.")
    if output is None and json:
        raise UsageError("--json reports on a file, so it needs --output. For JSON rules: --format json")
    with tempfile.TemporaryDirectory(prefix="archiver-") as scratch:
        path = output or Path(scratch, "rules")
        done = redirects.export_redirects(target_folder, format=format, output=path, base_url=base_url)
        if output is None:
            with path.open("rb") as rules:
                shutil.copyfileobj(rules, sys.stdout.buffer)
        else:
            addresses = count(done.rules, "old address", "old addresses")
            show_result(done, json, [f"Wrote the rules for {addresses} to {done.output}"])
    for notice in done.notices:
        tell(notice)
    if done.left_out:
        tell(
            f"Rules for {format} cannot hold {done.left_out:,} of the addresses, such as "
            f"{done.left_out_examples[0]}. `archiver export site --host {format}` forwards those with pages."
        )
    return done.exit_code
