"""Showing a copy on loopback, under its files' paths and under the site's original URLs."""
