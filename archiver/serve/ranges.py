"""The part of a body that a Range header selects."""

import re

ONE_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})", re.ASCII | re.IGNORECASE)


def requested_range(header: str | None, size: int) -> range | None:
    """The bytes to send. Empty if the range is unsatisfiable.

    None means the whole body: the header is missing or malformed, or has several ranges.
    """
    found = ONE_RANGE.fullmatch((header or "").strip())
    if found is None or not any(found.groups()):
        return None
    first, last = found.groups()
    if not first:
        return range(max(0, size - int(last)), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)
