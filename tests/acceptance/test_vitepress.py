"""A real VitePress site is archived with no flags and no browser, switched off, and used in Chromium."""

import pytest

from archiver import Archive
from tests.lab.browser import chromium
from tests.lab.node_tools import built_with_vitepress
from tests.lab.servers import nginx, static_server

pytestmark = pytest.mark.outside
SOURCE = {
    ".vitepress/config.mjs": """export default {cleanUrls: true, themeConfig: {
        search: {provider: "local"}, sidebar: [{text: "Pears", link: "/fruit/pears"}]}}""",
    "index.md": "# Orchard\n\nTrees grow on the south wall.",
    "fruit/pears.md": "# Pears\n\nZymurgy uses the windfalls.",
}


def test_the_mirror_reads_anywhere_and_is_an_application_at_the_top_of_a_host(tmp_path):
    folder = tmp_path / "copy"
    with nginx(
        built_with_vitepress(tmp_path / "source", SOURCE), "try_files $uri $uri.html $uri/ =404;"
    ) as live:
        assert Archive(folder).crawl(start_urls=[live.url]).exit_code == 0
    with static_server(folder, "/a") as below, static_server(folder) as top, chromium() as browser:
        tab = browser.new_page()
        for place in (folder.as_uri(), f"{below}/a", top):
            tab.goto(f"{place}/index.html")
            tab.click(".VPSidebar a")
            tab.wait_for_selector("text=Zymurgy uses the windfalls")
            assert tab.url == (f"{top}/fruit/pears" if place == top else f"{place}/fruit/pears/index.html")
        tab.reload()
        tab.wait_for_function("document.querySelector('#app').__vue_app__")
        tab.click(".DocSearch-Button")
        tab.fill("#localsearch-input", "south")
        tab.click(".results .result")
        tab.wait_for_selector("text=Trees grow on the south wall")
