"""Keeping the target folder in step with the store."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path

from archiver import engines, limits
from archiver.documents import Edits
from archiver.documents.scriptless import Scriptless
from archiver.mediatypes import HTML, TYPE_BY_EXTENSION
from archiver.mirror import unrecorded
from archiver.mirror.disk import Disk
from archiver.mirror.forwarding import plan_forwarding_pages
from archiver.mirror.naming import Naming
from archiver.mirror.writer import Writer
from archiver.model.outcome import Outcome
from archiver.model.progress import Watcher
from archiver.model.records import Response
from archiver.model.site import Site
from archiver.pathmap import STATE_FOLDER
from archiver.plugins.hooks import Hooks
from archiver.processing.extract import document_of
from archiver.processing.pool import ProcessPool
from archiver.processing.speculative_write import SpeculativeWriter
from archiver.settings import Settings
from archiver.store import spare_facts
from archiver.store.files import DirtyFile
from archiver.store.link_targets import LinkTargets
from archiver.store.metadata import Key
from archiver.store.names import LAST_POSITION, QueuePosition
from archiver.store.store import Store

BATCH_FILES = 32
BATCH_BYTES = 600_000  # of documents; a page that waits for the pool is held up by one batch at most


def saved_edits(store: Store, settings: Settings) -> Edits:
    """The changes that this archive makes to its pages besides relinking them."""
    saved = store.metadata.get(Key.EDITS, {})
    return Edits(
        engines.enabled(settings),
        remove=tuple(saved.get("remove", ())),
        banner=saved.get("banner"),
        scriptless=saved_scriptless(store, Key.SCRIPTLESS_EVERYWHERE),
    )


def saved_scriptless(store: Store, *keys: Key) -> Scriptless:
    """The pages that a check has listed under these keys, to be written without their scripts."""
    return reduce(or_, (Scriptless.from_saved(store.metadata.get(key, {})) for key in keys))


class Mirror:
    """The target folder during a run: it names saved URLs, and writes their files in the background."""

    def __init__(
        self, store: Store, site: Site, settings: Settings, pool: ProcessPool, hooks: Hooks, watcher: Watcher
    ) -> None:
        self._store, self._site, self._watcher = store, site, watcher
        self._disk = Disk(store.top, store.blobs, watcher.notice)
        self._naming = Naming(store, self._disk, site, settings.filters.query_mapped_keys, hooks)
        scriptless = saved_scriptless(store, Key.SCRIPTLESS, Key.SCRIPTLESS_EVERYWHERE)
        edits = replace(saved_edits(store, settings), scriptless=scriptless)
        speculative_writer = SpeculativeWriter(
            str(self._disk.scratch), settings.filters.query_mapped_keys, settings.site.all_feeds
        )
        self._writer = Writer(
            store,
            self._disk,
            site,
            edits,
            pool,
            hooks,
            speculative_writer,
            site_is_gone=bool(settings.source.from_wayback),
        )
        self.speculative_writer = (
            None if edits.remove or edits.banner or edits.scriptless else speculative_writer
        )
        self._most_writer_tasks = 2 * pool.count + 1
        self._pool = pool
        self._writer_tasks: set[asyncio.Task[None]] = set()
        self._busy: set[int] = set()
        self._are_links_final = False
        self._on_progress: Callable[[int], None] | None = None

    @property
    def files_written(self) -> int:
        return len(self._writer.written)

    @property
    def missing(self) -> list[DirtyFile]:
        """Files that could not be written because their only copy is no longer on disk."""
        return [dirty for dirty in self._writer.unwritable.values() if dirty.capture]

    @property
    def in_use(self) -> tuple[str, ...]:
        """The paths of the files that could not be replaced or removed, as another program holds them."""
        return tuple(sorted(self._writer.in_use.values()))

    def audit(self, *, thoroughly: bool = False) -> None:
        """Mark the files that were deleted, edited or damaged as dirty.

        Unless it works `thoroughly`, it reads only those whose size or time has changed.
        """
        files = self._store.files
        for batch in files.on_disk():
            damaged, touched = [], {}
            for file in batch:
                found = self._disk.status(file.path)
                is_whole = (
                    found is not None
                    and found.st_size == file.size
                    and self._disk.is_intact(file, found, trusts_times=not thoroughly)
                )
                if not is_whole:
                    damaged.append(file)
                elif found and file.mtime not in (None, found.st_mtime_ns):
                    touched[file.id] = found.st_mtime_ns
            if damaged or touched:
                with self._store.db.transaction():
                    files.mark_damaged([file.id for file in damaged])
                    files.note_times(touched)
                    unrecorded.look_for_later_runs(self._store, damaged)

    def urls_without_blobs(self) -> list[int]:
        """The ids of the URLs whose files are dirty and whose saved bytes are not on disk."""
        blobs = self._store.blobs
        dirty = self._store.files.dirty_originals()
        return [url_id for url_id, digest, size in dirty if blobs.file(digest, size) is None]

    def give_up_lost_files(self) -> None:
        """Stop waiting for files whose only copy is lost, once the site has lost them too."""
        files = self._store.files
        for url_id in self.urls_without_blobs():
            if (lost := files.lost_by_the_site(url_id)) is None:
                continue
            url, file_id, path = lost
            if self._disk.status(path):
                files.record((), [file_id], self._store.metadata.next_sequence())
                self._watcher.notice(
                    f"{path} was edited or damaged, and the site no longer has the original."
                )
            else:
                files.forget_copy(url_id)
                self._watcher.notice(
                    f"The file of {url} is missing from the disk, and the site no longer has it."
                )

    def recognise_earlier_copy(self, front: Mapping[str, Response]) -> None:
        """Take a folder with the site's front page for a mirror without its record, such as a git clone.

        Otherwise each file that has changed would count as the user's, and be saved again beside itself.
        """
        if self._store.files.count():
            return
        for url, response in front.items():
            body, path = response.body, self._naming.usual_path(url, HTML)
            is_readable = response.status == 200 and body and body.size <= limits.PARSED_BYTES
            if not (body and is_readable and self._disk.status(path)):
                continue
            fetched = document_of(body.read(), url, HTML, response.headers, None)
            if unrecorded.is_earlier_version(self._store.top / path, fetched):
                spare_facts.expect_unrecorded_files(self._store)
                self._watcher.notice(
                    f"The folder holds an earlier copy of this site without its {STATE_FOLDER}, so that "
                    f"copy is brought up to date. What is replaced is kept in {STATE_FOLDER}/edited."
                )
                return
            self._watcher.notice(
                f"{path} does not look like a copy of {url}, so the folder's files count as yours. "
                "They stay, and a URL that wants one's name gets a suffix. If they are an earlier copy of "
                "the site, start again from them alone, with `archiver repair` first."
            )

    def note_foreign_files(self, ours_between: tuple[float, float] | None) -> None:
        unrecorded.note_unknown_files(self._store, ours_between)
        self._naming.look_for_unclaimed_files()

    def unclaimed_file(self, outcome: Outcome) -> tuple[Path, str] | None:
        """The file without a record that a URL probably had, and that file's media type."""
        url, roles = outcome.queued.url, outcome.queued.roles
        for media_type in (outcome.media_type, None):
            path = self._naming.unclaimed_path(url, roles, media_type)
            if path and (file := self._store.top / path).is_file():
                return file, media_type or TYPE_BY_EXTENSION.get(file.suffix[1:].lower(), "")
        return None

    def offer(self, outcome: Outcome) -> None:
        """Keep the speculative file of a page that is being committed."""
        if (
            outcome.extracted.speculative
            and outcome.is_new_version
            and outcome.response
            and outcome.response.body
        ):
            self._writer.keep_speculative(
                outcome.queued.id, outcome.response.body.digest, outcome.extracted.speculative
            )

    def name(self, watermark: QueuePosition) -> None:
        self._naming.name_until(watermark)

    def name_the_rest(self) -> None:
        with self._store.db.transaction():
            self._naming.name_out_of_turn()
            if self._store.frontier.next_pass() is None:  # a URL that shares a file may still change
                LinkTargets(self._store).part_shared_files()
                self.name(LAST_POSITION)

    def finalise_links(self, *, thoroughly: bool = True) -> None:
        """Work out every link's target now that fetching is over, and mark the files that this outdates."""
        store, link_targets = self._store, LinkTargets(self._store)
        with store.db.transaction():
            if thoroughly:
                link_targets.match_files_to_urls()
                link_targets.give_up_expectations()
                self._naming.link_to_unclaimed_files()
            link_targets.resolve_redirects()
            plan_forwarding_pages(store, self._naming, self._site)
            if thoroughly:
                store.files.mark_outdated_links_dirty()

    def write_in_background(self) -> None:
        """Start writing the dirty files. An error from earlier writing is raised here."""
        for task in [task for task in self._writer_tasks if task.done()]:
            self._writer_tasks.remove(task)
            task.result()
        while len(self._writer_tasks) < self._most_writer_tasks and (batch := self._next_batch()):
            self._writer_tasks.add(asyncio.create_task(self._write_batches(batch)))
            if len(batch) < BATCH_FILES // 4 and not self._are_links_final:  # more will gather meanwhile
                break

    async def write_all(self) -> None:
        total, done = self._store.files.count_dirty(), 0

        def report(files: int) -> None:
            nonlocal done
            done = min(total, done + files)
            self._watcher.writing(done, total)

        self._on_progress = report
        self._pool.enough_to_do = BATCH_BYTES * 3 // 2  # fetching is over, so this process shares the work
        self._are_links_final = True
        self._writer.retry_lost()
        try:
            self.write_in_background()
            while self._writer_tasks:
                await asyncio.wait(self._writer_tasks, return_when=asyncio.FIRST_COMPLETED)
                self.write_in_background()
        finally:
            self._on_progress = None
        self._store.files.forget_removed()

    async def halt(self) -> None:
        """Stop writing. Files that were not written stay dirty."""
        tasks, self._writer_tasks = self._writer_tasks, set()
        for task in tasks:
            task.cancel()
        results = await asyncio.gather(*tasks, return_exceptions=True)
        self._busy.clear()
        for result in results:
            if isinstance(result, Exception):
                raise result

    def _next_batch(self) -> list[DirtyFile]:
        # A file that was taken back is kept if it differs from its replacement, so its links must be final.
        if self._naming.has_taken_files_back and not self._are_links_final:
            return []
        batch = self._store.files.dirty(self._busy | self._writer.unwritable.keys(), BATCH_FILES, BATCH_BYTES)
        self._busy.update(dirty.written.id for dirty in batch)
        return batch

    async def _write_batches(self, batch: list[DirtyFile]) -> None:
        while batch:
            await self._writer.write(batch)
            self._busy.difference_update(dirty.written.id for dirty in batch)
            if self._on_progress:
                self._on_progress(len(batch))
            await asyncio.sleep(0)
            batch = self._next_batch()
