"""The public Python API. Methods import what they need, so that a quick command stays quick."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from archiver import opening
from archiver.errors import UsageError
from archiver.progress import Status, Summary, Watcher
from archiver.settings import Settings

if TYPE_CHECKING:
    from archiver.store.explain import Explanation

T = TypeVar("T")


class Archive:
    """The archive in a folder. Options are those of the command line, with underscores for hyphens."""

    def __init__(self, folder: str | PathLike[str] = "downloaded") -> None:
        self.folder = Path(folder).expanduser()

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
        return wait_for(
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
        from archiver import running

        options = self._with_folder(options)
        return await running.run(
            self.folder, options, plugins or (), watcher or Watcher(), handle_signals=handle_signals
        )

    def update(self, **arguments: Any) -> Summary:
        """Check every URL again. It takes what `crawl` takes."""
        arguments["update"] = True
        return self.crawl(**arguments)

    def status(self) -> Status:
        from archiver.store.status import status

        with opening.reading(self.folder) as store:
            return status(store)

    def why(self, url: str) -> Explanation:
        """What became of a URL or a path, and how the crawl came to it."""
        from archiver.store.explain import explain

        with opening.reading(self.folder) as store:
            return explain(store, url)

    def settings(self, **options: Any) -> Settings:
        """The settings that a run with these options would use."""
        saved = Settings()
        if opening.is_archive(self.folder):
            with opening.reading(self.folder) as store:
                saved = opening.saved_settings(store)
        return saved.with_options(self._with_folder(options))

    def _with_folder(self, options: dict[str, Any]) -> dict[str, Any]:
        given = options.get("target_folder")
        if given is not None and Path(given).expanduser() != self.folder:
            raise UsageError(
                f"This is the archive in {self.folder}. For another, use Archive({str(given)!r})."
            )
        return options | {"target_folder": self.folder}


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end, also where an event loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)
