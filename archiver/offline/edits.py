"""What `rebuild` and `export site` share in shaping pages: the selectors to remove, and the plugins."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from archiver import documents
from archiver.crawl.runner import load_hooks
from archiver.crawl.summary import summarise
from archiver.errors import PluginError, UsageError
from archiver.model.progress import Ending, Watcher
from archiver.plugins.hooks import ErrorPolicy, HookFailed, Hooks
from archiver.settings import Settings
from archiver.store.folder import saved_settings
from archiver.store.store import Store


def checked_selectors(remove: Sequence[str], flag: str = "--remove") -> list[str]:
    """The selectors of --remove, checked. An empty one means "remove nothing", and is dropped."""
    selectors = [selector for selector in _listed(remove) if selector]
    for selector in selectors:
        try:
            documents.check_selector(selector)
        except ValueError as error:
            raise UsageError(f"{flag} cannot be {selector!r}: {error}. Example: {flag} '#some-id'") from None
    return selectors


class OfflineRun(Watcher):
    """The plugins of an offline command. It starts and ends them as a crawl does, and collects notices."""

    def __init__(self, names: Sequence[str], objects: Sequence[object]) -> None:
        self.hooks: Hooks = load_hooks(_listed(names), objects)
        self.hooks.on_failure = self._hook_failed
        self.notices: list[str] = []

    def notice(self, text: str) -> None:
        self.notices.append(text)

    def start(self, store: Store) -> Settings:
        settings = saved_settings(store)
        with suppress(HookFailed):
            settings = self.hooks.changed_options(settings)
        with suppress(HookFailed):
            self.hooks.decide("start", settings=settings)
        return settings

    def end(self, store: Store, files_written: int) -> None:
        if "end" in self.hooks:
            summary = summarise(store, None, Ending.FINISHED, None)
            with suppress(HookFailed):
                self.hooks.tell("end", summary=replace(summary, files_written=files_written))

    def _hook_failed(self, message: str, policy: ErrorPolicy) -> None:
        if policy is not ErrorPolicy.IGNORE_EXCEPTION:
            raise PluginError(message)
        self.notice(message)


def _listed(words: Sequence[str]) -> Sequence[str]:
    return [words] if isinstance(words, str) else words
