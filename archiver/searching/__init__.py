"""The first release's name for `archiver.search`."""
