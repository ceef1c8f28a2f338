"""The public Python API. Each method imports what it needs, so that a quick command loads little."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from os import PathLike
from typing import Any

import archiver
from archiver.check.options import USUAL_PAGES
from archiver.errors import UsageError
from archiver.model.progress import Status, Summary, Watcher
from archiver.processing.run_sync import run_sync
from archiver.settings import Settings
from archiver.settings.parsers import at_home
from archiver.store.folder import is_archive, open_for_reading, saved_settings

PathName = str | PathLike[str]
RunOrDate = int | str | date
Progress = Callable[[int, int], None]  # called with the pages done and their total


class Archive:
    """The archive in a folder. Options are those of the command line, with underscores for hyphens."""

    def __init__(self, folder: PathName = "downloaded") -> None:
        self.folder = at_home(folder)

    def __repr__(self) -> str:
        return f"Archive({str(self.folder)!r})"

    def crawl(
        self,
        *,
        config: PathName | None = None,
        plugins: Sequence[object] = (),
        watcher: Watcher | None = None,
        handle_signals: bool = False,
        **options: Any,
    ) -> Summary:
        """Archive a site, or go on with `reuse_target_folder=True`."""
        return run_sync(
            self.crawl_async(
                config=config, plugins=plugins, watcher=watcher, handle_signals=handle_signals, **options
            )
        )

    async def crawl_async(
        self,
        *,
        config: PathName | None = None,
        plugins: Sequence[object] = (),
        watcher: Watcher | None = None,
        handle_signals: bool = False,
        **options: Any,
    ) -> Summary:
        """`crawl`, inside a running event loop. Cancelling it leaves the archive resumable."""
        from archiver.processing.pool import ProcessPool

        watcher = watcher or Watcher()
        options = self._run_options(options, config, watcher)
        given = Settings().with_options(options)
        if given.update.check:
            from archiver.check import after_crawl

            after_crawl.refuse_if_impossible(given)
        async with ProcessPool() as pool:
            if handle_signals and not is_archive(self.folder):
                # On the command's first crawl, the pool's processes start while this one imports the crawler.
                await pool.start_ahead()
            from archiver.crawl import runner

            summary = await runner.run(
                self.folder, options, plugins or (), watcher, handle_signals=handle_signals, pool=pool
            )
        if given.update.check:
            return await after_crawl.checked(summary, self.folder, options, plugins or (), watcher)
        return summary

    def update(self, **arguments: Any) -> Summary:
        """Check every URL again. It takes what `crawl` takes."""
        arguments["update"] = True
        return self.crawl(**arguments)

    def status(self) -> Status:
        from archiver.store.status import status

        with open_for_reading(self.folder) as store:
            return status(store)

    def outlook(self) -> archiver.Outlook:
        """What will stop working when the site is gone, and whether a browser has tried the copy."""
        from archiver.store.outlook import outlook

        with open_for_reading(self.folder) as store:
            return outlook(store)

    def why(self, url: str) -> archiver.Explanation:
        """What became of a URL or a path, and how the crawl came to it."""
        from archiver.store.explain import explain

        with open_for_reading(self.folder) as store:
            return explain(store, url)

    def settings(self, *, config: PathName | None = None, **options: Any) -> Settings:
        """The settings that a run with these options would use."""
        saved = Settings()
        if is_archive(self.folder):
            with open_for_reading(self.folder) as store:
                saved = saved_settings(store)
        return saved.with_options(self._run_options(options, config, Watcher()))

    def pages(self) -> Iterator[archiver.Page]:
        """Each saved page with its text, one at a time."""
        from archiver.export.records import pages

        return pages(self.folder)

    def redirects(self) -> Iterator[archiver.Redirect]:
        from archiver.export.records import redirects

        return redirects(self.folder)

    def search(self, query: str, *, limit: int = 20) -> tuple[archiver.Hit, ...]:
        """The pages that best match, best first."""
        from archiver.search.search import search

        return search(self.folder, query, limit=limit)

    def changes(self, *, run: int | None = None) -> archiver.Changes:
        """What the last run, or another, added, changed and lost."""
        from archiver.history.changes import changes

        return changes(self.folder, run=run)

    def check(
        self,
        *,
        pages: int | str = USUAL_PAGES,
        offline: bool = False,
        progress: Progress | None = None,
        plugins: Sequence[object] = (),
        **options: Any,
    ) -> archiver.Check:
        """Try the copy in a browser and mend it. `options` are `browser`, `plugin` and those for access."""
        from archiver.check.checking import check

        progress = progress or Watcher().checking
        return run_sync(
            check(
                self.folder, pages=pages, offline=offline, options=options, plugins=plugins, progress=progress
            )
        )

    def check_deployed(
        self, url: str, *, progress: Progress | None = None, **options: Any
    ) -> archiver.DeployedCheck:
        """Ask the site's new host for every old address. `options` are `robots` and those for access."""
        from archiver.check.deployed import check_deployed

        return run_sync(check_deployed(self.folder, url, options, progress or Watcher().checking))

    def verify(self) -> archiver.Verification:
        """Check every file and local reference, offline."""
        from archiver.mirror.verifying import verify_archive

        return verify_archive(self.folder)

    def repair(self) -> archiver.Repair:
        """Salvage a damaged or lost database, offline. An update then makes the archive whole."""
        from archiver.repair.repairing import repair

        return repair(self.folder)

    def rebuild(
        self,
        *,
        output: PathName | None = None,
        as_of: RunOrDate | None = None,
        remove: Sequence[str] | None = None,
        banner: str | None = None,
        clear_edits: bool = False,
        allow_gaps: bool = False,
        plugin: Sequence[str] = (),
        plugins: Sequence[object] = (),
        forget_plugins: bool = False,
    ) -> archiver.Rebuilt:
        """Write the mirror again from the store, in place or into `output`."""
        from archiver.history.rebuilding import rebuild

        return rebuild(
            self.folder,
            output=None if output is None else at_home(output),
            as_of=as_of,
            remove=remove,
            banner=banner,
            clear_edits=clear_edits,
            allow_gaps=allow_gaps,
            plugin=plugin,
            plugins=plugins,
            forget_plugins=forget_plugins,
        )

    def restore(
        self,
        urls: Sequence[str] = (),
        *,
        as_of: RunOrDate,
        plugin: Sequence[str] = (),
        plugins: Sequence[object] = (),
        forget_plugins: bool = False,
    ) -> archiver.Restored:
        """Put an earlier run's versions of these URLs or globs, or of all, back in the mirror."""
        from archiver.history.restoring import restore

        return restore(
            self.folder, urls, as_of=as_of, plugin=plugin, plugins=plugins, forget_plugins=forget_plugins
        )

    def export_site(
        self,
        output: PathName,
        *,
        base_url: str | None = None,
        host: str | None = None,
        search: bool = False,
        remove: Sequence[str] = (),
        banner: str | None = None,
        forms: Sequence[str] = (),
        overwrite: bool = False,
        plugin: Sequence[str] = (),
        plugins: Sequence[object] = (),
        forget_plugins: bool = False,
    ) -> archiver.SiteExport:
        from archiver.export.site.exporting import export_site

        return export_site(
            self.folder,
            output=output,
            base_url=base_url,
            host=host,
            search=search,
            remove=remove,
            banner=banner,
            forms=forms,
            overwrite=overwrite,
            plugin=plugin,
            plugins=plugins,
            forget_plugins=forget_plugins,
        )

    def export_redirects(
        self, output: PathName, *, format: str, base_url: str | None = None
    ) -> archiver.RedirectExport:
        from archiver.export.redirects import export_redirects

        return export_redirects(self.folder, format=format, output=output, base_url=base_url)

    def export_markdown(
        self,
        output: PathName,
        *,
        base_url: str | None = None,
        content: Sequence[str] = (),
        remove: Sequence[str] = (),
    ) -> archiver.MarkdownExport:
        from archiver.export.markdown.exporting import export_markdown

        return export_markdown(
            self.folder, output=at_home(output), base_url=base_url, content=content, remove=remove
        )

    def export_warc(
        self, output: PathName, *, as_of: RunOrDate | None = None, allow_gaps: bool = False
    ) -> archiver.WebArchive:
        from archiver.export.warc import export_warc

        return export_warc(self.folder, output=at_home(output), as_of=as_of, allow_gaps=allow_gaps)

    def export_wacz(
        self, output: PathName, *, as_of: RunOrDate | None = None, allow_gaps: bool = False
    ) -> archiver.WebArchive:
        from archiver.export.wacz import export_wacz

        return export_wacz(self.folder, output=at_home(output), as_of=as_of, allow_gaps=allow_gaps)

    def export_jsonl(self, output: PathName, *, split: bool = False) -> archiver.JsonlExport:
        from archiver.export.jsonl import export_jsonl

        return export_jsonl(self.folder, output=at_home(output), split=split)

    def export_graph(
        self, output: PathName, *, format: str | None = None, pages_only: bool = False
    ) -> archiver.GraphExport:
        from archiver.export.graph import export_graph

        return export_graph(self.folder, output=at_home(output), format=format, pages_only=pages_only)

    def export_elasticsearch(
        self,
        url: str,
        *,
        index: str,
        user: str | None = None,
        password: str | None = None,
        api_key: str | None = None,
        ca_file: PathName | None = None,
        keep_gone: bool = False,
        progress: Progress | None = None,
    ) -> archiver.ElasticsearchExport:
        from archiver.export.elasticsearch import export_elasticsearch

        return export_elasticsearch(
            self.folder,
            url=url,
            index=index,
            user=user,
            password=password,
            api_key=api_key,
            ca_file=None if ca_file is None else at_home(ca_file),
            keep_gone=keep_gone,
            progress=progress,
        )

    def export_neo4j(
        self,
        url: str,
        *,
        user: str = "neo4j",
        password: str | None = None,
        database: str | None = None,
        keep_gone: bool = False,
        progress: Progress | None = None,
    ) -> archiver.Neo4jExport:
        from archiver.export.neo4j import export_neo4j

        return export_neo4j(
            self.folder,
            url=url,
            user=user,
            password=password,
            database=database,
            keep_gone=keep_gone,
            progress=progress,
        )

    def _run_options(
        self, options: dict[str, Any], config: PathName | None, watcher: Watcher
    ) -> dict[str, Any]:
        given = options.get("target_folder")
        if given is not None and at_home(given) != self.folder:
            raise UsageError(
                f"This is the archive in {self.folder}. For another, use Archive({str(given)!r})."
            )
        if config is not None:
            from archiver.config import over_config

            options = over_config(options, at_home(config), watcher.notice)
        return options | {"target_folder": self.folder}
