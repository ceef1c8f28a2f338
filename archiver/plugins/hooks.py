"""What a plugin may define, and how its hooks are called."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum
from pathlib import Path
from typing import Any

from archiver.model.progress import PassReport, Summary
from archiver.settings import Settings, parsers

logger = logging.getLogger(__name__)

# These have been acted on before `change_options` is called.
FIXED_OPTIONS = {"dry_run", "target_folder", "reuse_target_folder", "delete_target_folder", "plugin"}
POLICY_VARIABLES = ("ARCHIVER_ERROR_POLICY", "HTTRACK_PY_ERROR_POLICY")


class Decision(Enum):
    """What a hook may return. True means ACCEPT, False means REFUSE and None means DEFAULT."""

    ACCEPT = "accept"
    REFUSE = "refuse"
    DEFAULT = "default"  # leave it to the rules and the other plugins
    STOP = "stop"  # end the run


class ErrorPolicy(IntEnum):
    """What happens when a hook raises."""

    IMMEDIATE_STOP = -1
    REGULAR_STOP = 0  # finish what is in flight, and save
    IGNORE_EXCEPTION = 1


IMMEDIATE_STOP, REGULAR_STOP, IGNORE_EXCEPTION = ErrorPolicy

HookResult = Decision | bool | None


class Plugin:
    """Every hook. A plugin defines those it wants, with any of their arguments, and need not inherit this."""

    def start(self, settings: Settings) -> HookResult:
        """The run is about to begin. REFUSE prevents it."""

    def change_options(self, settings: Settings) -> Mapping[str, object] | None:
        """Return options, by name, to lay over the settings for this run."""

    def end(self, summary: Summary) -> None:
        """The run is over."""

    def loop(self, progress: PassReport) -> HookResult:
        """Called after each commit, and several times a second while the run waits. STOP ends the run."""

    def pause(self, path: Path) -> None:
        """The pause file has appeared. No visit starts until it is gone."""

    def link_detected(self, url: str, tag: str, attribute: str, page: str) -> str | HookResult:
        """A document names a URL. Return another URL to replace it, or REFUSE to leave it unfollowed."""

    def check_link(self, url: str, page: str | None, rule: str | None) -> HookResult:
        """Overrule the scope. `rule` is the one that would skip the URL, if any."""

    def send_header(self, url: str, headers: dict[str, str]) -> Mapping[str, str] | HookResult:
        """Add to `headers`, or return some. An empty value removes a header. REFUSE skips the URL."""

    def receive_header(self, url: str, status: int, headers: dict[str, str]) -> HookResult:
        """The headers have come, with names in lower case. REFUSE skips the body, and STOP ends the run."""

    def check_html(self, url: str, html: str) -> HookResult:
        """REFUSE skips the page and its links."""

    def preprocess_html(self, url: str, html: str) -> str | None:
        """Change a page before its links are read."""

    def postprocess_html(self, url: str, html: str, path: str) -> str | None:
        """Change a page after it is relinked and before it is written."""

    def save_name(self, url: str, path: str, media_type: str) -> str | None:
        """Choose another path inside the mirror."""

    def save_file(self, url: str, path: str, file: Path) -> None:
        """A URL's file has been written: `path` inside the mirror, `file` on disk."""

    def query(self, question: str) -> bool | str | None:
        """Answer a question that the terminal would ask: True or "y" for yes."""


HOOK_NAMES = tuple(name for name in vars(Plugin) if not name.startswith("_"))
DOCUMENT_HOOKS = ("link_detected", "check_html", "preprocess_html", "postprocess_html")


class HookFailed(Exception):
    """Raised when a hook fails or stops the run. Its URL counts as failed, so a resume tries it again."""


@dataclass(frozen=True, slots=True)
class Implementation:
    """One plugin's method for one hook, and the arguments that it takes."""

    plugin_name: str
    plugin: object
    function: Callable[..., Any]
    arguments: tuple[str, ...]


