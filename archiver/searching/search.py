"""The first release's import path of `Hit`. It is in `archiver.search.search`."""

from archiver.search.search import Hit

__all__ = ["Hit"]
