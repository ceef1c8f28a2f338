from archiver.terminal.advice import command_on
from archiver.terminal.output import show, show_fields, show_json
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder


def status(target_folder: TargetFolder = DEFAULT_FOLDER, json: Json = False) -> None:
    """Show what the archive holds and whether it is complete."""
    from archiver.archive import Archive

    found = Archive(target_folder).status()
    if json:
        show_json(found)
        return
    counts = {
        "Known URLs": found.known,
        "Checked": found.checked,
        "Saved": found.saved,
        "Written": found.written,
        "Redirects": found.redirects,
        "Skipped": found.skipped,
        "Dead": found.dead,
        "Gone": found.gone,
        "Failed": found.failed,
        "Pending": found.pending,
        "Passes": found.passes,
        "Runs": found.runs,
    }
    rows = [(label, f"{number:,}") for label, number in counts.items()]
    show_fields([("Site", found.site), *rows, ("Last run", found.last_run)])
    if found.complete:
        show("", "The archive is complete.")
    else:
        resume = command_on(target_folder, "--reuse-target-folder")
        show("", "The archive is not complete.", f"To go on: {resume}")
