"""Writing the mirror again from the store, in place or as a copy of any run's. Nothing is fetched."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from archiver import db, documents, opening, preparation
from archiver.errors import FolderError, PluginError, UsageError
from archiver.examining import ReadingRules, examine
from archiver.export.output import whole_folder
from archiver.history import gaps
from archiver.history.choosing import When, run_as_of
from archiver.history.outputs import refuse_archives_own
from archiver.hooks import ErrorPolicy, HookFailed, Hooks
from archiver.mirror.composing import stored_document
from archiver.mirror.mirror import Mirror
from archiver.progress import Watcher
from archiver.running import load_hooks
from archiver.settings import Settings
from archiver.store import history, rewinding, soundness, status
from archiver.store.endings import Endings
from archiver.store.facts import Fact
from archiver.store.files import Written
from archiver.store.originals import digest_of
from archiver.store.store import Store
from archiver.waiting import wait_for
from archiver.workers import Workers


@dataclass(frozen=True, slots=True)
class Rebuilt:
    folder: Path  # where the files are
    run: int  # the run whose mirror they are
    files_written: int
    is_complete: bool  # whether the crawl had finished
    missing: tuple[str, ...] = ()  # URLs whose only copy is gone
    notices: tuple[str, ...] = ()  # such as where an edited file was kept
    remove: tuple[str, ...] = ()
    banner: str | None = None

    @property
    def exit_code(self) -> int:
        return 3 if self.missing else 0


@dataclass(frozen=True, slots=True)
class _EditChanges:
    remove: Sequence[str] | None
    banner: str | None
    clears: bool

    def apply(self, store: Store) -> None:
        edits = {} if self.clears else dict(store.facts.get(Fact.EDITS, {}))
        given = {"remove": self.remove, "banner": self.banner}
        edits |= {name: value for name, value in given.items() if value is not None}
        store.facts.set(Fact.EDITS, {name: value for name, value in edits.items() if value})


def rebuild(
    folder: Path,
    *,
    output: Path | None = None,
    as_of: When | None = None,
    remove: Sequence[str] | None = None,
    banner: str | None = None,
    clear_edits: bool = False,
    allow_gaps: bool = False,
    plugin: Sequence[str] = (),
    plugins: Sequence[object] = (),
    forget_plugins: bool = False,
) -> Rebuilt:
    """Write the mirror again. With `output`, write a copy there and leave the archive as it is.

    `remove` and `banner` replace what the archive remembers. None keeps that, and an empty value clears it.
    """
    if as_of is not None and output is None:
        raise UsageError(
            "--as-of needs --output, as the mirror stays current. Example: --as-of 1 --output then"
        )
    edits = _EditChanges(_checked(remove), banner, clear_edits)
    hooks = load_hooks(plugin, plugins)
    if output is None:
        with opening.writing(folder) as store:
            preparation.check_plugins(store, hooks, forgets=forget_plugins)
            return wait_for(_Rebuilding(store, hooks).in_place(edits))
    with opening.reading(folder) as archive:
        preparation.check_plugins(archive, hooks, forgets=forget_plugins)
        run = None if as_of is None else run_as_of(archive.runs.all(), as_of).id
        refuse_archives_own(archive, output)
        with whole_folder(output) as draft:
            # The usual writer works on a copy of the database, so a past mirror is made as a present one is.
            rewinding.copy_database(archive, draft)
            with opening.writing(draft, create=True) as copy:
                copy.originals = rewinding.BorrowedOriginals(copy, archive)
                edits.apply(copy)
                rebuilt = wait_for(_Rebuilding(copy, hooks).as_copy(output, run, allow_gaps))
            opening.remove_state(draft)
        return rebuilt


def _checked(selectors: Sequence[str] | None) -> list[str] | None:
    if selectors is None:
        return None
    wanted = [selector for selector in ([selectors] if isinstance(selectors, str) else selectors) if selector]
    for selector in wanted:
        try:
            documents.check_selector(selector)
        except ValueError as error:
            raise UsageError(
                f"--remove {selector!r} is not a CSS selector: {error}. Example: --remove '#cookie-banner'"
            ) from None
    return wanted


class _Rebuilding(Watcher):
    def __init__(self, store: Store, hooks: Hooks) -> None:
        site, last_run = store.facts.site, store.runs.last()
        if site is None or last_run is None or not status.has_copies(store):
            raise FolderError("The archive holds nothing yet. Go on with: archiver --reuse-target-folder")
        self._store, self._site, self._last_run, self._hooks = store, site, last_run.id, hooks
        self._workers = Workers()
        self._notices: list[str] = []
        hooks.on_failure = self._hook_failed
        self._settings = self._started(opening.saved_settings(store))

    def notice(self, text: str) -> None:
        self._notices.append(text)

    async def in_place(self, edits: _EditChanges) -> Rebuilt:
        store = self._store
        if damaged := [url for _, url in soundness.damaged_documents(store.db)]:
            raise db.damaged(store.folder, f"it has lost the original of {gaps.named(damaged)}")
        for batch in store.files.on_disk():
            store.files.mark_damaged([file.id for file in batch if not self._is_intact(file)])
        with store.db.transaction():
            edits.apply(store)
            self._remember_plugins()
            store.files.mark_documents_due()
        mirror = self._mirror()
        mirror.audit()
        if store.facts.get(Fact.UNSETTLED):  # a run was killed
            mirror.name_the_rest()
            mirror.settle()
        await self._write(mirror)
        missing = [due.content.url for due in mirror.missing if due.content]
        is_complete = store.frontier.next_pass() is None
        return self._result(store.folder, self._last_run, mirror, is_complete, missing)

    async def as_copy(self, output: Path, run: int | None, allow_gaps: bool) -> Rebuilt:
        store, mirror = self._store, self._mirror()
        run = run or self._last_run
        is_past = run < self._last_run
        is_complete = not store.runs.all()[run - 1].is_open
        dropped = dict(history.dropped_versions(store.db, run)) if is_past else {}
        if dropped and not allow_gaps:
            raise gaps.dropped_error(list(dropped.values()), run)
        with store.db.transaction():
            rewinding.forget_the_disk(store)
            if is_past:
                rewinding.rewind(store.db, run)
            rewinding.leave_out(store.db, dropped)
            lost = rewinding.leave_out_lost(store)
            if lost and not allow_gaps:
                raise gaps.lost_error(lost)
            if is_past:
                self._read_links_again()
            Endings(store).match_files_to_urls()
            mirror.name_the_rest()
            mirror.settle()
        await self._write(mirror)
        if vanished := [due.content.url for due in mirror.missing if due.content]:
            raise gaps.lost_error(vanished)
        return self._result(output, run, mirror, is_complete, [*dropped.values(), *lost])

    def _mirror(self) -> Mirror:
        return Mirror(self._store, self._site, self._settings, self._workers, self._hooks, self)

    def _started(self, settings: Settings) -> Settings:
        with suppress(HookFailed):
            settings = self._hooks.changed_options(settings)
        with suppress(HookFailed):
            self._hooks.decide("start", settings=settings)
        return settings

    def _hook_failed(self, message: str, policy: ErrorPolicy) -> None:
        if policy is not ErrorPolicy.IGNORE_EXCEPTION:
            raise PluginError(message)
        self.notice(message)

    def _is_intact(self, file: Written) -> bool:
        """By its bytes: a crawl's quicker audit trusts a file that has its old size and time."""
        path = self._store.folder / file.path
        return path.is_file() and digest_of(path) == file.digest

    def _remember_plugins(self) -> None:
        facts = self._store.facts
        if set(self._hooks.names) != set(facts.get(Fact.PLUGINS, [])):
            facts.set(Fact.PLUGINS, self._hooks.names)
            facts.set(Fact.RULES_CHANGED, True)
            facts.set(Fact.READING_CHANGED, True)

    def _read_links_again(self) -> None:
        rules = ReadingRules(self._site, self._settings.site.wordpress)
        for content in rewinding.unlinked_documents(self._store.db):
            with suppress(HookFailed):
                if examined := examine(stored_document(content), rules, self._hooks):
                    rewinding.link(self._store.db, content.url_id, examined.links)

    async def _write(self, mirror: Mirror) -> None:
        try:
            await mirror.write_all()
        finally:
            try:
                await mirror.halt()
            finally:
                await self._workers.close()
        if self._store.files.count_due() > len(mirror.missing):
            raise PluginError(f"Not every file could be written. {' '.join(self._notices[-1:])}")

    def _result(
        self, folder: Path, run: int, mirror: Mirror, is_complete: bool, missing: list[str]
    ) -> Rebuilt:
        edits = self._store.facts.get(Fact.EDITS, {})
        return Rebuilt(
            folder=folder,
            run=run,
            files_written=mirror.files_written,
            is_complete=is_complete,
            missing=tuple(missing),
            notices=tuple(self._notices),
            remove=tuple(edits.get("remove", ())),
            banner=edits.get("banner"),
        )
