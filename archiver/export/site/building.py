"""Writing every file of an exported site into its staging folder."""

import logging
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from archiver import documents, pathmap
from archiver.documents import Document, Edits
from archiver.errors import MissingFilesError
from archiver.export.addresses import Addresses
from archiver.export.base import Base
from archiver.export.contents import Contents
from archiver.export.form_editor import FormEditor
from archiver.export.hosts.host import NOT_FOUND_PAGE, StaticHost
from archiver.export.redirect_pages import Forwarder
from archiver.export.redirect_rules import RulePlanner, Tally, home_path
from archiver.export.site import sitemap
from archiver.export.site.pages import PageComposer
from archiver.export.site.search import PagefindIndex, free_search_folder, search_form
from archiver.export.site.sync import Staging
from archiver.model.outcome import Capture
from archiver.model.site import Site
from archiver.offline.atomic import write_lines
from archiver.plugins.hooks import Hooks
from archiver.processing import unread
from archiver.store.site_plan import Action, HostRule, SitePlan
from archiver.store.store import Store

logger = logging.getLogger(__name__)


class Builder:
    """The writer of one exported site. It counts what it wrote."""

    def __init__(
        self, store: Store, site: Site, base: Base, host: StaticHost, plan: SitePlan, staging: Staging
    ) -> None:
        self._store, self._site, self._base, self._host = store, site, base, host
        self._plan, self._staging = plan, staging
        host_files = (*filter(None, [host.rules_file]), *host.other_files)
        # The site's own files of these names are left out: they name the old host, or would act as rules.
        self._generated = {sitemap.SITEMAP, sitemap.ROBOTS, *host_files}
        self._contents = Contents(store, site)
        self._addresses = Addresses(plan, base, host, self._contents)
        self._planner = RulePlanner(plan, base, host, self._addresses)
        self.forwarder = Forwarder(plan, base, self._addresses, staging.folder)
        self._sitemap = sitemap.NewSitemap(store, site, self._contents, self._addresses)
        self._too_large, self._with_tokens, self._unindexed = Tally(), Tally(), Tally()
        self._skipped, self.as_they_came = Tally(), Tally()
        self.pages = self.rules = self.indexed = 0

    def build(self, edits: Edits, hooks: Hooks, forms: FormEditor, pagefind: Path | None) -> None:
        self._contents.claim(self._plan, self._host)
        has_not_found_page = self._plan.holder(NOT_FOUND_PAGE) is not None
        for path in (*self._generated, NOT_FOUND_PAGE):
            self._plan.claim(path)
        search_folder = free_search_folder(self._plan) if pagefind else None
        if search_folder:
            self._plan.claim(f"{search_folder}/{pathmap.FRONT_PAGE}", is_page=True)
            edits = replace(edits, search_action=f"{self._base.path}{search_folder}/")
        self._write_rules(edits.search_action)
        pages = PageComposer(self._store, self._site, self._contents, self._addresses, edits, hooks, forms)
        if pagefind and search_folder:
            self._write_contents_with_search(pages, pagefind, search_folder)
        else:
            self._write_contents(pages, None)
        if not has_not_found_page:
            self._staging.new_file(NOT_FOUND_PAGE).write_bytes(pages.not_found())
        self._sitemap.write(self._staging.folder)
        sitemap.write_robots(self._store, self._base, self._contents.tokens, self._staging.folder)
        self.as_they_came = pages.as_they_came

    def notices(self) -> Iterator[str]:
        yield from self._contents.notices()
        if self._with_tokens.count:
            yield f"These files hold the token and are no text, so they are left out: {self._with_tokens}."
        if self.as_they_came.count:
            yield f"These documents are exported as they came, with their old links: {self.as_they_came}."
        yield from self._planner.notices()
        yield from self.forwarder.notices()
        yield from self._sitemap.notices()
        if self._unindexed.count:
            yield f"Search will not find these pages: {self._unindexed}."
        if self._too_large.count:
            yield f"These files are larger than the host takes: {self._too_large}."
        if self._skipped.count:
            yield f"The host's upload skips these files because of their names: {self._skipped}."

    def _write_rules(self, search_address: str | None) -> None:
        host, plan, home = self._host, self._plan, home_path(self._store, self._base)
        self._planner.keep_addresses(self._site, self._contents)
        if search_address:
            self._planner.add(HostRule(home, "s=", search_address, Action.SEARCH))
        self._sitemap.keep_old_addresses(self._planner, host)
        self._planner.add_old_addresses(self._store, self._site, self._contents)
        self.rules = sum(1 for _ in plan.redirects(for_host=True))
        if host.rules_file:
            lines = chain(host.rule_lines(plan.rules(for_host=True)), host.site_lines())
            write_lines(self._staging.new_file(host.rules_file), lines)
        for name in host.other_files:
            write_lines(self._staging.new_file(name), host.other_lines(name, plan))
        self.forwarder.write()
        logger.info("Wrote %d rules, and forwarding for %d more", self.rules, self.forwarder.forwarded)

    def _write_contents_with_search(self, pages: PageComposer, pagefind: Path, folder: str) -> None:
        with tempfile.TemporaryDirectory(prefix="archiver-") as scratch:
            index = PagefindIndex(pagefind, self._plan, Path(scratch))
            self._write_contents(pages, index)
            path = f"{folder}/{pathmap.FRONT_PAGE}"
            self._staging.new_file(path).write_bytes(
                pages.new(path, "Search", search_form(self._base, folder))
            )
            index.write(self._staging.folder / folder)
        self.indexed = index.pages

    def _copy(self, path: str, source: Path, capture: Capture) -> None:
        tokens = self._contents.tokens
        if not tokens.are_in(source):
            self._staging.copy(path, source, capture.digest)
        elif capture.media_type.startswith("text/") or capture.media_type.endswith(("json", "xml", "script")):
            self._staging.write(path, tokens.out_of(source.read_bytes()))
        else:
            self._with_tokens.add(path)

    def _write_contents(self, pages: PageComposer, index: PagefindIndex | None) -> None:
        missing = Tally()
        for file in self._contents.files():
            path, capture, document = file
            if pathmap.fold(path) in self._generated:
                continue
            if self._host.largest_file and capture.size > self._host.largest_file:
                self._too_large.add(path)
            if self._host.skips(self._base.path[1:] + path):
                self._skipped.add(path)
            if document is None:
                if source := self._store.blobs.file(capture.digest, capture.size):
                    self._copy(path, source, capture)
                else:
                    missing.add(path)
            elif not missing.count:  # once a file is missing, go on only to list the others for the error
                body = pages.saved(file)
                self._staging.write(path, body)
                is_page = documents.is_page(capture.media_type)
                if is_page:
                    self.pages += 1
                    self._sitemap.offer(path, capture, body)
                if index and is_page and self._site.owns(capture.url) and path != NOT_FOUND_PAGE:
                    try:
                        page = Document(body, capture.url, capture.media_type)
                        index.add(path, self._addresses.of_file(path), page)
                    except OSError:
                        raise
                    except Exception as error:
                        self._unindexed.add(f"{path} ({unread.reason_for(error)})")
        if missing.count:
            raise MissingFilesError(
                f"The archive's only copy of these files is missing or changed in {self._store.folder}: "
                f"{missing}. Put them back, or fetch them again with --reuse-target-folder. "
                "Nothing was exported."
            )
