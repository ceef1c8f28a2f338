"""The command line: flags, commands, progress and reports."""
