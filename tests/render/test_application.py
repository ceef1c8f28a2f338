"""A client-rendered site is archived, its server is stopped, and the copy is read in Chromium."""

import re
import subprocess
from contextlib import contextmanager

import pytest

from tests.lab.application import IMPORTED_TEXT, TEXTS, application, data
from tests.lab.browser import chromium
from tests.lab.command import COMMAND, archiver
from tests.lab.copies import asked, crawl, mirror, times, update
from tests.lab.servers import free_port
from tests.lab.site import serving

pytestmark = pytest.mark.outside
ROUTES = list(TEXTS)[1:]


@contextmanager
def served(folder):
    port = free_port()
    command = [*COMMAND, "serve", "--target-folder", folder, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            first_line = server.stdout.readline()
            assert str(port) in first_line
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


def read_every_route(front_page):
    with chromium() as browser:
        tab = browser.new_page()
        tab.set_default_timeout(15_000)
        tab.goto(front_page)
        tab.get_by_text(TEXTS["home"]).wait_for()
        for name in ROUTES:
            tab.get_by_text(f"to-{name}").click()
            tab.get_by_text(TEXTS[name]).wait_for()
            tab.reload()
            tab.get_by_text(TEXTS[name]).wait_for()
            if name == "chart":
                tab.get_by_text(IMPORTED_TEXT).wait_for()
        tab.locator("img").scroll_into_view_if_needed()
        tab.wait_for_function("document.querySelector('img').naturalWidth")
        colour = "element => getComputedStyle(element).color"
        return (
            tab.title(),
            tab.locator("h1").evaluate(colour),
            tab.get_by_text("in the shadows").evaluate(colour),
        )


@pytest.mark.parametrize("has_fallback", [True, False])
def test_every_route_works_through_serve(tmp_path, has_fallback):
    with serving(application(has_fallback=has_fallback)) as site:
        result = archiver(site.url, "--render", "--target-folder", tmp_path / "copy")
    assert result.returncode == 0, result.stderr
    assert not (tmp_path / "copy/nowhere").exists()
    with served(tmp_path / "copy") as front_page:
        assert read_every_route(front_page) == ("Gallery", "rgb(1, 2, 3)", "rgb(4, 5, 6)")


@pytest.mark.parametrize(("has_fallback", "options"), [(True, {}), (False, {"cluster": "local:2"})])
def test_every_route_can_be_read_as_a_snapshot_from_disk(tmp_path, has_fallback, options):
    with serving(application(has_fallback=has_fallback)) as site:
        summary = crawl(site, tmp_path, render_snapshot=True, **options)
    files = [target for target in asked(site) if re.match("/(app|data|pictures)/", target)]
    files.remove("/app/home-view.js")  # guessed from the script's default route
    assert len(files) == len(set(files)) == 8
    assert not summary.notices
    assert not any(b"<script" in body for name, body in mirror(tmp_path).items() if name.endswith(".html"))
    assert not (tmp_path / "nowhere").exists()
    front_page = (tmp_path / "index.html").as_uri()
    assert read_every_route(front_page) == ("Gallery", "rgb(1, 2, 3)", "rgb(4, 5, 6)")


def test_an_update_renders_saved_pages_and_rewrites_only_those_that_look_different(serve, tmp_path):
    site = serve(application())
    crawl(site, tmp_path)
    assert b"Welcome" not in mirror(tmp_path)["index.html"]

    update(tmp_path, render_snapshot=True)
    before = times(tmp_path)
    assert b"Welcome" in mirror(tmp_path)["index.html"]

    site.routes["/data/about"] = data({"title": "About", "text": "Moved inland"})
    update(tmp_path)
    assert {name for name, time in times(tmp_path).items() if time != before[name]} == {
        "about/index.html",
        "data/about",
    }
    assert b"Moved inland" in mirror(tmp_path)["about/index.html"]

    update(tmp_path, render_snapshot=False)
    assert b"Welcome" not in mirror(tmp_path)["index.html"]
