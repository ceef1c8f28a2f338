"""Reading the file of --urls-from. A line that is no address must not be taken for a host's name."""

import re
from collections.abc import Sequence
from pathlib import Path

from archiver import urls
from archiver.errors import UsageError
from archiver.regexes import regex
from archiver.settings.files import read_lines

EXAMPLE = "Example: https://a.org/docs/"
TRAILING_COMMENT = regex(r"\s+#.*")
# A space or a comma alone may be part of an address.
FURTHER_COLUMN = regex(r"\t|\s(?:https?|ftp)://")
# Any other single word may be the name of a host on the local network.
HEADING = regex(r"(?:\w+[ _])*(?:ur[li]s?|links?|pages?|address(?:es)?|loc(?:ation)?)", re.IGNORECASE)
FILE_NAME = regex(r"[^/]*\.(?:s?html?|php|aspx?|jsp|pdf|jpe?g|png|gif)", re.IGNORECASE)


def read_url_list(path: Path, named: Sequence[str]) -> list[str]:
    """The file's URLs, whose scheme may be missing. `named` are the URLs that the other options give."""
    found, lines = [], read_lines(path, "--urls-from")
    # A table has its separator in every row. In only some, it is part of an address.
    is_table = path.suffix.lower() == ".csv" and all(re.search("[,;]", line) for line in lines)
    for line in lines:
        try:
            found.append(_url(TRAILING_COMMENT.sub("", line), named, is_table=is_table))
        except ValueError as error:
            shown = line.rpartition("@")[2][:200]
            raise UsageError(f"--urls-from has the line {shown!r}: {error}. {EXAMPLE}") from None
    if not found and not named:
        raise UsageError(f"--urls-from {path} holds no address. Put one on each line. {EXAMPLE}")
    return found


def _url(line: str, named: Sequence[str], *, is_table: bool) -> str:
    if is_table or FURTHER_COLUMN.search(line):
        raise ValueError("it has several columns; keep one address on each line, in a .txt file")
    if line.startswith("/") and not line.startswith("//"):
        if not named:
            raise ValueError("it is only a path, so name its site with --hostnames")
        return urls.typed_url(urls.split(named[0]).origin + line)
    if HEADING.fullmatch(line) and line.lower() not in (urls.split(url).host for url in named):
        raise ValueError("it looks like a heading; remove it, or give a host's name its https://")
    if FILE_NAME.fullmatch(line.partition("?")[0]):
        raise ValueError("it is a file's name without its site")
    return urls.typed_url(line)
