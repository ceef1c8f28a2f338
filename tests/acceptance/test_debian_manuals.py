"""Three real manuals on nginx, with wget as the judge of what there is to find."""

import subprocess

import pytest

from tests.lab.command import archiver
from tests.lab.needs import need_program
from tests.lab.servers import DEBIAN_DOCS, nginx

pytestmark = pytest.mark.outside


def pages_in(folder):
    # wget saves a page once more for each query that it is linked with.
    return {str(path.relative_to(folder)) for path in folder.rglob("*.html") if "?" not in path.name}


@pytest.mark.parametrize("package", DEBIAN_DOCS)
def test_every_page_that_wget_finds_is_archived(package, tmp_path):
    ours, theirs = tmp_path / "archiver", tmp_path / "wget"
    with nginx(DEBIAN_DOCS[package]) as site:
        # It exits 8 for the manuals' own dead links.
        subprocess.run([need_program("wget"), "-q", "-m", "-p", "-nH", "-P", theirs, site.url], check=False)
        done = archiver(site.url, "--target-folder", ours, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(pages_in(theirs)) > 400
    assert pages_in(theirs) - pages_in(ours) == set()
