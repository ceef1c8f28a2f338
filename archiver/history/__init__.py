"""What an archive held at each run: its changes, a URL's versions, and the mirror written again."""
