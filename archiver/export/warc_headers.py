"""The HTTP heads that a WARC's records carry, made to fit bodies that are stored decoded."""

from http.client import responses
from urllib.parse import quote

from warcio.statusandheaders import StatusAndHeaders  # type: ignore[import-untyped]

from archiver.model.records import Headers, header
from archiver.urls import split

# These describe the bytes on the wire. They are renamed, or replay would cut or decompress the body.
WIRE_HEADERS = frozenset(
    {"content-length", "content-encoding", "transfer-encoding", "content-range", "content-md5"}
    | {"content-digest", "repr-digest", "digest", "trailer"}
)
ORIGINAL = "X-Archive-Orig-"
PRINTABLE = "".join(map(chr, range(0x20, 0x7F)))


def response_head(status: int, headers: Headers, size: int) -> StatusAndHeaders:
    length = ("Content-Length", str(size))
    fields = [
        (ORIGINAL + name if name.lower() in WIRE_HEADERS else name, value)
        for name, value in headers
        if (name.lower(), value) != ("content-length", length[1])
    ]
    line = f"{status} {responses.get(status, 'Unknown')}"
    return StatusAndHeaders(line, _in_ascii([*fields, length]), protocol="HTTP/1.1")


def request_head(url: str, headers: Headers) -> StatusAndHeaders:
    parts = split(url)
    host = [] if header(headers, "host") else [("Host", parts.host)]
    line = f"GET {quote(parts.target, PRINTABLE)} HTTP/1.1"
    return StatusAndHeaders(line, _in_ascii([*host, *headers]), is_http_request=True)


def _in_ascii(fields: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """warcio writes only ASCII, and its own escaping would break a Location with raw UTF-8 in it."""
    return [(_escaped(name), _escaped(value)) for name, value in fields]


def _escaped(text: str) -> str:
    is_as_received = max(text, default="") <= "\xff"
    return quote(text.encode("latin-1" if is_as_received else "utf-8", "replace"), PRINTABLE + "\t")
