"""Whether a URL is fetched. Pure rules: no I/O."""
