"""Visits that also load each page in Chromium. Every request of the browser is answered by our fetcher."""
