"""A real WordPress is archived with no tuning, switched off, and its copy browsed in Chromium."""

import shutil

import pytest

from tests.lab.browser import check_mirror
from tests.lab.command import archiver
from tests.lab.copies import mirror, rebuilt
from tests.lab.servers import wordpress

pytestmark = pytest.mark.outside
MOST_REQUESTS = 280
FAULTS = (
    *(
        "pages_failed",
        "failed_resources",
        "origin_requests",
        "foreign_requests",
        "broken_images",
        "dead_media",
    ),
    *("dead_anchors", "origin_forms", "origin_options", "junk_pages", "api_files"),
    *("windows_illegal_names", "case_collisions"),
)
EXPECTED = {
    "markers_in_html": 47,
    "markers_by_clicking": 46,  # one page is an orphan that only the sitemap names
    "origin_anchors": 1,  # the blog's one dead link
    **dict.fromkeys(FAULTS, 0),
}


@pytest.mark.parametrize("theme", ["twentytwentyone", "twentytwentythree"])
@pytest.mark.parametrize("permalinks", ["pretty", "plain"])
def test_the_copy_is_whole_and_needs_nothing_from_the_blog(permalinks, theme, tmp_path):
    folder, manifest = tmp_path / "copy", tmp_path / "manifest.json"
    with wordpress(permalinks, theme) as blog:
        before = len(blog.access_log.read_bytes().splitlines())
        done = archiver("--hostnames", blog.host, "--request-protocol", "http", "--target-folder", folder)
        requests = len(blog.access_log.read_bytes().splitlines()) - before
        shutil.copy(blog.manifest, manifest)
    assert done.returncode == 0, done.stdout + done.stderr
    unlinked = sorted(file.name for file in folder.glob("wp-content/uploads/2020/10/unlinked*"))
    assert unlinked == ["unlinked-scaled.jpg", "unlinked.jpg", "unlinked.pdf"]
    assert mirror(folder) == rebuilt(folder)

    for mode in ("file", "http"):
        verdict = check_mirror(folder, manifest, mode)
        assert {name: verdict[name] for name in EXPECTED} == EXPECTED, (mode, verdict["examples"])
    assert requests <= MOST_REQUESTS
