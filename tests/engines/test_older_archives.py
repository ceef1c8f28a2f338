"""An archive from before an engine keeps every file, and its site's machinery is not asked again."""

import re

import pytest

from tests.lab import old_wiki
from tests.lab.copies import clicked, mirror, resume, update
from tests.lab.fixture_site import unpack

MACHINERY = re.compile("taskrunner|do=edit|do=revisions|rev=")


@pytest.fixture
def folder(tmp_path):
    return unpack(old_wiki.ARCHIVE, tmp_path / "archive")


def test_a_resumed_crawl_drops_the_job_runners_in_its_queue(folder, serve):
    names, proxy = mirror(folder).keys(), serve(old_wiki.through_proxy(1))
    summary = resume(folder, proxy=proxy.url)
    assert (summary.exit_code, summary.engines) == (0, ("DokuWiki", "phpBB"))
    assert not list(filter(MACHINERY.search, proxy.asked))
    assert mirror(folder).keys() >= names


def test_an_update_that_prunes_loses_no_file_and_no_link(folder, serve):
    names, proxy = mirror(folder).keys(), serve(old_wiki.through_proxy(2))
    assert all(any(word in name for name in names) for word in ("taskrunner", "rev=1", "viewtopic_php/p/7"))
    for _ in range(2):
        summary = update(folder, proxy=proxy.url, prune=True)
        assert (summary.exit_code, summary.pruned) == (0, 0)
    assert mirror(folder).keys() >= names
    assert not list(filter(MACHINERY.search, proxy.asked))
    assert "ok-pears-2" in clicked(folder, "index.html", "pears")
    assert "to-old" in clicked(folder, "index.html", "revisions")
