"""What a run asks before its passes: the front page, further hostnames, a missing path and sitemaps."""
