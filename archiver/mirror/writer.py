"""Writing the files that are due. Each is staged, recorded, and then renamed into place."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from archiver import documents
from archiver.documents import Edits
from archiver.mirror.disk import Disk
from archiver.model.compression import unpack
from archiver.model.outcome import Content, SpeculativeFile, Staged
from archiver.model.site import Site
from archiver.plugins.hooks import HookFailed, Hooks
from archiver.processing.pool import ProcessDied, ProcessPool
from archiver.processing.relink import stage
from archiver.processing.rewrite import Job, stage_documents
from archiver.processing.speculative_write import SpeculativeWriter
from archiver.store.files import Due, Kind, Written
from archiver.store.store import Store

SPECULATIVE_FILES_KEPT = 1000


class _Replacement(NamedTuple):
    due: Due
    source: str | None  # the staged file; None to remove the file
    staged: Staged | None = None
    is_original: bool = False


class Writer:
    def __init__(
        self,
        store: Store,
        disk: Disk,
        site: Site,
        edits: Edits,
        pool: ProcessPool,
        hooks: Hooks,
        speculative_writer: SpeculativeWriter,
    ) -> None:
        self._store, self._disk, self._site, self._edits = store, disk, site, edits
        self._pool, self._hooks = pool, hooks
        self._speculative_writer = speculative_writer
        self._speculative: dict[
            tuple[int, str], SpeculativeFile
        ] = {}  # by the URL's id and the original's digest
        self.written = 0
        self.unwritable: dict[int, Due] = {}  # by file id: its body is missing, or a hook failed

    def keep_speculative(self, url_id: int, digest: str, speculative: SpeculativeFile) -> None:
        self._speculative[url_id, digest] = speculative
        if len(self._speculative) > SPECULATIVE_FILES_KEPT:
            Path(self._speculative.pop(next(iter(self._speculative))).temporary).unlink()

    async def write(self, batch: Sequence[Due]) -> None:
        tick = self._store.facts.tick()
        rewritten = [(due, due.content) for due in batch if due.content and due.content.packed]
        endings = self._store.files.endings([content.url_id for _, content in rewritten]) if rewritten else {}
        replacements: list[_Replacement] = []
        jobs: list[tuple[Due, Job]] = []
        for due, content in rewritten:
            if speculative := self._usable_speculative(due, content, endings):
                replacements.append(_Replacement(due, speculative.temporary, speculative.staged))
            else:
                jobs.append((due, Job(content, due.written.path, self._disk.temporary(), _intact(due))))
        results = await self._stage([job for _, job in jobs], endings) if jobs else []
        # Nothing is awaited from here on, so no other batch sees a file between its record and its place.
        for (due, job), result in zip(jobs, results, strict=True):
            if isinstance(result, HookFailed):
                self._fail(due, job.content, result)
            elif result:
                replacements.append(_Replacement(due, job.temporary, result))
        leaving_shelf: set[str] = set()
        for due in batch:
            if not (due.content and due.content.packed):
                replacements += filter(None, [self._stage_other(due, leaving_shelf)])
        self._replace(replacements, batch, tick)

    def _usable_speculative(
        self, due: Due, content: Content, endings: dict[str, str]
    ) -> SpeculativeFile | None:
        speculative = self._speculative.pop((content.url_id, content.digest), None)
        if speculative is None:
            return None
        if self._speculative_writer.holds(speculative, endings) and speculative.path == due.written.path:
            return speculative
        Path(speculative.temporary).unlink()
        return None

    async def _stage(self, jobs: list[Job], endings: dict[str, str]) -> Sequence[Staged | HookFailed | None]:
        if self._hooks.touch_documents:
            return [self._stage_with_hooks(job, endings) for job in jobs]
        try:
            size = sum(job.content.size for job in jobs)
            return await self._pool.run(size, stage_documents, jobs, endings, self._site, self._edits)
        except (ProcessDied, MemoryError):
            if len(jobs) > 1:
                return [result for job in jobs for result in await self._stage([job], endings)]
            # Better the page as it came than no page.
            return [
                stage(unpack(job.content.packed or b""), job.temporary, job.digest_on_disk) for job in jobs
            ]

    def _stage_with_hooks(self, job: Job, endings: dict[str, str]) -> Staged | HookFailed | None:
        try:
            return stage_documents([job], endings, self._site, self._edits, self._hooks)[0]
        except HookFailed as failure:
            return failure

    def _stage_other(self, due: Due, leaving_shelf: set[str]) -> _Replacement | None:
        if due.kind == Kind.FORWARD and due.forward_to:
            temporary = self._disk.temporary()
            staged = stage(documents.forwarding_page(due.forward_to), temporary, _intact(due))
            return _Replacement(due, temporary, staged) if staged else None
        if due.content is None:
            return _Replacement(due, None) if due.written.digest else None
        digest, size = due.content.digest, due.content.size
        if digest == _intact(due):
            return None
        originals = self._store.originals
        source = None if digest in leaving_shelf else originals.shelved(digest, size)
        if source is None:
            if (original := originals.file(digest, size)) is None:
                self.unwritable[due.written.id] = due
                return None
            source = Path(shutil.copyfile(original, self._disk.temporary()))
        leaving_shelf.add(digest)
        return _Replacement(
            due, str(source), Staged(digest, size, source.stat().st_mtime_ns), is_original=True
        )

    def _replace(self, replacements: list[_Replacement], batch: Sequence[Due], tick: int) -> None:
        records = []
        for due, source, staged, is_original in replacements:
            replaced = self._disk.make_way(due.written)
            digest, size, mtime = staged or (None, None, None)
            records.append(
                Written(due.written.id, due.written.path, digest, replaced, size, mtime, is_original)
            )
            if source is None:
                self._disk.remove(due.written.path)
        done = {due.written.id for due in batch} - self.unwritable.keys()
        self._store.files.record(records, done, tick)
        for replacement in replacements:
            if replacement.source is not None:
                self._disk.put(replacement.source, replacement.due.written.path)
                self.written += 1
        if "save_file" in self._hooks:
            for due in (replacement.due for replacement in replacements if replacement.source):
                self._announce(due)

    def _announce(self, due: Due) -> None:
        if due.content:
            path = due.written.path
            try:
                self._hooks.tell("save_file", url=due.content.url, path=path, file=self._disk.folder / path)
            except HookFailed as failure:
                self._store.files.mark_damaged([due.written.id])
                self._fail(due, due.content, failure)

    def _fail(self, due: Due, content: Content, failure: HookFailed) -> None:
        self.unwritable[due.written.id] = due._replace(content=None)
        self._store.files.fail(content.url_id, str(failure))


def _intact(due: Due) -> str | None:
    """The digest of the file that is on disk, if it is as we wrote it."""
    return due.written.digest if due.written.mtime is not None else None
