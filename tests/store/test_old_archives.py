"""Every released format opens, resumes and updates. Never change a fixture: add a migration."""

import tarfile
from pathlib import Path

import pytest

from archiver import Archive, cli, db
from tests.lab import fixture_site
from tests.lab.copies import clicked, mirror, resume, update

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*.tar.gz"))


def test_the_present_format_has_a_fixture():
    assert f"format-{db.REVISION}.tar.gz" in [path.name for path in FIXTURES], "run scripts/make_fixture.py"


@pytest.fixture(params=FIXTURES, ids=lambda path: path.name)
def folder(request, tmp_path):
    with tarfile.open(request.param) as bundle:
        bundle.extractall(tmp_path / "archive", filter="data")
    return tmp_path / "archive"


def test_it_opens_whole_with_its_history(folder, tmp_path):
    status = Archive(folder).status()
    assert (status.site, status.saved, status.gone, status.runs) == (fixture_site.ORIGIN, 9, 1, 2)
    assert status.pending
    assert (
        cli.run(
            ["rebuild", "--target-folder", str(folder), "--as-of", "1", "--output", str(tmp_path / "then")]
        )
        == 0
    )
    assert b"ok-picture-1" in mirror(tmp_path / "then")["p.png"]
    assert "ok-lower-1" in clicked(tmp_path / "then", "index.html", "page")


def test_it_resumes_and_updates(folder, serve):
    names = mirror(folder).keys()
    proxy = serve(fixture_site.through_proxy(2))
    assert resume(folder, proxy=proxy.url).exit_code == 0
    assert f"{fixture_site.ORIGIN}/Page" not in proxy.asked
    assert "ok-zebra-2" in clicked(folder, "index.html", "zebra")
    proxy.routes = fixture_site.through_proxy(3)
    summary = update(folder, proxy=proxy.url, verify_downloaded=True)
    assert (summary.exit_code, summary.added, summary.changed, summary.notices) == (0, 0, 3, ())
    assert mirror(folder).keys() == names
    shown = {
        "Page": "ok-upper",
        "old": "ok-lower-3",
        "gone": "ok-gone",
        "café": "ok-café",
        "cat=1": "ok-category",
    }
    assert all(text in clicked(folder, "index.html", name) for name, text in shown.items())
