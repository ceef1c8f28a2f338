"""What the engines for WordPress's plugins share."""

import re
from collections.abc import Iterator
from typing import ClassVar

from archiver.documents.adapting import ScannedPage
from archiver.documents.html_scanner import Splice, script_removal
from archiver.engines import edits
from archiver.engines.engine import Engine, head_of
from archiver.model.records import Installation
from archiver.settings import Settings


class Plugin(Engine):
    """An engine for one WordPress plugin. It works beside the engine for WordPress itself."""

    server_scripts: ClassVar[re.Pattern[str]]  # found in the URLs of its scripts that only talk to the server

    def is_enabled(self, settings: Settings) -> bool:
        return super().is_enabled(settings) and settings.site.wordpress

    def recognises(self, markup: str) -> bool:
        """A plugin may sign a page anywhere, so all of it is searched if its head looks like WordPress's."""
        if "wp-" not in head_of(markup):
            return False
        return any(map(markup.__contains__, self.hints)) and bool(self.evidence.search(markup))

    def page_edits(self, page: ScannedPage, installation: Installation) -> Iterator[Splice]:
        yield from without_scripts(page, self.server_scripts)
        if self.endpoints:
            yield from super().page_edits(page, installation)


def without_scripts(page: ScannedPage, unwanted: re.Pattern[str]) -> Iterator[Splice]:
    """Remove the scripts whose URL has the pattern, and the code that WordPress prints to run after each.

    The settings that it prints before a script stay, because themes read them too.
    """
    scripts = [tag for tag in page.tags if tag.name == "script"]
    # Caching plugins delay a script by moving its URL to another attribute, so the whole tag is searched.
    files = [tag for tag in scripts if unwanted.search(tag.source)]
    following = {f"{tag.get('id')}-after" for tag in files}
    for tag in scripts:
        if tag in files or tag.get("id") in following:
            yield edits.reported(page, script_removal(page.text, tag))
