"""The addresses that WordPress answers whatever its permalinks are."""

from collections.abc import Iterator

from archiver.documents import Document
from archiver.engines.unlinked import UnlinkedAddresses
from archiver.regexes import regex

# Plugins strip the shortlink and the API's link, and some themes give the body no classes. Either will do.
BODY = regex(rb"<body\b[^<>]*")
ID_CLASS = regex(rb"""(?<=[\s"'])(postid|page-id|attachmentid|category|author)-(\d{1,18})(?=[\s"'])""")
API_LINK = regex(
    rb"<link\b[^<>]*wp(?:/|%2F)v2(?:/|%2F)(posts|pages|media|categories|users)(?:/|%2F)(\d{1,18})\b"
)
KEYS = {
    **dict.fromkeys((b"postid", b"posts"), ("p",)),
    **dict.fromkeys((b"page-id", b"pages"), ("p", "page_id")),
    **dict.fromkeys((b"attachmentid", b"media"), ("p", "attachment_id")),
    **dict.fromkeys((b"category", b"categories"), ("cat",)),
    **dict.fromkeys((b"author", b"users"), ("author",)),
}
LATER_PART = regex(r"/comment-page-\d|/page/\d+/?(?:\?|$)|[?&](?:cpage|paged?)=")
FEED_FORMATS = ("rss2", "atom", "rss", "rdf")


def addresses_by_id(page: Document) -> Iterator[str]:
    body = BODY.search(page.body)
    if body is None or LATER_PART.search(page.url):
        return
    # Of a term's two classes, the first has its name, which may be a number too.
    ids = dict(ID_CLASS.findall(body[0])) | dict(API_LINK.findall(page.body, 0, body.start()))
    for kind, number in ids.items():
        yield from (f"?{key}={number.decode()}" for key in KEYS[kind])


def _feeds(folder: str, prefix: str) -> tuple[str, ...]:
    queries = (f"?feed={prefix}{name}" for name in FEED_FORMATS)
    return (folder, *queries, *(f"{folder}{name}/" for name in FEED_FORMATS))


UNLINKED_ADDRESSES = UnlinkedAddresses(
    addresses_by_id, (_feeds("feed/", ""), _feeds("comments/feed/", "comments-")), "index.php"
)
