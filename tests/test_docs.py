import re
from pathlib import Path

import pytest

from tests.lab.site import leaf, link, page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("name", ["api.md", "plugins.md"])
def test_the_python_examples_run(serve, tmp_path, monkeypatch, caplog, name):
    caplog.set_level("NOTSET", "archiver")  # restores the level that an example sets
    front = page(link("/about/", "about") + link("/draft/", "draft"), "<title>Home</title>")
    site = serve({"/": front, "/about/": page("The harbour in winter"), "/draft/": leaf("draft")})
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / name).read_text(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples:
        exec(example.replace("https://a.org/", site.url).replace('"a.org"', f'"{site.url}"'), names)
    assert len(examples) >= 2
    assert "/about/" in site.asked


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_between_pages_arrive(path):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", path.read_text())
    assert [target for target in targets if not (path.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in readme] == []
