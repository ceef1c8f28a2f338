"""Reading text files as people save them: any byte order mark, UTF-16, CRLF and stray spaces."""

import json
import re
from pathlib import Path

from archiver.errors import UsageError
from archiver.settings.parsers import at_home

LINE_END = re.compile(r"\r*\n|\r")


def read_text(path: Path, flag: str) -> str:
    """The file's text, with plain line feeds. `flag` is the option that named the file."""
    try:
        data = at_home(path).read_bytes()
    except OSError as error:
        raise UsageError(f"{flag} cannot read {path}: {error.strerror}. Check the path.") from None
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        # Guessing a legacy encoding could silently turn a URL or a password into another one.
        line = error.object[: error.start].decode(error.encoding).count("\n") + 1
        encoding = error.encoding.upper()
        raise UsageError(
            f"{flag} cannot read {path}: line {line} is not valid {encoding}. Save the file as UTF-8."
        ) from None
    if "\0" in text:
        raise UsageError(f"{flag} cannot read {path}: it is not a text file. Save it as plain UTF-8 text.")
    # Files that were joined together carry a byte order mark at the start of each part.
    return LINE_END.sub("\n", text).lstrip("\ufeff").replace("\n\ufeff", "\n")


def read_lines(path: Path, flag: str) -> list[str]:
    """The file's lines, stripped, without blank lines and `#` comment lines."""
    lines = (line.strip() for line in read_text(path, flag).split("\n"))
    return [line for line in lines if line and not line.startswith("#")]
