from archiver.terminal.destinations import on_disk
from archiver.terminal.parameters import DEFAULT_FOLDER, AllowGaps, AsOf, Json, TargetFolder
from archiver.terminal.web_archives import OutputFile, report


def export_warc(
    target_folder: TargetFolder = DEFAULT_FOLDER,
    output: OutputFile = None,
    as_of: AsOf = None,
    allow_gaps: AllowGaps = False,
    json: Json = False,
) -> int:
    """Write every request and answer as a WARC file, the archivists' standard."""
    from archiver.export import warc

    path = output and on_disk(output)
    return report(warc.export_warc(target_folder, output=path, as_of=as_of, allow_gaps=allow_gaps), json)
