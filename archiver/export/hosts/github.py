"""GitHub Pages, which has no rules."""

from archiver.export.hosts.host import StaticHost


class GitHub(StaticHost):
    """GitHub Pages, where forwarding pages do all the work."""

    other_files = (".nojekyll",)  # without it, folders that start with "_" are not published
