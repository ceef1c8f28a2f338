"""Questions about an archive: which pages say something, and what links where."""
