"""What a run fetches before its passes: the front page, further hostnames, a missing path and sitemaps."""
