"""The archive as a WACZ 1.1.1 file: a zip of the WARC, its index and its list of pages."""

import json
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from archiver import documents
from archiver.errors import UsageError
from archiver.export.wacz_index import CdxjIndex
from archiver.export.warc import WarcContent, WebArchive
from archiver.export.warc_records import SOFTWARE, HashingWriter, iso_time
from archiver.offline.as_of import When
from archiver.offline.atomic import whole_file
from archiver.store.exchanges import Exchange
from archiver.store.folder import open_for_reading
from archiver.urls import split

WARC_NAME = "data.warc.gz"
MANIFEST = "datapackage.json"
PAGES_HEADER = {"format": "json-pages-1.0", "id": "pages", "title": "All Pages"}
READABLE_FILE = 0o100644 << 16


def export_wacz(
    folder: Path, *, output: Path | None = None, as_of: When | None = None, allow_gaps: bool = False
) -> WebArchive:
    """Write every capture, or those up to a run or a date."""
    with open_for_reading(folder) as store:
        content = WarcContent(store, as_of, allow_gaps)
        path = content.output_path(output, ".wacz")
        if path.name.lower().endswith((".warc", ".warc.gz")):
            raise UsageError(f"{path} is the name of a WARC file. For one, use: archiver export warc")
        with whole_file(path) as temporary, ZipFile(temporary, "w") as zipped:
            _write(_Package(zipped), content, temporary.parent)
        return content.result(path)


class _Package:
    """A zip file that lists its entries with their digests, for the manifest."""

    def __init__(self, zipped: ZipFile) -> None:
        self._zipped = zipped
        self.resources: list[dict[str, object]] = []

    @contextmanager
    def entry(self, path: str, compression: int) -> Iterator[HashingWriter]:
        info = ZipInfo(path, time.gmtime()[:6])
        info.compress_type, info.external_attr = compression, READABLE_FILE
        with self._zipped.open(info, "w", force_zip64=True) as stream:
            yield (out := HashingWriter(stream))
        name = path.rpartition("/")[2]
        self.resources.append({"name": name, "path": path, "hash": out.digest, "bytes": out.size})

    def add(self, path: str, lines: Iterable[bytes]) -> str:
        """Write a compressed entry, and return its digest."""
        with self.entry(path, ZIP_DEFLATED) as out:
            for line in lines:
                out.write(line)
        return out.digest


class _PageList:
    """The list of every version of every page. It waits in a file, as a zip writes one entry at a time."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self.first: Exchange | None = None
        spool.write(_line(PAGES_HEADER))

    def add(self, exchange: Exchange) -> None:
        if 200 <= exchange.status < 300 and documents.is_page(exchange.media_type or ""):
            self.first = self.first or exchange
            page = {"id": str(exchange.id), "url": exchange.url, "ts": iso_time(exchange.fetched_at)}
            self._spool.write(_line(page | {"title": exchange.title or exchange.url}))

    def lines(self) -> Iterable[bytes]:
        self._spool.seek(0)
        return self._spool


def _write(package: _Package, content: WarcContent, scratch: Path) -> None:
    with ExitStack() as stack:
        index = CdxjIndex(WARC_NAME, scratch, stack)
        pages = _PageList(stack.enter_context(tempfile.TemporaryFile(dir=scratch)))
        # Stored as it is, so that replay can read one record without the rest.
        with package.entry(f"archive/{WARC_NAME}", ZIP_STORED) as out:
            content.write(out, WARC_NAME, index.add, pages.add)
        package.add("indexes/index.cdx", index.lines())
        package.add("pages/pages.jsonl", pages.lines())
    manifest = {
        "profile": "data-package",
        "wacz_version": "1.1.1",
        "title": (pages.first and pages.first.title) or split(content.site.live_origin).host,
        "created": iso_time(time.time()),
        "software": SOFTWARE,
        "resources": package.resources,
    }
    if pages.first:
        manifest |= {"mainPageUrl": pages.first.url, "mainPageDate": iso_time(pages.first.fetched_at)}
    digest = package.add(MANIFEST, [json.dumps(manifest, indent=2).encode()])
    package.add("datapackage-digest.json", [_line({"path": MANIFEST, "hash": digest})])


def _line(value: dict[str, str]) -> bytes:
    return f"{json.dumps(value)}\n".encode()