class Hooks:
    """The loaded plugins, which are called in order. `name in hooks` tells whether any defines a hook."""

    def __init__(
        self, implementations: Mapping[str, list[Implementation]] | None = None, names: tuple[str, ...] = ()
    ) -> None:
        self._implementations = {name: found for name, found in (implementations or {}).items() if found}
        self.names = names
        self.touch_documents = any(name in self for name in DOCUMENT_HOOKS)
        self.on_failure: Callable[[str, ErrorPolicy], None] = lambda message, policy: None

    def __contains__(self, hook: str) -> bool:
        return hook in self._implementations

    def tell(self, hook: str, **arguments: Any) -> None:
        """Call a hook whose result is not used."""
        for _ in self._results(hook, arguments, (object,)):
            pass

    def decide(self, hook: str, **arguments: Any) -> Decision:
        """The first result that is not DEFAULT. STOP raises."""
        for one, result in self._results(hook, arguments, (Decision, int)):
            if (decision := self._decision(one, hook, result, arguments)) is not Decision.DEFAULT:
                return decision
        return Decision.DEFAULT

    def transform(self, hook: str, subject: str, **arguments: Any) -> str | None:
        """Pass the argument named `subject` through each plugin in turn. None if one refuses it."""
        refusable = (Decision, int) if hook == "link_detected" else ()
        for one, result in self._results(hook, arguments, (str, os.PathLike, *refusable)):
            if not isinstance(result, Decision | int):
                arguments[subject] = os.fspath(result)
            elif self._decision(one, hook, result, arguments) is Decision.REFUSE:
                return None
        return str(arguments[subject])

    def check_link(self, url: str, page: str | None, rule: str | None) -> Decision:
        return self.decide("check_link", url=url, page=page, rule=rule)

    def send_header(self, url: str, headers: dict[str, str]) -> bool:
        """Let the plugins edit `headers`. False if the URL is to be skipped."""
        arguments = {"url": url, "headers": headers}
        for one, result in self._results("send_header", arguments, (Mapping, Decision, int)):
            if isinstance(result, Mapping):
                headers.update(result)
            elif self._decision(one, "send_header", result, arguments) is Decision.REFUSE:
                return False
        return True

    def changed_options(self, settings: Settings) -> Settings:
        arguments = {"settings": settings}
        for _, result in self._results("change_options", arguments, (Mapping,)):
            arguments["settings"] = arguments["settings"].with_options(result)
        return arguments["settings"]

    def query(self, question: str) -> bool | None:
        for _, result in self._results("query", {"question": question}, (bool, str)):
            return result if isinstance(result, bool) else result.strip().lower() in ("y", "yes")
        return None

    def _results(
        self, hook: str, arguments: Mapping[str, Any], allowed: tuple[type, ...]
    ) -> Iterator[tuple[Implementation, Any]]:
        for one in self._implementations.get(hook, ()):
            try:
                result = one.function(**{name: arguments[name] for name in one.arguments})
                if result is not None and not isinstance(result, allowed):
                    raise TypeError(f"{hook} cannot return {type(result).__name__}")
                _check_result(hook, result, arguments)
            except (Exception, SystemExit) as error:
                cause = f"raised {type(error).__name__}: {error}"
                raise self._failure(one, hook, arguments, cause, _policy(one.plugin, hook, error)) from error
            if result is not None:
                yield one, result

    def _decision(
        self, one: Implementation, hook: str, result: object, arguments: Mapping[str, Any]
    ) -> Decision:
        # httrack-py's callbacks return 1, 0 and -1.
        by_number: dict[object, Decision] = {True: Decision.ACCEPT, False: Decision.REFUSE}
        decision = result if isinstance(result, Decision) else by_number.get(result, Decision.DEFAULT)
        if decision is Decision.STOP or (decision is Decision.REFUSE and hook in ("start", "loop")):
            raise self._failure(one, hook, arguments, "stopped the run", ErrorPolicy.REGULAR_STOP)
        return decision

    def _failure(
        self, one: Implementation, hook: str, arguments: Mapping[str, Any], cause: str, policy: ErrorPolicy
    ) -> HookFailed:
        where = f" at {arguments['url']}" if "url" in arguments else ""
        message = f"The plugin {one.plugin_name}'s {hook}{where} {cause}"
        logger.info("The %s hook of %s ended with %s", hook, one.plugin_name, policy.name)
        self.on_failure(message, policy)
        return HookFailed(message)


def _check_result(hook: str, result: object, arguments: Mapping[str, Any]) -> None:
    """Refuse a bad result now, so that the error names the hook and not the code that uses the result."""
    given = result if isinstance(result, Mapping) else {}
    if hook == "send_header":
        for name, value in {**arguments["headers"], **given}.items():
            if not isinstance(name, str) or not isinstance(value, str):
                raise TypeError(f"the header {name!r} and its value must be text")
            parsers.header_line(parsers.text(f"{name}: {value}"))
    elif hook == "change_options" and (fixed := FIXED_OPTIONS & given.keys()):
        raise ValueError(f"{', '.join(sorted(fixed))} is settled before plugins are asked")
    elif hook in ("save_name", "link_detected") and isinstance(result, str):
        parsers.text(result)


def _policy(plugin: object, hook: str, error: BaseException) -> ErrorPolicy:
    """The plugin's policy for this error. An invalid policy or a failing handler means an immediate stop."""
    try:
        if handler := getattr(plugin, "error_handler", None):
            chosen = handler(hook, type(error), error, error.__traceback__)
        else:
            table = getattr(plugin, "error_policy", {})
            from_environment = next(filter(None, map(os.environ.get, POLICY_VARIABLES)), "0")
            chosen = table.get(hook, table.get("__default__", from_environment))
        if isinstance(chosen, str):
            name = chosen.strip().upper()
            return ErrorPolicy[name] if name in ErrorPolicy.__members__ else ErrorPolicy(int(name))
        return ErrorPolicy.IMMEDIATE_STOP if isinstance(chosen, bool | float) else ErrorPolicy(chosen)
    except Exception:
        return ErrorPolicy.IMMEDIATE_STOP


NO_HOOKS = Hooks()
