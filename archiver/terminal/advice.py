"""Commands that the user can paste to resume or follow up a run."""

import os
import shlex
import subprocess
from pathlib import Path

from archiver.settings import OPTIONS, Settings
from archiver.terminal.parameters import DEFAULT_FOLDER

# The archive does not save these options, so a command that resumes the run has to repeat them.
NEEDED_AGAIN = (
    *(
        name
        for name, declared in OPTIONS.items()
        if declared.section == "access" and name != "forget_secrets"
    ),
    *("plugin", "browser", "cluster", "prune", "keep_versions", "verify_downloaded", "check"),
)
PLACEHOLDERS = {"proxy": "PROXY_URL", "auth": "USER:PASSWORD", "cookie": "NAME=VALUE", "header": "NAME:VALUE"}


def command_on(folder: Path, *words: str) -> str:
    """`archiver WORDS` for the archive in this folder, quoted for the user's shell."""
    where = [] if folder.absolute() == DEFAULT_FOLDER.absolute() else ["--target-folder", str(folder)]
    program = os.environ.get("ARCHIVER_COMMAND", "archiver")  # a wrapper such as scripts/run names itself
    command = [program, *words, *where]
    return subprocess.list2cmdline(command) if os.name == "nt" else shlex.join(command)


def resume_command(settings: Settings, *extra: str) -> str:
    """The command that resumes a run with these settings. Secrets appear as placeholders."""
    words = ["--reuse-target-folder", *extra]
    for name in NEEDED_AGAIN:
        flag, value = OPTIONS[name].flag, settings.value(name)
        if value is True:
            words.append(flag)
        elif value != OPTIONS[name].default:
            for item in value if isinstance(value, tuple) else [value]:
                words += [flag, PLACEHOLDERS.get(name, str(item))]
    return command_on(settings.site.target_folder, *words)
