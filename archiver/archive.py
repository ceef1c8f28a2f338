"""The public Python API. Methods import what they need, so that a quick command stays quick."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

from archiver.errors import UsageError
from archiver.model.progress import Status, Summary, Watcher
from archiver.processing.run_sync import run_sync
from archiver.settings import Settings
from archiver.settings.parsers import at_home
from archiver.store.folder import is_archive, open_for_reading, saved_settings

if TYPE_CHECKING:
    from archiver.export.elasticsearch import ElasticsearchExport
    from archiver.export.graph import GraphExport
    from archiver.export.jsonl import JsonlExport
    from archiver.export.neo4j import Neo4jExport
    from archiver.export.records import Page, Redirect
    from archiver.export.redirects import RedirectExport
    from archiver.export.site.exporting import SiteExport
    from archiver.export.warc import WebArchive
    from archiver.history.changes import Changes
    from archiver.history.rebuilding import Rebuilt
    from archiver.mirror.verifying import Verification
    from archiver.search.search import Hit
    from archiver.store.explain import Explanation

PathName = str | PathLike[str]


class Archive:
    """The archive in a folder. Options are those of the command line, with underscores for hyphens."""

    def __init__(self, folder: PathName = "downloaded") -> None:
        self.folder = at_home(folder)

    def __repr__(self) -> str:
        return f"Archive({str(self.folder)!r})"

    def crawl(
        self,
        *,
        plugins: Sequence[object] = (),
        watcher: Watcher | None = None,
        handle_signals: bool = False,
        **options: Any,
    ) -> Summary:
        """Archive a site, or go on with `reuse_target_folder=True`."""
        return run_sync(
            self.crawl_async(plugins=plugins, watcher=watcher, handle_signals=handle_signals, **options)
        )

    async def crawl_async(
        self,
        *,
        plugins: Sequence[object] = (),
        watcher: Watcher | None = None,
        handle_signals: bool = False,
        **options: Any,
    ) -> Summary:
        """`crawl`, inside a running event loop. Cancelling it leaves the archive resumable."""
        from archiver.processing.pool import ProcessPool

        options = self._with_folder(options)
        async with ProcessPool() as pool:
            if handle_signals and not is_archive(self.folder):
                await pool.start_ahead()  # the command's first crawl: they load while the rest of us does
            from archiver.crawl import runner

            return await runner.run(
                self.folder,
                options,
                plugins or (),
                watcher or Watcher(),
                handle_signals=handle_signals,
                pool=pool,
            )

    def update(self, **arguments: Any) -> Summary:
        """Check every URL again. It takes what `crawl` takes."""
        arguments["update"] = True
        return self.crawl(**arguments)

    def status(self) -> Status:
        from archiver.store.status import status

        with open_for_reading(self.folder) as store:
            return status(store)

    def why(self, url: str) -> Explanation:
        """What became of a URL or a path, and how the crawl came to it."""
        from archiver.store.explain import explain

        with open_for_reading(self.folder) as store:
            return explain(store, url)

    def settings(self, **options: Any) -> Settings:
        """The settings that a run with these options would use."""
        saved = Settings()
        if is_archive(self.folder):
            with open_for_reading(self.folder) as store:
                saved = saved_settings(store)
        return saved.with_options(self._with_folder(options))

    def pages(self) -> Iterator[Page]:
        """Each saved page with its text, one at a time."""
        from archiver.export.records import pages

        return pages(self.folder)

    def redirects(self) -> Iterator[Redirect]:
        from archiver.export.records import redirects

        return redirects(self.folder)

    def search(self, query: str, *, limit: int = 20) -> tuple[Hit, ...]:
        """The pages that best match, best first."""
        from archiver.search.search import search

        return search(self.folder, query, limit=limit)

    def changes(self, *, run: int | None = None) -> Changes:
        """What the last run, or another, added, changed and lost."""
        from archiver.history.changes import changes

        return changes(self.folder, run=run)

    def verify(self) -> Verification:
        """Check every file and local reference, offline."""
        from archiver.mirror.verifying import verify_archive

        return verify_archive(self.folder)

    def rebuild(self, *, output: PathName | None = None, **options: Any) -> Rebuilt:
        """Write the mirror again from the store, in place or into `output`."""
        from archiver.history.rebuilding import rebuild

        return rebuild(self.folder, output=None if output is None else at_home(output), **options)

    def export_site(self, output: PathName, **options: Any) -> SiteExport:
        from archiver.export.site.exporting import export_site

        return export_site(self.folder, output=output, **options)

    def export_redirects(
        self, output: PathName, *, format: str, base_url: str | None = None
    ) -> RedirectExport:
        from archiver.export.redirects import export_redirects

        return export_redirects(self.folder, format=format, output=output, base_url=base_url)

    def export_warc(self, output: PathName, **options: Any) -> WebArchive:
        from archiver.export.warc import export_warc

        return export_warc(self.folder, output=at_home(output), **options)

    def export_wacz(self, output: PathName, **options: Any) -> WebArchive:
        from archiver.export.wacz import export_wacz

        return export_wacz(self.folder, output=at_home(output), **options)

    def export_jsonl(self, output: PathName, *, split: bool = False) -> JsonlExport:
        from archiver.export.jsonl import export_jsonl

        return export_jsonl(self.folder, output=at_home(output), split=split)

    def export_graph(
        self, output: PathName, *, format: str | None = None, pages_only: bool = False
    ) -> GraphExport:
        from archiver.export.graph import export_graph

        return export_graph(self.folder, output=at_home(output), format=format, pages_only=pages_only)

    def export_elasticsearch(
        self, url: str, *, index: str, ca_file: PathName | None = None, **options: Any
    ) -> ElasticsearchExport:
        from archiver.export.elasticsearch import export_elasticsearch

        certificates = None if ca_file is None else at_home(ca_file)
        return export_elasticsearch(self.folder, url=url, index=index, ca_file=certificates, **options)

    def export_neo4j(self, url: str, **options: Any) -> Neo4jExport:
        from archiver.export.neo4j import export_neo4j

        return export_neo4j(self.folder, url=url, **options)

    def _with_folder(self, options: dict[str, Any]) -> dict[str, Any]:
        given = options.get("target_folder")
        if given is not None and at_home(given) != self.folder:
            raise UsageError(
                f"This is the archive in {self.folder}. For another, use Archive({str(given)!r})."
            )
        return options | {"target_folder": self.folder}
