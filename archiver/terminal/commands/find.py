import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from archiver.errors import UsageError
from archiver.settings import OPTIONS, Settings, parsers
from archiver.terminal.amounts import count
from archiver.terminal.flags import options_from, with_flags
from archiver.terminal.output import show, show_json, tell
from archiver.terminal.parameters import Config, option
from archiver.terminal.watching import watching

FILE_TYPES = ("png", "jpeg", "gif", "webp", "pdf", "zip")
SECTIONS = ("scope", "filters", "politeness", "access")
FURTHER = ("hostnames", "request_protocol", "time_limit", "max_file_size")
OUTPUT = ("quiet", "verbose", "json", "log_file")
# These have flags of their own here, or only shape a mirror.
LEFT_OUT = ("concurrency", "query_mapped_keys", "word_filter")
FLAGS = [
    name
    for name, declared in OPTIONS.items()
    if (declared.section in SECTIONS or name in FURTHER + OUTPUT) and name not in LEFT_OUT
]

Url = Annotated[str, typer.Argument(metavar="URL", help="Where to start.")]
FileType = Annotated[str, option("--type TYPE", f"One of {', '.join(FILE_TYPES)}.")]
Most = Annotated[str, typer.Option("--most", "-m", metavar="N", help="Stop after finding this many.")]
Connections = Annotated[
    str | None, typer.Option("--concurrency", "-t", metavar="N", help="Requests in flight at once.")
]
UrlLog = Annotated[
    Path | None, typer.Option("--url-log", "-v", metavar="PATH", help="Write each visited URL to this file.")
]
Unused = Annotated[Path | None, typer.Option("--target-folder", hidden=True)]  # every command takes it


@with_flags(FLAGS)
def find(
    url: Url,
    file_type: FileType = "png",
    most: Most = "50",
    concurrency: Connections = None,
    url_log: UrlLog = None,
    config: Config = None,
    target_folder: Unused = None,
    **flags: Any,
) -> int:
    """List the URLs of files whose bytes show them to be of one type. It leaves no mirror."""
    file_type, wanted = _read_type(file_type), _read_most(most)
    given = options_from({**flags, "concurrency": concurrency, "url_log": url_log}, config)
    options: dict[str, Any] = {
        name: given[name] for name in (*FLAGS, "concurrency", "url_log") if name in given
    }
    settings = Settings().with_options(options)

    from archiver.crawl.find import find as search

    # The URL log is part of this search's result, so it replaces an earlier log.
    with watching(settings.output, url_log_mode="w") as watcher:
        found = search(
            url,
            file_type=file_type,
            most=wanted,
            watcher=watcher,
            handle_signals=True,
            on_found=None if settings.output.json else _show_at_once,
            **options,
        )
    if settings.output.json:
        show_json(found)
    files = count(len(found.urls), f"{file_type.upper()} file")
    tell(f"Found {files} among {count(found.visited, 'URL')} in {found.seconds:.3f} seconds.")
    if found.interrupted:
        return 130
    if found.unfinished:
        tell(f"The search was cut short: {found.unfinished}")
        return 3
    if len(found.urls) < wanted and settings.scope.fetch_level != 4:
        tell(f"That is fewer than {wanted:,}. To search other sites too, add --fetch-level 4.")
    return 0


def _show_at_once(url: str) -> None:
    show(url)
    sys.stdout.flush()


def _read_type(typed: str) -> str:
    name = typed.strip().lower().removeprefix(".").replace("jpg", "jpeg")
    if name not in FILE_TYPES:
        raise UsageError(
            f"--type cannot be {typed!r}: it must be one of {', '.join(FILE_TYPES)}. Example: --type pdf"
        )
    return name


def _read_most(typed: str) -> int:
    try:
        return parsers.whole(1)(typed)
    except ValueError as error:
        raise UsageError(f"-m cannot be {typed!r}: {error}. Example: -m 20") from None
