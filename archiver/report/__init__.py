"""One self-contained HTML page about an archive, or about a folder of archives."""
