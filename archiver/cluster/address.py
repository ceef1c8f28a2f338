"""What `--cluster` names, and whether a run can use it."""

import re

from archiver.errors import UsageError
from archiver.plugins.hooks import Hooks

MOST_LOCAL_WORKERS = 256
SCHEDULER = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):(?P<port>\d{1,5})/?")
# These are called in the middle of a visit, and a plugin's state cannot be in two places.
VISIT_HOOKS = ("send_header", "receive_header", "check_html", "preprocess_html", "link_detected")


def chosen(text: str, hooks: Hooks) -> int | str:
    """A number of local workers, or a scheduler's address."""
    if used := [hook for hook in VISIT_HOOKS if hook in hooks]:
        raise UsageError(
            f"--cluster cannot go with a plugin that defines {' or '.join(used)}, because workers run no "
            "plugins. Leave out one of the two."
        )
    name, _, count = text.partition(":")
    if name == "local":
        if count.isdecimal() and 1 <= int(count) <= MOST_LOCAL_WORKERS:
            return int(count)
        problem = (
            f"local needs a number of workers from 1 to {MOST_LOCAL_WORKERS}. Example: --cluster local:4"
        )
    elif (address := SCHEDULER.fullmatch(text)) and 0 < int(address["port"]) < 65536:
        return text.rstrip("/")
    else:
        problem = "it is neither a scheduler's address nor local:N. Example: --cluster tcp://scheduler:8786"
    raise UsageError(f"--cluster cannot be {text!r}: {problem}")
