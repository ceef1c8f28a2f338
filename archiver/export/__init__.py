"""Exports: each writes the archive in one other format, offline, whole or not at all."""
