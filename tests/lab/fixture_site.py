"""The site of the archives in tests/fixtures. It is served by a proxy, so that it has a fixed address."""

import tarfile
from pathlib import Path
from urllib.parse import urlsplit

from tests.lab.site import NOT_FOUND, Reply, Request, Route, css, leaf, link, moved, page, png

ORIGIN = "http://fixture.test"
ARCHIVES = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*.tar.gz"))


def unpack(archive: Path, folder: Path) -> Path:
    with tarfile.open(archive) as bundle:
        bundle.extractall(folder, filter="data")
    return folder


def routes(revision: int) -> dict[str, Route]:
    """Revision 1 was crawled; an update to 2 was stopped before its last URL; 3 is for the tests."""
    names = ("Page", "page", "old", "gone", "dead", "?cat=1", "café/", "zebra")
    front = "".join(link(f"/{name}", name.strip("?/")) for name in names) + '<img src="/p.png">'
    site: dict[str, Route] = {
        "/": page(front, '<title>Fixture</title><link rel=stylesheet href="/s.css?ver=1">'),
        "/Page": leaf("upper"),
        "/page": leaf(f"lower-{revision}"),
        "/old": moved("/page"),
        "/?cat=1": leaf("category"),
        "/caf%C3%A9/": Reply(
            "ok-café".encode("latin-1"), "text/html; charset=latin1", headers={"ETag": '"1"'}
        ),
        "/s.css?ver=1": css("body{background:url(p.png)}"),
        "/p.png": png(f"picture-{revision}"),
        "/zebra": leaf(f"zebra-{revision}"),
    }
    return site | {"/gone": leaf("gone")} if revision == 1 else site


def through_proxy(revision: int) -> dict[str, Route]:
    def answer(request: Request) -> Reply:
        parts = urlsplit(request.target)
        return routes(revision).get(parts.path + (f"?{parts.query}" if parts.query else ""), NOT_FOUND)

    return {"*": answer}
