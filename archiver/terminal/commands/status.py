from archiver.terminal.advice import command_on
from archiver.terminal.output import show, show_fields, show_json
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder


def status(target_folder: TargetFolder = DEFAULT_FOLDER, json: Json = False) -> None:
    """Show what the archive holds and whether it is complete."""
    from archiver.archive import Archive

    standing = Archive(target_folder).status()
    if json:
        show_json(standing)
        return
    counts = {
        "Known URLs": standing.known,
        "Checked": standing.checked,
        "Saved": standing.saved,
        "Written": standing.written,
        "Redirects": standing.redirects,
        "Skipped": standing.skipped,
        "Dead": standing.dead,
        "Gone": standing.gone,
        "Failed": standing.failed,
        "Pending": standing.pending,
        "Passes": standing.passes,
        "Runs": standing.runs,
    }
    rows = [(label, f"{number:,}") for label, number in counts.items()]
    show_fields([("Site", standing.site), *rows, ("Last run", standing.last_run)])
    if standing.complete:
        show("", "The archive is complete.")
    else:
        resume = command_on(target_folder, "--reuse-target-folder")
        show("", "The archive is not complete.", f"To go on: {resume}")
