"""The options of a run: their declarations, and how their values and files are read."""

from archiver.settings.options import *  # noqa: F403
