"""The first release's import path of the plugin types. They are in `archiver.plugins.hooks`."""

from archiver.plugins.hooks import (
    IGNORE_EXCEPTION,
    IMMEDIATE_STOP,
    REGULAR_STOP,
    Decision,
    ErrorPolicy,
    HookResult,
    Plugin,
)

Answer = HookResult

__all__ = [
    "IGNORE_EXCEPTION",
    "IMMEDIATE_STOP",
    "REGULAR_STOP",
    "Answer",
    "Decision",
    "ErrorPolicy",
    "Plugin",
]
