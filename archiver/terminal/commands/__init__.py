"""One file a command: `export site` is the function `export_site` in `export_site.py`.

The function's docstring is its help, and it returns an exit code, or None for 0. It imports the rest of
the package inside its body, because `--help` loads every one of these files.
"""
