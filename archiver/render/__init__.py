"""Visits that also load each page in Chromium. Our fetcher makes all requests of the browser."""
