"""Reading text files as people save them: any byte order mark, UTF-16, CRLF and stray spaces."""

import codecs
import re
from pathlib import Path

from archiver.errors import UsageError

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
LINE_END = re.compile(r"\r*\n|\r")


def encoding_of(data: bytes) -> str:
    """The Unicode encoding that a byte order mark, or the zero bytes of UTF-16, give away."""
    for mark, encoding in BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    sample = data[:4096]
    zeros_first, zeros_second = sample[0::2].count(0), sample[1::2].count(0)
    if max(zeros_first, zeros_second) * 10 > len(sample):
        return "utf-16-be" if zeros_first > zeros_second else "utf-16-le"
    return "utf-8"


def read_text(path: Path, flag: str) -> str:
    """The file's text, with plain line feeds. `flag` is the option that named the file."""
    try:
        data = path.expanduser().read_bytes()
    except OSError as error:
        raise UsageError(f"{flag} cannot read {path}: {error.strerror}. Check the path.") from None
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        # Guessing a legacy encoding could silently turn a URL or a password into another one.
        line = data[: error.start].decode(encoding).count("\n") + 1
        raise UsageError(
            f"{flag} cannot read {path}: line {line} is not valid {encoding.upper()}. Save the file as UTF-8."
        ) from None
    if "\0" in text:
        raise UsageError(f"{flag} cannot read {path}: it is not a text file. Save it as plain UTF-8 text.")
    # Files that were joined together carry a mark at the start of each part.
    return LINE_END.sub("\n", text).lstrip("\ufeff").replace("\n\ufeff", "\n")


def read_lines(path: Path, flag: str) -> list[str]:
    """The file's lines, stripped, less blank lines and `#` comment lines."""
    lines = (line.strip() for line in read_text(path, flag).split("\n"))
    return [line for line in lines if line and not line.startswith("#")]
