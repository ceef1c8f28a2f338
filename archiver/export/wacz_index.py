"""A WACZ's index: a CDXJ line for each record, sorted in flat memory."""

import heapq
import json
import posixpath
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import IO
from urllib.parse import quote, unquote_to_bytes

from archiver.export.warc_records import RecordLocation, payload_digest
from archiver.urls import split

SORTED_AT_ONCE = 100_000
WWW = re.compile(r"www\d*\.")
UNESCAPED = "".join(chr(code) for code in range(0x21, 0x7F) if chr(code) not in "#%")


def search_key(url: str) -> str:
    """The SURT form by which replay tools look a URL up: `http://www.a.org/B/?y&x` is `org,a)/b?x&y`."""
    parts = split(url)
    name, port = parts.hostname, parts.host.removeprefix(parts.hostname)
    if prefix := WWW.match(name):
        name = name[prefix.end() :]
    path = posixpath.normpath("/" + _normalised(parts.path).lstrip("/"))
    pairs = sorted(_normalised(parts.query).split("&"), key=lambda pair: pair.split("=", 1))
    query = f"?{'&'.join(pairs)}" if parts.query else ""
    return f"{','.join(reversed(name.strip('[].').split('.')))}{port}){path}{query}"


def _normalised(text: str) -> str:
    """The text in lower case, with nested escapes undone and only the necessary characters escaped again."""
    plain = text.encode()
    while (plainer := unquote_to_bytes(plain)) != plain:
        plain = plainer
    return quote(plain, UNESCAPED).lower()


class CdxjIndex:
    """An index being built. Its sorted batches wait in temporary files in `scratch`, closed by `stack`."""

    def __init__(self, warc_name: str, scratch: Path, stack: ExitStack) -> None:
        self._warc_name, self._scratch, self._stack = warc_name, scratch, stack
        self._lines: list[bytes] = []
        self._batches: list[IO[bytes]] = []

    def add(self, record: RecordLocation) -> None:
        exchange = record.exchange
        fields = {
            "url": exchange.url,
            "mime": record.mime,
            "status": str(exchange.status),
            "digest": payload_digest(exchange),
            "length": str(record.length),
            "offset": str(record.offset),
            "filename": self._warc_name,
        }
        timestamp = datetime.fromtimestamp(exchange.fetched_at, UTC).strftime("%Y%m%d%H%M%S")
        self._lines.append(f"{search_key(exchange.url)} {timestamp} {json.dumps(fields)}\n".encode())
        if len(self._lines) == SORTED_AT_ONCE:
            self._spill()

    def lines(self) -> Iterator[bytes]:
        return heapq.merge(sorted(self._lines), *self._batches)

    def _spill(self) -> None:
        batch = self._stack.enter_context(tempfile.TemporaryFile(dir=self._scratch))  # noqa: SIM115
        batch.writelines(sorted(self._lines))
        batch.seek(0)
        self._batches.append(batch)
        self._lines = []
