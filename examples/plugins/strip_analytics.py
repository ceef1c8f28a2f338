"""Take analytics scripts out of every page: archiver --plugin strip_analytics.py ..."""

import re

SCRIPT = re.compile(r"<script\b.*?</script\s*>", re.IGNORECASE | re.DOTALL)
ANALYTICS = re.compile(r"googletagmanager\.com|google-analytics\.com|\bgtag\(|\b_paq\b|stats\.wp\.com")


class StripAnalytics:
    # Before the links are read, so that what these scripts load is not fetched either.
    def preprocess_html(self, html: str) -> str:
        return SCRIPT.sub(lambda script: "" if ANALYTICS.search(script[0]) else script[0], html)


def register() -> StripAnalytics:
    return StripAnalytics()
