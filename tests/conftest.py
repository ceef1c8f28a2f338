import os
from contextlib import ExitStack

import pytest
from hypothesis import settings

from tests.lab.site import serving

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A developer's proxy, password or colour settings must not steer the tests.
for name in ("http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "archiver_auth", "force_color"):
    os.environ.pop(name, None)
    os.environ.pop(name.upper(), None)


@pytest.fixture
def serve():
    """`site = serve(routes)` serves a site until the test ends."""
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(serving(*args, **options))
