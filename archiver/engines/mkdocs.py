"""MkDocs."""

from collections.abc import Iterator

from archiver.documents.adapting import ScannedPage
from archiver.engines.engine import Engine, generator
from archiver.model.records import Reference, Role
from archiver.regexes import regex

SIGNATURE = "<!--\nMkDocs version : "
TAIL_LENGTH = 200
MATERIAL_BASE = regex(r'<script id="?__config\b[^<>]*>[^<]*?"base": ?"([^"]*)"')
# Material reads the sitemap to learn which links it may follow without loading a whole page.
MATERIAL_FILES = ("search/search_index.json", "sitemap.xml")
PLUGIN_FILES = ("search_index.json", "worker.js", "lunr.js")


class MkDocs(Engine):
    """The engine for MkDocs, with its own themes or Material."""

    name = "mkdocs"
    title = "MkDocs"
    hints = ("mkdocs",)
    evidence = regex(generator(r"mkdocs-\d"))
    has_server = False

    def recognises(self, markup: str) -> bool:
        """Its own themes sign only the front page, at the end."""
        return SIGNATURE in markup[-TAIL_LENGTH:] or super().recognises(markup)

    def unlinked_files(self, page: ScannedPage) -> Iterator[Reference]:
        """The files of its search."""
        base = MATERIAL_BASE.search(page.text)
        addresses = [f"{base[1].rstrip('/')}/{name}" for name in MATERIAL_FILES] if base else []
        for tag in page.tags:
            if tag.name == "script" and tag.get("src").endswith("search/main.js"):
                addresses += [tag.get("src").removesuffix("main.js") + name for name in PLUGIN_FILES]
        for url in filter(None, map(page.linker.resolve, addresses)):
            yield Reference(url, Role.GUESS | Role.BESIDE)
