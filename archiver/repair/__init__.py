"""`archiver repair`."""
