"""The `archiver` command: parse the arguments, run one command, and turn errors into exit codes."""

import errno
import gc
import io
import os
import sys
from collections.abc import Sequence

import typer

from archiver.errors import ArchiverError, MissingExtraError
from archiver.long_paths import IS_WINDOWS, without_prefixes
from archiver.terminal.app import command_for, complete, is_about_completion
from archiver.terminal.output import discard, tell

INTERRUPTED = 130
CLOSED_PIPE = 141  # what a shell reports for a program that writes to a closed pipe


def run(argv: Sequence[str], plugins: Sequence[object] = ()) -> int:
    """Run command-line arguments, with plugin objects for a crawl, and return the exit code."""
    try:
        return _invoke_with_extras(argv, plugins)
    except ArchiverError as error:
        tell(f"Error: {' '.join(str(error).splitlines())}")
        return error.exit_code
    except typer.TyperException as error:
        tell(f"Error: {' '.join(error.format_message().splitlines())}")
        return error.exit_code
    except (KeyboardInterrupt, typer.Abort):
        tell("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:
        return CLOSED_PIPE
    except OSError as error:
        if IS_WINDOWS and error.errno == errno.EINVAL and not error.filename and not sys.stdout.isatty():
            return CLOSED_PIPE  # Windows reports a closed pipe as an invalid argument
        name = without_prefixes(f": {error.filename}") if error.filename else ""
        tell(f"Error: {error.strerror or error}{name}")
        return 1


def _invoke_with_extras(argv: Sequence[str], plugins: Sequence[object]) -> int:
    """`scripts/run` owns its environment, and so lets a package be added to it unasked."""
    installed = set()
    while True:
        try:
            return _invoke(argv, plugins)
        except MissingExtraError as error:
            if not os.environ.get("ARCHIVER_INSTALLS_EXTRAS") or error.requirement in installed:
                raise
            from archiver.installation import install

            tell(f"Installing {error.requirement} ...")
            installed.add(error.requirement)
            if not install(error.requirement):
                raise


def _invoke(argv: Sequence[str], plugins: Sequence[object]) -> int:
    if is_about_completion(argv):
        return complete(argv)
    command, name, arguments = command_for(argv)
    try:
        with command.make_context(
            name, arguments, obj=plugins, help_option_names=["--help", "-h"]
        ) as context:
            code = command.invoke(context)
    except typer.Exit as stop:
        code = stop.exit_code
    sys.stdout.flush()
    return code or 0


def main() -> None:
    # At its default threshold, the garbage collector takes a fifth of the start-up, scanning new modules.
    # This one is more than the objects that loading them makes.
    gc.set_threshold(200_000, 20, 20)
    # httpx loads its own command line, and with it rich and pygments, unless that cannot be imported.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A site's text may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    code = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:
        discard(sys.stdout)  # `run` has handled the error, and Python would report it again at exit
    gc.freeze()  # skips the garbage collection at exit
    sys.exit(code)
