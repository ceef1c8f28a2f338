"""Archive a website as plain files that work offline and on any static host."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from archiver.errors import (
    ArchiverError,
    ExportError,
    FolderError,
    MissingExtraError,
    MissingFilesError,
    PluginError,
    SiteError,
    StateError,
    UsageError,
)
from archiver.version import VERSION as __version__

if TYPE_CHECKING:
    from archiver.archive import Archive
    from archiver.model.progress import Ending, PassReport, Problem, Status, Summary, VisitReport, Watcher
    from archiver.plugins.hooks import (
        IGNORE_EXCEPTION,
        IMMEDIATE_STOP,
        REGULAR_STOP,
        Decision,
        ErrorPolicy,
        Plugin,
    )
    from archiver.settings import Settings

__all__ = [
    "IGNORE_EXCEPTION",
    "IMMEDIATE_STOP",
    "REGULAR_STOP",
    "Archive",
    "ArchiverError",
    "Decision",
    "Ending",
    "ErrorPolicy",
    "ExportError",
    "FolderError",
    "MissingExtraError",
    "MissingFilesError",
    "PassReport",
    "Plugin",
    "PluginError",
    "Problem",
    "Settings",
    "SiteError",
    "StateError",
    "Status",
    "Summary",
    "UsageError",
    "VisitReport",
    "Watcher",
    "__version__",
    "run",
]


def run(callbacks: object, argv: Sequence[str]) -> int:
    """Run command-line arguments (without the program's name) with a plugin, and return the exit code."""
    from archiver import cli

    return cli.run(argv, () if callbacks is None else (callbacks,))


def __getattr__(name: str) -> Any:
    # Loaded on first use: `archiver --help` and the worker processes need none of them.
    if name in __all__:
        for module in ("progress", "settings", "hooks", "archive"):
            if name in (members := vars(import_module(f"archiver.{module}"))):
                return members[name]
    raise AttributeError(f"module 'archiver' has no attribute {name!r}")
