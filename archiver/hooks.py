"""The first release's import path of the plugin types. They are in `archiver.plugins.hooks`."""

from archiver.plugins.hooks import *  # noqa: F403
from archiver.plugins.hooks import HookResult

Answer = HookResult
