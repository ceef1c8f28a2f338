"""GitHub Pages, which has no rules."""

from archiver.export.hosts.host import StaticHost


class GitHub(StaticHost):
    """GitHub Pages, where forwarding pages do all the work."""

    most_bytes = 1_000_000_000
    largest_file = 100 * 1024 * 1024
    hides_html_extension = True
    other_files = (".nojekyll",)  # without it, folders that start with "_" are not published
