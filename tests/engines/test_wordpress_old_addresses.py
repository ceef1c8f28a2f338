import pytest

from archiver.documents import Document
from archiver.engines.wordpress.old_addresses import addresses_by_id

API = '<link rel="alternate" type="application/json" href="http://a.org/{}" />'


@pytest.mark.parametrize(
    ("path", "markup", "expected"),
    [
        ("a/", '<body class="single postid-7">', ["?p=7"]),
        ("a/", "<body class='page-id-2 parent-pageid-1'>", ["?p=2", "?page_id=2"]),
        ("a/", '<body class="category category-2020 category-5">', ["?cat=5"]),
        ("a/", API.format("wp-json/wp/v2/pages/9") + "<body>", ["?p=9", "?page_id=9"]),
        ("a/", API.format("index.php?rest_route=%2Fwp%2Fv2%2Fposts%2F4") + "<body>", ["?p=4"]),
        ("a/", '<body class="blog"><article class="postid-7">', []),
        ("a/comment-page-1/", '<body class="postid-7">', []),
        ("?cpage=1&p=7", '<body class="postid-7">', []),
    ],
)
def test_a_page_gives_its_id_away(path, markup, expected):
    assert list(addresses_by_id(Document(markup.encode(), f"http://a.org/{path}", "text/html"))) == expected
