"""Loading the plugins that the user names. Nothing else is ever loaded."""

import difflib
import importlib.metadata
import importlib.util
import inspect
import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from archiver.errors import PluginError
from archiver.plugins.hooks import HOOK_NAMES, Hooks, Implementation, Plugin

logger = logging.getLogger(__name__)

ENTRY_POINTS = "archiver.plugins"
RENAMED = {"link_detected2": "link_detected", "query2": "query", "query3": "query"}


def load(names: Sequence[str], objects: Sequence[object] = ()) -> Hooks:
    """The hooks of plugin files or entry points, and of plugin objects."""
    loaded = [*map(_named, names), *((_name_of(plugin), _instance(plugin)) for plugin in objects)]
    found: dict[str, list[Implementation]] = {hook: [] for hook in HOOK_NAMES}
    for name, plugin in {id(plugin): (name, plugin) for name, plugin in loaded}.values():
        _check(name, plugin)
        logger.info("Loaded the plugin %s", name)
        for hook in HOOK_NAMES:
            method = getattr(plugin, hook, None)
            if callable(method) and getattr(method, "__func__", None) is not getattr(Plugin, hook):
                found[hook].append(Implementation(name, plugin, method, _arguments(hook, method)))
    return Hooks(found, tuple(name for name, _ in loaded))


def _name_of(plugin: object) -> str:
    return getattr(plugin, "__name__", type(plugin).__name__)


def _instance(plugin: object) -> object:
    return plugin() if isinstance(plugin, type) else plugin


def _named(name: str) -> tuple[str, object]:
    path = Path(name)
    try:
        if name.endswith(".py") or len(path.parts) > 1:
            return path.name, _registered(path.name, _module(path))
        for entry in importlib.metadata.entry_points(group=ENTRY_POINTS, name=name):
            target = entry.load()
            return name, target() if callable(target) else _registered(name, target)
    except PluginError:
        raise
    except Exception as error:
        raise PluginError(
            f"The plugin {name} could not be loaded: {type(error).__name__}: {error}"
        ) from error
    installed = ", ".join(sorted(importlib.metadata.entry_points(group=ENTRY_POINTS).names)) or "none"
    raise PluginError(f"No plugin {name!r} is installed (there are: {installed}). A file's name ends in .py.")


def _module(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"archiver_plugin_{path.stem}", path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise PluginError(f"There is no plugin file {path}. Check the path given to --plugin.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _registered(name: str, module: Any) -> object:
    plugin = module.register() if hasattr(module, "register") else None
    if plugin is None:
        raise PluginError(f"The plugin {name} needs a function register() that returns an object with hooks.")
    return _instance(plugin)


def _offered(hook: str) -> tuple[str, ...]:
    return tuple(inspect.signature(getattr(Plugin, hook)).parameters)[1:]


def _arguments(hook: str, function: Any) -> tuple[str, ...]:
    parameters = inspect.signature(function).parameters
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return tuple(name for name in _offered(hook) if takes_all or name in parameters)


def _check(name: str, plugin: object) -> None:
    for member in dir(plugin):
        if member.startswith("_") or not inspect.isroutine(inspect.getattr_static(plugin, member, None)):
            continue
        if member in HOOK_NAMES:
            _check_arguments(name, member, getattr(plugin, member))
        elif member != "error_handler":
            near = difflib.get_close_matches(member.lower(), [*HOOK_NAMES, "error_handler"], n=1, cutoff=0.8)
            if meant := RENAMED.get(member) or next(iter(near), None):
                raise PluginError(
                    f"The plugin {name} defines {member}, which is no hook. Did you mean {meant}? "
                    "Start a helper's name with an underscore."
                )


def _check_arguments(name: str, hook: str, method: Any) -> None:
    if inspect.iscoroutinefunction(method):
        raise PluginError(f"The plugin {name}'s {hook} is async. Hooks are plain functions.")
    for parameter in inspect.signature(method).parameters.values():
        is_variadic = parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        if parameter.name not in _offered(hook) and parameter.default is parameter.empty and not is_variadic:
            raise PluginError(
                f"The plugin {name}'s {hook} takes {parameter.name!r}, which it is not given. "
                f"It may take: {', '.join(_offered(hook))}."
            )
