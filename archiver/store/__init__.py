"""The record of what a site said. All SQL lives in this package."""
