"""The target folder: naming, writing, checking and serving its files. It is written from the store alone."""
