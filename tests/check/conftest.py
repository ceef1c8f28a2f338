import pytest

from tests.lab.needs import need_module, need_program


@pytest.fixture(autouse=True)
def _browser(request):
    if request.node.get_closest_marker("outside"):
        need_program("chromium")
        need_module("playwright")
