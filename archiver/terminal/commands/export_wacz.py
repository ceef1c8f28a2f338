from archiver.terminal.destinations import on_disk
from archiver.terminal.parameters import DEFAULT_FOLDER, AllowGaps, AsOf, Json, TargetFolder
from archiver.terminal.web_archives import OutputFile, report


def export_wacz(
    target_folder: TargetFolder = DEFAULT_FOLDER,
    output: OutputFile = None,
    as_of: AsOf = None,
    allow_gaps: AllowGaps = False,
    json: Json = False,
) -> int:
    """Write a WACZ file: the WARC with its index and pages, ready for replay."""
    from archiver.export import wacz

    path = output and on_disk(output)
    return report(wacz.export_wacz(target_folder, output=path, as_of=as_of, allow_gaps=allow_gaps), json)
