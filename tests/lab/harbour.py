"""A small site with one of each kind of link, and ways to ask its archive questions."""

import json
from pathlib import Path
from typing import Any

import pytest

from archiver.cli import run
from tests.lab.copies import crawl
from tests.lab.site import Reply, Route, link, moved, page, png, serving

HOSTILE = '</script><img src=x onerror="window.hacked=1">\'\\"&amp; \x1b[2J\u202e=1+1'
ELSEWHERE = "http://127.0.0.2:9"  # never requested: other hosts are out of scope


def titled(title: str, body: str = "", head: str = "") -> Reply:
    return page(body, f"<title>{title.replace('&', '&amp;').replace('<', '&lt;')}</title>{head}")


def sitemap(*paths: str) -> Reply:
    entries = "".join(f"<url><loc>http://HOST{path}</loc></url>" for path in paths)
    root = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
    return Reply(f"{root}{entries}</urlset>".encode(), "application/xml")


def links_to(*targets: str) -> str:
    return "".join(link(target, "page") for target in targets)


def harbour() -> dict[str, Route]:
    front = links_to("/boats/", "/old", "/missing", "/loop", f"{ELSEWHERE}/partner") + '<img src="/logo.png">'
    ferry = links_to("/", "/missing") + f'<script src="{ELSEWHERE}/counter.js"></script>'
    return {
        "/": titled("Harbour", f"<p>Welcome to the harbour.</p>{front}"),
        "/boats/": titled(
            "Boats", links_to("/boats/ferry", "/tides") + '<script>x = "/guessed.png"</script>'
        ),
        "/boats/ferry": titled(HOSTILE, f"<p>The ferry sails at noon.</p>{ferry}"),
        "/tides": titled(
            "Tides",
            f"<p>High water at the café.</p>{links_to('/dangling')}",
            '<meta name="description" content="When to sail">'
            '<meta name="a.b" content="1"><meta name="a" content="2">',
        ),
        "/lonely": titled("Lonely", links_to("/lonely")),
        "/old": moved("/older"),
        "/older": moved("/tides", 302),
        "/dangling": moved("/missing"),
        "/loop": moved("/loop"),
        "/logo.png": png(),
        "/sitemap.xml": sitemap("/boats/ferry", "/lonely"),
    }


# Between the saved pages, after the redirects.
PAGE_LINKS = {
    ("/", "/boats/"),
    ("/", "/tides"),
    ("/boats/", "/boats/ferry"),
    ("/boats/", "/tides"),
    ("/boats/ferry", "/"),
    ("/lonely", "/lonely"),
}
PAGES = {"/", "/boats/", "/boats/ferry", "/tides", "/lonely"}


class Asker:
    """Runs commands on one archive, in this process."""

    def __init__(self, folder: Path, origin: str, capsys: pytest.CaptureFixture[str]) -> None:
        self.folder, self.origin, self._capsys = folder, origin, capsys

    def __call__(self, *words: object, code: int = 0) -> Any:
        """What the command printed, with the site's own name left off its URLs."""
        self._capsys.readouterr()
        exit_code = run([*map(str, words), "--target-folder", str(self.folder)])
        printed = self._capsys.readouterr()
        assert exit_code == code, printed.err
        return printed._replace(out=printed.out.replace(self.origin, ""))

    def json(self, *words: object) -> Any:
        return json.loads(self(*words, "--json").out)


@pytest.fixture(scope="module")
def harbour_archive(tmp_path_factory: pytest.TempPathFactory) -> tuple[Path, str]:
    folder = tmp_path_factory.mktemp("harbour") / "the copy"
    with serving(harbour()) as site:
        crawl(site, folder)
    return folder, f"http://{site.host}"


@pytest.fixture
def ask(harbour_archive: tuple[Path, str], capsys: pytest.CaptureFixture[str]) -> Asker:
    return Asker(*harbour_archive, capsys)
