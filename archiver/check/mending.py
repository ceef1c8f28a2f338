"""Changing the archive for a check: fetching what the copy lacks, and taking scripts out of the mirror."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from archiver.check.model import Miss
from archiver.crawl import runner
from archiver.documents.scriptless import Scriptless
from archiver.model.progress import Ending, Watcher
from archiver.scope.policy import UrlPolicy
from archiver.store import observed
from archiver.store.folder import open_for_writing
from archiver.store.metadata import Key

logger = logging.getLogger(__name__)


class Mender:
    """The writer of a check's changes. All that it fetches is one run, made by the ordinary crawler."""

    def __init__(
        self, folder: Path, policy: UrlPolicy, options: Mapping[str, object], plugins: Sequence[object]
    ) -> None:
        self._folder, self._policy, self._plugins = folder, policy, plugins
        self._options = {**options, "target_folder": folder, "reuse_target_folder": True}
        self._run: int | None = None
        self.notices: list[str] = []

    async def fetch(self, misses: Iterable[Miss]) -> bool:
        """False if the run stopped early. It also puts back the files that are missing from the disk."""
        found = list(dict.fromkeys((miss.request.page, miss.link) for miss in misses if miss.link))
        logger.info("Fetching %d files that a browser asked for", len({link.url for _, link in found}))
        with open_for_writing(self._folder) as store, store.db.transaction():
            observed.add_links(store, self._policy, found)
            last = store.runs.last()
            if last and store.frontier.next_pass():
                if last.id == self._run:
                    store.runs.reopen(last)
                else:
                    self._run = last.id + 1
        return await self._resume()

    async def set_scriptless(self, key: Key, pages: Scriptless) -> None:
        with open_for_writing(self._folder) as store, store.db.transaction():
            store.metadata.set(key, pages.to_save() if pages else None)
            store.files.mark_documents_dirty()
        await self._resume()

    async def _resume(self) -> bool:
        summary = await runner.run(
            self._folder, self._options, self._plugins, Watcher(), handle_signals=False
        )
        self.notices += summary.notices
        if summary.ending is not Ending.FINISHED:
            self.notices.append(f"Mending stopped early: {summary.reason}")
        return summary.ending is Ending.FINISHED
