"""The target folder: naming, writing and verifying its files. It is written from the store alone."""
