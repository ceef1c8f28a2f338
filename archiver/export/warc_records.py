"""Writing captures as WARC 1.1 records."""

import hashlib
from collections.abc import Callable
from datetime import UTC, datetime
from io import BytesIO
from typing import IO, Any, NamedTuple
from uuid import NAMESPACE_URL, uuid5

from warcio.warcwriter import WARCWriter  # type: ignore[import-untyped]

from archiver.export.warc_headers import request_head, response_head
from archiver.model.records import decoded_headers
from archiver.store import integrity
from archiver.store.blobs import Blobs
from archiver.store.exchanges import Exchange
from archiver.version import VERSION

SOFTWARE = f"archiver {VERSION}"
SPECIFICATION = "https://iipc.github.io/warc-specifications/specifications/warc-format/warc-1.1/"
RESPONSE = "answer"  # part of the record ids, so another word would change the ids of exported records
EMPTY_DIGEST = hashlib.sha256().hexdigest()


class RecordLocation(NamedTuple):
    """Where a response's record is in the WARC file."""

    exchange: Exchange
    mime: str
    offset: int
    length: int


class HashingWriter:
    """A stream that counts and hashes what is written to it, which an entry of a zip file does not do."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._hash = hashlib.sha256()
        self.size = 0

    @property
    def digest(self) -> str:
        return f"sha256:{self._hash.hexdigest()}"

    def write(self, data: bytes) -> None:
        self._stream.write(data)
        self._hash.update(data)
        self.size += len(data)

    def flush(self) -> None:
        """Do nothing. warcio calls this after each record, but nobody reads the file before it is whole."""


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


class RecordWriter:
    """The writer of one WARC file's records. It tells `on_record` where each response went."""

    def __init__(
        self, out: HashingWriter, blobs: Blobs, on_record: Callable[[RecordLocation], None], *, gzip: bool
    ) -> None:
        self._out, self._blobs, self._on_record = out, blobs, on_record
        self._writer = WARCWriter(out, gzip=gzip, warc_version="1.1")
        self._info_id = ""
        self._lost_digests: set[str | None] = set()
        self.revisits = 0

    def write_info(self, filename: str, site: str) -> None:
        fields = {
            "software": SOFTWARE,
            "format": "WARC File Format 1.1",
            "conformsTo": SPECIFICATION,
            "isPartOf": site,
            "description": "Bodies are decoded; X-Archive-Orig-* headers describe them as they were sent.",
        }
        record = self._writer.create_warcinfo_record("".join(filter(str.isprintable, filename)), fields)
        self._info_id = record.rec_headers.get_header("WARC-Record-ID")
        self._writer.write_record(record)

    def write(self, exchange: Exchange) -> bool:
        """Write an exchange's records. False if one is left out, because its body is missing or damaged."""
        if exchange.digest in self._lost_digests:
            return False
        is_http = _is_http(exchange.url)
        if is_http and exchange.first_id not in (None, exchange.id) and _is_http(exchange.first_url):
            self._write_revisit(exchange)
        elif body := self._open_body(exchange):
            with body:
                self._write_response(exchange, body, is_http)
        else:
            self._lost_digests.add(exchange.digest)
            return False
        if is_http:
            self._write_request(exchange)
        return self._write_rendered(exchange)

    def _open_body(self, exchange: Exchange) -> IO[bytes] | None:
        if exchange.digest is None:
            return BytesIO()
        return integrity.open_intact(
            self._blobs, exchange.digest, exchange.size, is_packed=exchange.is_packed
        )

    def _write_response(self, exchange: Exchange, body: IO[bytes], is_http: bool) -> None:
        fields = self._fields(exchange, RESPONSE) | {"WARC-Payload-Digest": payload_digest(exchange)}
        record = self._writer.create_warc_record(
            exchange.url,
            "response" if is_http else "resource",
            payload=body,
            length=exchange.size,
            warc_content_type="" if is_http else exchange.media_type or "application/octet-stream",
            warc_headers_dict=fields,
            http_headers=_response_head(exchange) if is_http else None,
        )
        self._write_indexed(record, exchange, exchange.media_type or "unk")

    def _write_revisit(self, exchange: Exchange) -> None:
        assert exchange.first_id and exchange.first_url and exchange.first_fetched_at is not None
        first = _record_id(exchange.first_id, exchange.first_url, exchange.first_fetched_at, RESPONSE)
        record = self._writer.create_revisit_record(
            exchange.url,
            payload_digest(exchange),
            exchange.first_url,
            iso_time(exchange.first_fetched_at),
            http_headers=_response_head(exchange),
            warc_headers_dict=self._fields(exchange, RESPONSE) | {"WARC-Refers-To": first},
        )
        self._write_indexed(record, exchange, "warc/revisit")
        self.revisits += 1

    def _write_request(self, exchange: Exchange) -> None:
        fields = self._fields(exchange, "request") | {"WARC-Concurrent-To": _response_id(exchange)}
        head = request_head(exchange.url, decoded_headers(exchange.request_headers))
        self._writer.write_record(
            self._writer.create_warc_record(
                exchange.url, "request", warc_headers_dict=fields, http_headers=head
            )
        )

    def _write_rendered(self, exchange: Exchange) -> bool:
        """Write a browser's snapshot and screenshot, if any. False if one is missing or damaged.

        Replay tools show the original response and run its scripts, so these records are extras.
        """
        url, is_whole = exchange.url, True
        for part, digest, uri, kind, content_type, relation in (
            ("snapshot", exchange.snapshot, url, "conversion", "text/html; charset=utf-8", "Refers-To"),
            ("screenshot", exchange.screenshot, f"urn:view:{url}", "resource", "image/jpeg", "Concurrent-To"),
        ):
            if digest is None:
                continue
            body = integrity.intact_document(self._blobs, digest)
            if body is None:
                is_whole = False
                continue
            fields = self._fields(exchange, part) | {f"WARC-{relation}": _response_id(exchange)}
            record = self._writer.create_warc_record(
                uri, kind, BytesIO(body), len(body), content_type, fields
            )
            self._writer.write_record(record)
        return is_whole

    def _fields(self, exchange: Exchange, part: str) -> dict[str, str]:
        return {
            "WARC-Record-ID": _record_id(exchange.id, exchange.url, exchange.fetched_at, part),
            "WARC-Date": iso_time(exchange.fetched_at),
            "WARC-Warcinfo-ID": self._info_id,
        }

    def _write_indexed(self, record: Any, exchange: Exchange, mime: str) -> None:
        offset = self._out.size
        self._writer.write_record(record)
        self._on_record(RecordLocation(exchange, mime, offset, self._out.size - offset))


def _is_http(url: str | None) -> bool:
    return url is not None and url.startswith("http")


def _response_head(exchange: Exchange) -> Any:
    return response_head(exchange.status, decoded_headers(exchange.headers), exchange.size)


def payload_digest(exchange: Exchange) -> str:
    return f"sha256:{exchange.digest or EMPTY_DIGEST}"


def _response_id(exchange: Exchange) -> str:
    return _record_id(exchange.id, exchange.url, exchange.fetched_at, RESPONSE)


def _record_id(key: int, url: str, fetched_at: float, part: str) -> str:
    """The id is derived and not random, so that a revisit can name its original with no table in memory."""
    return f"<{uuid5(NAMESPACE_URL, f'{url} {iso_time(fetched_at)} {key} {part}').urn}>"
