"""One JSON record a page: as lines, or as a file each."""

import json
import re
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from archiver.errors import UsageError
from archiver.export.records import pages_in, record_of, url_hash
from archiver.offline.atomic import whole_folder
from archiver.offline.destinations import Output, opened, refuse_own_file
from archiver.offline.page_text import Progress
from archiver.store.folder import open_for_reading

# JSON allows these as they are, but terminals act on them, or readers take them for the end of a line.
RISKY = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class JsonlExport:
    """The result of `archiver export jsonl`."""

    pages: int


def export_jsonl(
    folder: Path, *, output: Output, split: bool = False, progress: Progress | None = None
) -> JsonlExport:
    """Write to a file or a binary stream or, with `split`, HASH.json for each page in a new folder."""
    written = 0
    with open_for_reading(folder) as store, closing(pages_in(store, progress)) as pages:
        if not split:
            with opened(store, output) as stream:
                for page in pages:
                    stream.write(json_line(record_of(page)))
                    written += 1
        elif isinstance(output, Path):
            refuse_own_file(store, output)
            with whole_folder(output) as temporary:
                for page in pages:
                    (temporary / f"{url_hash(page.url)}.json").write_bytes(json_line(record_of(page)))
                    written += 1
        else:
            raise UsageError("--split writes a file a page, so it needs a folder. Example: --output pages")
    return JsonlExport(written)


def json_line(value: object) -> bytes:
    text = json.dumps(value, ensure_ascii=False)
    if not text.isascii() or "\x7f" in text:
        text = RISKY.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    return f"{text}\n".encode()
