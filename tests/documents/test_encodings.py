import codecs
import re
from pathlib import Path

import pytest

from archiver.documents import Document, decode, read, rewrite
from tests.documents.samples import CSS, HTML, SCRIPT, SITE, URL, into_copy

CONFORMANCE = Path(__file__).parents[3] / "shared" / "conformance" / "html-encoding"
RUSSIAN = "Съешь же ещё этих мягких французских булок"


def saved(original: Document) -> Document:
    """The rewritten file as a browser meets it: with no headers."""
    return Document(rewrite(original, into_copy), URL, original.media_type)


@pytest.mark.skipif(not CONFORMANCE.is_dir(), reason="the html5lib cases are not beside the repository")
def test_the_html5lib_cases_give_a_browsers_encoding() -> None:
    data = b"\n".join(file.read_bytes() for file in sorted(CONFORMANCE.glob("*.dat")))
    cases = re.findall(rb"#data\n(.*?)\n#encoding\n(\S+)", data, re.DOTALL)
    assert len(cases) > 80
    for body, encoding in cases:
        assert read(Document(body, URL, HTML)).encoding == encoding.decode().lower(), body[:200]


@pytest.mark.parametrize(
    ("body", "header", "text"),
    [
        (RUSSIAN.encode("cp1251"), "windows-1251", RUSSIAN),
        (RUSSIAN.encode("cp1251"), None, RUSSIAN),
        (RUSSIAN.encode(), None, RUSSIAN),
        (RUSSIAN.encode(), "no-such-label", RUSSIAN),
        (RUSSIAN.encode("utf-16"), "utf-8", RUSSIAN),
        (codecs.BOM_UTF8 + b"<meta charset=koi8-r>" + RUSSIAN.encode(), "latin1", RUSSIAN),
        (
            '<meta http-equiv=content-type content="text/html;charset=latin1">Größe'.encode(),
            '"UTF-8"',
            "Größe",
        ),
        (b"<meta charset=iso-8859-1>\x93x\x94\r\n", None, "“x”\r\n"),
        ("<meta charset=sjis>表示①".encode("cp932"), None, "表示①"),
        ("<p>日本語".encode("iso-2022-jp"), "iso-2022-jp", "日本語"),
        ("<meta charset=utf-16>é".encode(), None, "é"),
        (b"<!--" + b"x" * 2000 + b"--><html><meta charset=koi8-r>" + RUSSIAN.encode("koi8-r"), None, RUSSIAN),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_page_reads_the_same_live_and_saved(body: bytes, header: str | None, text: str) -> None:
    page = Document(body, URL, HTML, header and f"text/html; charset={header}")
    assert decode(page).endswith(text)
    copy = saved(page)
    assert copy.body.decode().endswith(text)
    assert copy.body.startswith(codecs.BOM_UTF8) or b"utf-8" in copy.body[:1024]
    assert decode(copy).endswith(text)


def test_the_declaration_goes_after_the_doctype() -> None:
    page = Document(b"<!-- c -->\n<!DOCTYPE html><html lang=en>\n<head><title>", URL, HTML)
    assert saved(page).body == page.body.replace(b"<head>", b'<head><meta charset="utf-8">')


@pytest.mark.parametrize(
    "body", [b"<meta charset=latin1>plain", b"<meta charset=utf-8>\xff", b"\xef\xbb\xbfx"]
)
def test_a_page_that_already_declares_itself_is_untouched(body: bytes) -> None:
    assert rewrite(Document(body, URL, HTML), into_copy) is body


def test_a_query_is_sent_in_the_pages_encoding_and_a_path_in_utf8() -> None:
    page = Document(b'<a href="/\xe9?q=\xe9&#1046;">', URL, HTML, "text/html; charset=latin1")
    assert read(page).references[0].url == f"{SITE}/%C3%A9?q=%E9%26%231046%3B"


@pytest.mark.parametrize(
    ("prefix", "media_type", "fields"),
    [
        ('@charset "windows-1251";', CSS, {}),
        ("", CSS, {"inherited_encoding": "windows-1251"}),
        ('@charset "koi8-r";', CSS, {"content_type": "text/css;charset=cp1251"}),
        ("", SCRIPT, {"inherited_encoding": "windows-1251"}),
        ('<?xml version="1.0" encoding="windows-1251"?>', "image/svg+xml", {}),
    ],
)
def test_other_files_are_saved_as_utf8(prefix: str, media_type: str, fields: dict[str, str]) -> None:
    copy = saved(Document(f"{prefix}/* я */".encode("cp1251"), URL, media_type, **fields))
    assert copy.body.endswith("/* я */".encode())
    assert decode(copy).endswith("/* я */")


def test_a_utf8_stylesheet_survives_a_page_that_declares_nothing() -> None:
    sheet = Document("/* é */".encode(), URL, CSS, inherited_encoding="windows-1252")
    assert saved(sheet).body == codecs.BOM_UTF8 + sheet.body
