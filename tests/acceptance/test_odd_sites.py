"""Each odd site is copied by the command, and the copy is read in Chromium."""

import pytest

from tests.lab.browser import chromium
from tests.lab.command import COMMAND
from tests.lab.odd_sites import CASES

pytestmark = pytest.mark.outside
ARGUMENTS = ["--hostnames", "{host},{alias}", "--request-protocol", "http", "--target-folder", "{folder}"]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.mark.parametrize("name", CASES)
def test_a_reader_cannot_tell_the_copy_from_the_site(name, browser, tmp_path):
    from tests.lab.odd_sites.reader import try_copy  # it needs playwright, which the fixture has found

    assert try_copy(browser, CASES[name], [*COMMAND, *ARGUMENTS], tmp_path) == []
