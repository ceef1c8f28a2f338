from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.lab.copies import crawl, mirror, update
from tests.lab.site import Running


@dataclass
class Night:
    """A site that a test changes between runs. What it had is marked GOOD, and honest changes NEW."""

    site: Running
    folder: Path

    def marked(self, mark):
        return {name: body for name, body in mirror(self.folder).items() if mark.encode() in body}

    def archive(self, routes):
        self.site.routes |= routes
        assert crawl(self.site, self.folder).exit_code == 0
        assert len(self.marked("GOOD")) == sum(b"GOOD" in reply.body for reply in routes.values())

    def takes(self, changes):
        self.site.routes |= changes
        summary = update(self.folder)
        assert (summary.exit_code, summary.doubtful) == (0, ())
        assert len(self.marked("NEW")) == sum(b"NEW" in reply.body for reply in changes.values())

    def keeps(self, changes):
        good = self.marked("GOOD")
        self.site.routes |= changes
        summary = update(self.folder, prune=True)
        assert self.marked("GOOD") == good
        assert summary.exit_code == 3
        return summary


@pytest.fixture
def night(serve, tmp_path):
    return Night(serve({}), tmp_path / "copy")
