"""One file a command: `export site` is the function `export_site` in `export_site.py`.

The function's docstring is its help, and it returns an exit code, or None for 0. It imports the core inside
its body, because `--help` loads every one of these files.
"""

COMMANDS = (
    "crawl",
    "status",
    "why",
    "verify",
    "rebuild",
    "serve",
    "changes",
    "search",
    "links",
    "report",
    "find",
    "config",
    "export site",
    "export redirects",
    "export warc",
    "export wacz",
    "export jsonl",
    "export graph",
    "export elasticsearch",
    "export neo4j",
)

# Help for the first word of a two-word command.
GROUPS = {"export": "Write the archive in another form."}
