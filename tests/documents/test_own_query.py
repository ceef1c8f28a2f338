import re
from html import unescape

import pytest

from archiver.documents import Document, Edits, read, rewrite
from archiver.engines import ENGINES
from tests.documents.samples import HTML, SITE, into_copy

VIEWER = '<script src="viewer.js"></script>'
BLOG = f'<meta name="generator" content="WordPress 6.1">{VIEWER}'


def restored(target, markup):
    page = rewrite(Document(markup.encode(), SITE + target, HTML), into_copy, Edits(ENGINES)).decode()
    return [unescape(query) for query in re.findall('data-query="([^"]*)"', page)]


@pytest.mark.parametrize(
    ("target", "markup", "expected"),
    [
        ("/show?pic=1&of=2", VIEWER, ["?pic=1&of=2"]),
        ("/v.html?file=%2Fa%20b.pdf&zoom=2", VIEWER, ["?file=copy/a%2520b.pdf&zoom=2"]),
        (f"/v.html?{SITE}/a.pdf", VIEWER, ["?copy/a.pdf"]),
        ("/v.html?file=https://other.example/a.pdf", VIEWER, ["?file=https://other.example/a.pdf"]),
        ("/?p=1", f"{BLOG}<script>show(location.search)</script>", ["?p=1"]),
        ("/?p=1", BLOG, []),
        ("/show.html?pic=1", '<script type="application/ld+json">{}</script>', []),
        ("/show.html", VIEWER, []),
    ],
)
def test_a_page_that_may_read_its_query_gets_it_back(target, markup, expected):
    assert restored(target, markup) == expected


def test_the_file_that_a_query_names_is_found():
    found = read(Document(VIEWER.encode(), f"{SITE}/pdf/web/?file=../a.pdf&name=b.png", HTML)).references
    assert [url for url, *_ in found] == [f"{SITE}/pdf/web/viewer.js", f"{SITE}/pdf/a.pdf"]
