"""The pages as documents in an Elasticsearch or OpenSearch index."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import httpx

from archiver.errors import ExportError, UsageError
from archiver.export import elasticsearch_client
from archiver.export.elasticsearch_client import BUSY_STATUSES, ElasticsearchClient, json_of, reason_of
from archiver.export.jsonl import json_line
from archiver.export.records import Page, export_stamp, pages_in, record_of, url_hash
from archiver.offline.page_text import Progress
from archiver.store.folder import open_for_reading

PAGES_A_REQUEST = 500
BYTES_A_REQUEST = 5_000_000
INDEX_NAME = re.compile(r"[^-_+.\\/*?\"<>|,#:\s][^\\/*?\"<>|,#:\s]*")
LONGEST_INDEX_NAME = 255

_ADDRESS = {"type": "keyword", "ignore_above": 8191}  # Lucene refuses a longer term
# A later export uses these two fields to find, and delete, the documents that it did not write.
BOOKKEEPING = {"archive": {"type": "keyword"}, "export_id": {"type": "keyword"}}
FIELDS = {
    "title": {"type": "text"},
    "link": _ADDRESS,
    "parent": _ADDRESS,
    "dump": {"type": "text"},
    "meta": {"type": "object", "enabled": False},  # a site picks these names, and could exhaust the mapping
    "hash": {"type": "keyword"},
    "description": {"type": "text"},
    "path": _ADDRESS,
    "status": {"type": "short"},
    "date": {"type": "date"},
    "gone": {"type": "boolean"},
    **BOOKKEEPING,
}


@dataclass(frozen=True, slots=True)
class ElasticsearchExport:
    """The result of `archiver export elasticsearch`."""

    index: str
    pages: int
    removed: int


class _BulkItem(NamedTuple):
    """One page's lines in a bulk request."""

    url: str
    lines: bytes


def export_elasticsearch(
    folder: Path,
    *,
    url: str,
    index: str,
    user: str | None = None,
    password: str | None = None,
    api_key: str | None = None,
    ca_file: Path | None = None,
    keep_gone: bool = False,
    progress: Progress | None = None,
) -> ElasticsearchExport:
    """Make the index hold this archive's pages. Documents from elsewhere are left alone."""
    _check_name(index)
    client = ElasticsearchClient(url, user, password, api_key, ca_file)
    with closing(client), open_for_reading(folder) as store:
        target = _RemoteIndex(client, index)
        target.prepare()
        stamp = export_stamp(store)
        sent, refused = 0, []
        with closing(pages_in(store, progress, keep_gone=keep_gone)) as pages:
            for batch in _batches(pages, stamp):
                refused += target.put(batch)
                sent += len(batch)
        if refused:
            raise ExportError(
                f"{client.url} refused {len(refused):,} of {sent:,} pages, so nothing was removed from the "
                f"index. The first was {refused[0]}. Fix that and export again."
            )
        return ElasticsearchExport(index, sent, target.remove_others(stamp))


class _RemoteIndex:
    """One index on the server."""

    def __init__(self, client: ElasticsearchClient, name: str) -> None:
        self._client, self._name, self._path = client, name, quote(name, safe="")

    def prepare(self) -> None:
        """Create the index, or give one that the user made the fields that it lacks."""
        response = self._client.request("GET", f"{self._path}/_mapping")
        if response.status_code == httpx.codes.NOT_FOUND and json_of(response):
            self._client.call(
                "PUT", self._path, f"create the index {self._name}", json={"mappings": {"properties": FIELDS}}
            )
            return
        indices = self._client.result(response, f"show the index {self._name}").values()
        if not all(isinstance(index, dict) and "mappings" in index for index in indices):
            raise self._client.wrong_server_error("no mapping")
        known = {name for index in indices for name in index["mappings"].get("properties", {})}
        wanted = {name: kind for name, kind in FIELDS.items() if name not in known or name in BOOKKEEPING}
        self._client.call(
            "PUT", f"{self._path}/_mapping", f"map the fields of {self._name}", json={"properties": wanted}
        )

    def put(self, batch: list[_BulkItem]) -> list[str]:
        """Index pages, and describe those that the server refuses."""
        refused: list[str] = []
        for wait in (*elasticsearch_client.WAITS, None):
            again = []
            for item, (status, reason) in zip(batch, self._bulk(batch), strict=True):
                if status in BUSY_STATUSES and wait is not None:
                    again.append(item)
                elif not httpx.codes.is_success(status):
                    refused.append(f"{item.url} ({status}: {reason})")
            if not again or wait is None:
                break
            time.sleep(wait)
            batch = again
        return refused

    def remove_others(self, stamp: dict[str, str]) -> int:
        """Delete this archive's documents that earlier exports left."""
        # A query sees only what was there at the last refresh.
        self._client.call("POST", f"{self._path}/_refresh", f"refresh {self._name}")
        ours, renewed = ({"term": {name: stamp[name]}} for name in ("archive", "export_id"))
        query = {"query": {"bool": {"filter": ours, "must_not": renewed}}}
        path = f"{self._path}/_delete_by_query?refresh=true"
        result = self._client.call("POST", path, "remove the pages that are gone", json=query)
        if result.get("failures") or result.get("timed_out"):
            raise ExportError(f"{self._client.url} did not remove all the pages that are gone. Export again.")
        return int(result.get("deleted", 0))

    def _bulk(self, batch: list[_BulkItem]) -> list[tuple[int, str]]:
        """Send a batch, and return each page's status and reason. A 200 response can still refuse pages."""
        response = self._client.request(
            "POST",
            f"{self._path}/_bulk",
            content=b"".join(item.lines for item in batch),
            headers={"Content-Type": "application/x-ndjson"},
        )
        if response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
            if len(batch) == 1:
                return [(response.status_code, "larger than the server or its proxy accepts")]
            half = len(batch) // 2
            return self._bulk(batch[:half]) + self._bulk(batch[half:])
        items = self._client.result(response, "index the pages").get("items", [])
        if len(items) != len(batch):
            raise self._client.wrong_server_error(f"{len(items)} results for {len(batch)} pages")
        return [(item["index"]["status"], reason_of(item["index"].get("error"))) for item in items]


def _batches(pages: Iterable[Page], stamp: dict[str, str]) -> Iterator[list[_BulkItem]]:
    batch: list[_BulkItem] = []
    size = 0
    for page in pages:
        lines = json_line({"index": {"_id": url_hash(page.url)}}) + json_line(record_of(page) | stamp)
        batch.append(_BulkItem(page.url, lines))
        size += len(lines)
        if len(batch) == PAGES_A_REQUEST or size >= BYTES_A_REQUEST:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _check_name(index: str) -> None:
    is_usable = index.isprintable() and INDEX_NAME.fullmatch(index)
    if not is_usable or len(index.encode()) > LONGEST_INDEX_NAME:
        raise UsageError(
            f"--index {index!r} is not a name that the server takes. Use at most {LONGEST_INDEX_NAME} "
            "lower-case letters, digits and hyphens. Example: --index my-site"
        )
    if index != index.lower():
        raise UsageError(f"An index's name must be in lower case. Use: --index {index.lower()}")
