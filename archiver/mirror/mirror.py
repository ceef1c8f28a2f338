"""Keeping the target folder in step with the store."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace

from archiver.documents import Edits
from archiver.mirror.disk import Disk
from archiver.mirror.forwarding import plan_forwarding_pages
from archiver.mirror.naming import Naming
from archiver.mirror.writer import Writer
from archiver.model.outcome import Outcome
from archiver.model.progress import Watcher
from archiver.model.site import Site
from archiver.plugins.hooks import Hooks
from archiver.processing.pool import ProcessPool
from archiver.processing.speculative_write import SpeculativeWriter
from archiver.settings import Settings
from archiver.store.endings import Endings
from archiver.store.facts import Fact
from archiver.store.files import Due
from archiver.store.names import LAST_POSITION, QueuePosition
from archiver.store.store import Store

BATCH_FILES = 32
BATCH_BYTES = 600_000  # of documents; a page that waits to be read is held up by one batch at most
# A blog's menus hold redirects, which would have each early page written twice.
WORDPRESS_WAIT_SECONDS = 10


def saved_edits(store: Store, settings: Settings) -> Edits:
    """The changes that this archive makes to its pages besides relinking them."""
    saved = store.facts.get(Fact.EDITS, {})
    edits = Edits(wordpress=settings.site.wordpress)
    return replace(edits, remove=tuple(saved.get("remove", ())), banner=saved.get("banner"))


class Mirror:
    def __init__(
        self, store: Store, site: Site, settings: Settings, pool: ProcessPool, hooks: Hooks, watcher: Watcher
    ) -> None:
        self._store, self._site, self._watcher = store, site, watcher
        self._disk = Disk(store.folder, store.originals, watcher.notice)
        self._naming = Naming(store, self._disk, site, settings.filters.query_mapped_keys, hooks)
        edits = saved_edits(store, settings)
        speculative_writer = SpeculativeWriter(str(self._disk.scratch), settings.filters.query_mapped_keys)
        self._writer = Writer(store, self._disk, site, edits, pool, hooks, speculative_writer)
        self.speculative_writer = None if edits.remove or edits.banner else speculative_writer
        self._lane_count = 2 * pool.count + 1
        self._pool, self._opened_at = pool, time.monotonic()
        self._lanes: set[asyncio.Task[None]] = set()
        self._busy: set[int] = set()
        self._on_progress: Callable[[int], None] | None = None

    @property
    def files_written(self) -> int:
        return self._writer.written

    @property
    def missing(self) -> list[Due]:
        """Files that could not be written because their only copy is no longer on disk."""
        return [due for due in self._writer.unwritable.values() if due.content]

    def audit(self) -> None:
        """Mark the files that were deleted, edited or cut short as due."""
        files = self._store.files
        for batch in files.on_disk():
            damaged, touched = [], {}
            for file in batch:
                found = self._disk.status(file.path)
                if found and (found.st_size, found.st_mtime_ns) == (file.size, file.mtime):
                    continue
                if found and found.st_size == file.size and self._disk.digest(file, found) == file.digest:
                    if file.mtime is not None:
                        touched[file.id] = found.st_mtime_ns
                else:
                    damaged.append(file.id)
            if damaged or touched:
                with self._store.db.transaction():
                    files.mark_damaged(damaged)
                    files.note_times(touched)

    def lacking_bodies(self) -> list[int]:
        """The URLs whose files are due and cannot be written from what is on disk."""
        originals = self._store.originals
        due = self._store.files.due_originals()
        return [url_id for url_id, digest, size in due if originals.file(digest, size) is None]

    def give_up_lost_files(self) -> None:
        """Stop waiting for files whose only copy is lost, once the site has lost them too."""
        files = self._store.files
        for url_id in self.lacking_bodies():
            if (lost := files.lost_by_the_site(url_id)) is None:
                continue
            url, file_id, path = lost
            if self._disk.status(path):
                files.record((), [file_id], self._store.facts.tick())
                self._watcher.notice(
                    f"{path} was edited or damaged, and the site no longer has the original."
                )
            else:
                files.forget_copy(url_id)
                self._watcher.notice(
                    f"The file of {url} is missing from the disk, and the site no longer has it."
                )

    def note_foreign_files(self, ours_between: tuple[float, float] | None) -> None:
        self._naming.note_foreign_files(ours_between)

    def offer(self, outcome: Outcome) -> None:
        """Take the draft of a page that is being committed."""
        if (
            outcome.extracted.speculative
            and outcome.is_new_version
            and outcome.response
            and outcome.response.body
        ):
            self._writer.keep_speculative(
                outcome.ticket.id, outcome.response.body.digest, outcome.extracted.speculative
            )

    def name(self, watermark: QueuePosition) -> None:
        self._naming.name_until(watermark)

    def name_the_rest(self) -> None:
        with self._store.db.transaction():
            self._naming.name_out_of_turn()
            if self._store.frontier.next_pass() is None:  # until then, a sharer may yet change too
                Endings(self._store).part_shared_files()
                self.name(LAST_POSITION)

    def settle(self, *, thoroughly: bool = True) -> None:
        """Work out where every link ends, now that nothing more is fetched, and mark what that outdates."""
        store, endings = self._store, Endings(self._store)
        with store.db.transaction():
            if thoroughly:
                endings.match_files_to_urls()
                endings.give_up_expectations()
            endings.resolve_redirects()
            plan_forwarding_pages(store, self._naming, self._site)
            if thoroughly:
                store.files.mark_outdated_links_due()

    def write_in_background(self) -> None:
        """Start on the due files. An error from earlier writing is raised here."""
        for lane in [lane for lane in self._lanes if lane.done()]:
            self._lanes.remove(lane)
            lane.result()
        is_early = self._on_progress is None and time.monotonic() - self._opened_at < WORDPRESS_WAIT_SECONDS
        if is_early and self._store.facts.get(Fact.IS_WORDPRESS):
            return
        while len(self._lanes) < self._lane_count and (batch := self._next_batch()):
            self._lanes.add(asyncio.create_task(self._lane(batch)))
            if len(batch) < BATCH_FILES // 4:
                break

    async def write_all(self) -> None:
        total, done = self._store.files.count_due(), 0

        def report(files: int) -> None:
            nonlocal done
            done = min(total, done + files)
            self._watcher.writing(done, total)

        self._on_progress = report
        self._pool.enough_to_do = BATCH_BYTES * 3 // 2  # no connection waits for this process any more
        try:
            self.write_in_background()
            while self._lanes:
                await asyncio.wait(self._lanes, return_when=asyncio.FIRST_COMPLETED)
                self.write_in_background()
        finally:
            self._on_progress = None
        self._store.files.forget_removed()

    async def halt(self) -> None:
        """Stop writing. What was not written stays due."""
        lanes, self._lanes = self._lanes, set()
        for lane in lanes:
            lane.cancel()
        results = await asyncio.gather(*lanes, return_exceptions=True)
        self._busy.clear()
        for result in results:
            if isinstance(result, Exception):
                raise result

    def _next_batch(self) -> list[Due]:
        batch = self._store.files.due(self._busy | self._writer.unwritable.keys(), BATCH_FILES, BATCH_BYTES)
        self._busy.update(due.written.id for due in batch)
        return batch

    async def _lane(self, batch: list[Due]) -> None:
        while batch:
            await self._writer.write(batch)
            self._busy.difference_update(due.written.id for due in batch)
            if self._on_progress:
                self._on_progress(len(batch))
            await asyncio.sleep(0)
            batch = self._next_batch()
