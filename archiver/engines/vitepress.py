"""VitePress."""

from collections.abc import Iterator

from archiver.documents.adapting import ScannedPage
from archiver.engines.engine import Engine, generator
from archiver.model.records import Reference, Role
from archiver.regexes import regex


class VitePress(Engine):
    """The engine for VitePress."""

    name = "vitepress"
    title = "VitePress"
    hints = ("VitePress",)
    evidence = regex(generator("VitePress"))
    has_server = False
    has_router = True

    def unlinked_files(self, page: ScannedPage) -> Iterator[Reference]:
        """A page loads a lean script. A reader who comes from another page gets the full one beside it."""
        for _, url in page.links():
            if url.endswith(".lean.js"):
                yield Reference(url.removesuffix(".lean.js") + ".js", Role.GUESS | Role.BESIDE)
