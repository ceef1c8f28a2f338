"""Search for an exported site: a Pagefind index of each page's main text, and a page for the results."""

import hashlib
import logging
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from html import escape
from itertools import chain, count
from pathlib import Path

from archiver import documents, engines
from archiver.documents import Document
from archiver.documents.nesting import is_too_deep
from archiver.documents.removal import without
from archiver.errors import ExportError, MissingExtraError
from archiver.export.base import Base
from archiver.offline.atomic import new_file
from archiver.store.site_plan import SitePlan

logger = logging.getLogger(__name__)

SCRIPT = Path(__file__).with_name("search.js")
INDEXED = "indexed"  # the topic of the plan's notes on which texts are indexed, by digest
# Selectors for what is not indexed, each under a word that is quick to look for before parsing the page.
BOILERPLATE = {b"data-pagefind-ignore": "[data-pagefind-ignore]"} | {
    name.encode(): f".{name}" for engine in engines.known() for name in engine.boilerplate
}
LANGUAGE = re.compile(r"[a-z]{2,3}(?![a-z])")
UNUSED_PARTS = re.compile(r"pagefind-(.+-)?(ui|highlight)\.")  # Pagefind's own widgets
FORM = """
<form role="search" action="{address}" method="get" style="display:flex;gap:.5em;margin:1.5em 0">
<input id="archiver-words" type="search" name="s" aria-label="Search for"
 style="flex:1;min-width:0;margin:0;padding:.5em;font:inherit">
<button type="submit" style="margin:0;padding:.5em 1em;font:inherit">Search</button>
</form>
<p id="archiver-status" role="status"></p>
<noscript><p>Search needs JavaScript.</p></noscript>
<div id="archiver-results"></div>
<button id="archiver-more" type="button"
 style="display:none;padding:.5em 1em;font:inherit">More results</button>
<script type="module" src="{address}search.js"></script>
"""


def pagefind_program() -> Path:
    try:
        from pagefind.service import get_executable
    except ImportError:
        program = None
    else:
        program = get_executable()
    if program is None:
        raise MissingExtraError("--search", "pagefind[bin]>=1.6")
    return program


def free_search_folder(plan: SitePlan) -> str:
    """`search`, unless the site has something of that name."""
    names = chain(["search", "site-search"], (f"site-search-{number}" for number in count(2)))
    return next(name for name in names if not plan.holder(name) and not plan.holder(f"{name}.html"))


def search_form(base: Base, folder: str) -> str:
    return FORM.format(address=f"{base.path}{folder}/")


class PagefindIndex:
    """A Pagefind index that is being built.

    Pagefind reads a plain copy of each page's text, so the site's pages need no markup for it.
    """

    def __init__(self, program: Path, plan: SitePlan, scratch: Path) -> None:
        self._program, self._plan, self._scratch = program, plan, scratch
        self._languages: Counter[str] = Counter()
        self.pages = 0

    def add(self, path: str, address: str, page: Document) -> None:
        if any(engine.is_listing(page) for engine in engines.known()):
            return
        words = documents.page_text(_without_boilerplate(page))
        lines = words.main_text.splitlines()
        # Index each text once. The first page of a post's comments, for example, repeats the post.
        digest = hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()
        if not lines or not self._plan.note(INDEXED, digest):
            return
        if language := LANGUAGE.match(words.meta.get("lang", "").lower()):
            self._languages[language[0]] += 1
        paragraphs = "".join(f"<p>{escape(line)}</p>" for line in lines)
        title = escape(words.title or lines[0][:100])
        meta = f'<meta data-pagefind-meta="address[content]" content="{escape(address)}">'
        markup = f"<html><head><title>{title}</title>{meta}</head><body>{paragraphs}</body></html>"
        new_file(self._scratch, f"{path}.html").write_bytes(markup.encode(errors="replace"))
        self.pages += 1

    def write(self, folder: Path) -> None:
        """The index and the results page's script."""
        if not self.pages:
            raise ExportError("The archive has no page with text to search. Export it without --search.")
        bundle = folder.absolute() / "pagefind"
        # One index for all: otherwise a search finds only pages in the results page's language.
        language = self._languages.most_common(1)[0][0] if self._languages else "en"
        options = ["--site", ".", "--output-path", str(bundle), "--force-language", language]
        logger.info("Running Pagefind on %d pages, in language %s", self.pages, language)
        done = subprocess.run(
            [self._program.absolute(), *options, "--keep-index-url", "--silent"],
            cwd=self._scratch,  # it would read a pagefind.yml in the user's folder
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if done.returncode or not (bundle / "pagefind.js").exists():
            said = (done.stderr or done.stdout).strip()[-300:] or f"exit code {done.returncode}"
            raise ExportError(f"Pagefind failed ({said}). Reinstall it, or export without --search.")
        for part in bundle.iterdir():
            if UNUSED_PARTS.match(part.name):
                part.unlink()
        shutil.copyfile(SCRIPT, folder / SCRIPT.name)


def _without_boilerplate(page: Document) -> Document:
    selectors = tuple(selector for sign, selector in BOILERPLATE.items() if sign in page.body)
    if not selectors or is_too_deep(text := documents.decode(page)):
        return page
    return replace(page, body=without(text, selectors).encode(errors="replace"))
