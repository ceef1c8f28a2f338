import random

import pytest

from archiver.documents import is_document, is_page, media_type
from archiver.model.records import Role


@pytest.mark.parametrize(
    ("content_type", "head", "name", "expected"),
    [
        ("Text/HTML; charset=x", b"words", "a", "text/html"),
        ("text/html", b"\x89PNG\r\n\x1a\n", "a", "image/png"),
        ("text/html", random.Random(1).randbytes(1024), "a", "application/octet-stream"),
        ("text/html", "<p>words".encode("utf-16"), "a", "text/html"),
        ("text/html", b"<h1>Not found</h1>", "a.css", "text/html"),
        ("text/html", b"a{color:red}", "a.css", "text/css"),
        ("text/html", b'<?xml version="1.0"?><rss>', "feed", "application/rss+xml"),
        ("text/html", b'<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml">', "a", "text/html"),
        ("text/xml", b'<html xmlns="http://www.w3.org/1999/xhtml">', "a", "application/xhtml+xml"),
        ("text/plain", b"a{}", "a.css?v=1", "text/css"),
        ("text/plain", b"<html>", "a.txt", "text/plain"),
        ("application/octet-stream", b"f()", "a.mjs", "text/javascript"),
        ("application/json", b"{}", "manifest.json", "application/manifest+json"),
        (None, b"\xef\xbb\xbf\n<!DOCTYPE html>", "a", "text/html"),
        (None, b"<!-- c --><svg>", "a", "image/svg+xml"),
        ("*/*", b"%PDF-1.4", "a", "application/pdf"),
        ("nonsense", b"words", "a", "text/plain"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_the_real_type_is_found(content_type: str | None, head: bytes, name: str, expected: str) -> None:
    assert media_type(content_type, head, f"http://example.org/{name}", Role.ASSET) == expected


def test_pages_are_one_kind_of_document() -> None:
    types = ["application/xhtml+xml", "application/javascript", "image/svg+xml", "image/png"]
    assert [is_page(name) for name in types] == [True, False, False, False]
    assert [is_document(name) for name in types] == [True, True, True, False]
