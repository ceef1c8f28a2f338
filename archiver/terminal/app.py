"""Choosing the command that the arguments name. Only that one is loaded, which keeps start-up short."""

import importlib
from collections.abc import Callable, Iterable, Sequence
from typing import cast

import typer

from archiver.errors import UsageError
from archiver.terminal.command_names import COMMANDS, GROUPS, PROGRAM, suggestion
from archiver.terminal.help import Command, Group, MainCommand

HELP_FLAGS = ("--help", "-h")


def command_for(argv: Sequence[str]) -> tuple[Command | Group, str, list[str]]:
    """The command to run, its name for usage lines, and its own arguments."""
    if not argv:
        raise UsageError("Name a site: archiver --hostnames a.org,www.a.org. See: archiver --help")
    if argv[0] == "help":
        return command_for([*argv[1:], "--help"])
    if argv[0] in HELP_FLAGS:
        return _group(_function("crawl"), COMMANDS), PROGRAM, ["--help"]
    for name in COMMANDS:
        words = name.split()
        if list(argv[: len(words)]) == words:
            return load(name), f"{PROGRAM} {name}", list(argv[len(words) :])
    if argv[0] in GROUPS:
        return _group_help(argv[0], argv[1:]), f"{PROGRAM} {argv[0]}", ["--help"]
    return load("crawl"), PROGRAM, list(argv)


def load(name: str) -> Command:
    app = typer.Typer(add_completion=False)
    app.command(name, cls=MainCommand if name == "crawl" else Command)(_function(name))
    return cast(Command, typer.main.get_command(app))


def _function(name: str) -> Callable[..., int | None]:
    identifier = name.replace(" ", "_").replace("-", "_")
    module = importlib.import_module(f"archiver.terminal.commands.{identifier}")
    function: Callable[..., int | None] = getattr(module, identifier)
    return function


def _group(main: Callable[..., int | None], names: Iterable[str], prefix: str = "") -> Group:
    """A group that only serves to show help: the options of `main`, then a list of commands."""
    app = typer.Typer(cls=Group, add_completion=False)
    app.callback(help=GROUPS.get(prefix, main.__doc__))(main)
    for name in names:
        app.command(name, cls=Command)(_function(f"{prefix} {name}".strip()))
    return cast(Group, typer.main.get_command(app))


def _group_help(group: str, arguments: Sequence[str]) -> Group:
    members = [name.split()[1] for name in COMMANDS if name.startswith(f"{group} ")]
    if not set(arguments) & set(HELP_FLAGS):
        advice = suggestion(arguments[0], members, f"{PROGRAM} {group}") if arguments else ""
        raise UsageError(f"`{PROGRAM} {group}` is followed by one of: {', '.join(members)}. {advice}".strip())
    return _group(lambda: None, members, group)
