"""Real wikis are archived with no flags, switched off, and their copies read in Chromium."""

import json
import re

import pytest

from tests.lab.browser import chromium
from tests.lab.command import archiver
from tests.lab.copies import mirror, rebuilt
from tests.lab.wikis import wiki

pytestmark = pytest.mark.outside
MACHINERY = re.compile(
    r"taskrunner|action=|oldid=|returnto=|do=(?!index)|rev=|(?i:unwritten)"
    r"|Spe[cz]ial:(?!AllPages|Alle_Seiten|[CK]ategorien?)"
)
BROKEN_IMAGES = "[...document.images].filter(image => image.complete && !image.naturalWidth).length"


@pytest.mark.parametrize(
    ("name", "language", "title", "picture"),
    [
        ("mediawiki", "en", "MediaWiki", ".fullImageLink img"),
        ("mediawiki", "de", "MediaWiki", ".fullImageLink img"),
        ("dokuwiki", "en", "DokuWiki", "img.img_detail"),
    ],
)
def test_a_reader_gets_every_page_and_the_machinery_is_left_alone(name, language, title, picture, tmp_path):
    with wiki(name, language) as live:
        done = archiver(live.url, "--target-folder", tmp_path, "--json")
        requests = live.access_log.read_text().splitlines()
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["engines"] == [title]
    assert list(filter(MACHINERY.search, requests)) == []
    assert len(requests) < 200
    assert any(b"Nothing links to the medlar" in body for body in mirror(tmp_path).values())
    assert mirror(tmp_path) == rebuilt(tmp_path)

    with chromium() as browser:
        tab, failed = browser.new_page(), []
        tab.on("requestfailed", lambda request: failed.append(request.url))
        tab.goto((tmp_path / "index.html").as_uri())
        tab.click('a:text-is("Pears")')
        tab.wait_for_selector("text=Zymurgy uses the windfalls")
        own_links = tab.evaluate("[...document.links].filter(a => a.protocol != 'https:').map(a => a.href)")
        assert list(filter(MACHINERY.search, own_links)) == []
        if name == "mediawiki":
            tab.click("th.headerSort:has-text('Kilos')")
            assert tab.inner_text("table.sortable tbody td") == "2023"
        tab.click("a.image, a.media, a.mw-file-description")
        tab.wait_for_selector(picture)
        tab.wait_for_load_state()
        assert tab.evaluate(BROKEN_IMAGES) == 0
    assert [url for url in failed if "load.php" in url or "taskrunner" in url] == []


def test_an_include_brings_the_history_and_its_links_work(tmp_path):
    with wiki("dokuwiki") as live:
        done = archiver(live.url, "--target-folder", tmp_path, "--include", "re:[?&](do=revisions|rev=)")
        assert "taskrunner" not in live.access_log.read_text()
    assert done.returncode == 0, done.stdout + done.stderr
    assert any(b"A first draft" in body for body in mirror(tmp_path).values())
    assert mirror(tmp_path) == rebuilt(tmp_path)
    pears = (tmp_path / "doku_php@id=fruit_pears.html").read_text()
    assert 'href="doku_php@id=fruit_pears%26do=revisions.html"' in pears
