"""The options of a check. They are apart from the rest so that `--help` loads little."""

from archiver.errors import UsageError
from archiver.settings import OPTIONS

USUAL_PAGES = 2
# A check follows the archive's settings. These are the ones that an archive does not remember.
_ACCESS = tuple(name for name, declared in OPTIONS.items() if declared.section == "access")
CHECK_OPTIONS = (*_ACCESS, "browser", "plugin", "forget_plugins")
DEPLOYED_OPTIONS = (*_ACCESS, "robots")


def pages_a_template(pages: int | str) -> int | None:
    """None means all."""
    text = str(pages).strip().lower()
    if text == "all":
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) > 0):
        raise UsageError(f"--pages cannot be {pages!r}: give a number from 1, or all. Example: --pages 5")
    return int(text)
