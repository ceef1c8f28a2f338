"""Choosing the command that the arguments name. Only that one is loaded, which keeps start-up short."""

import importlib
from collections.abc import Callable, Sequence

import typer

from archiver.errors import UsageError
from archiver.terminal.command_names import COMMANDS, GROUPS, PROGRAM, first_words, suggestion
from archiver.terminal.help import Command, Group, MainCommand

HELP_FLAGS = ("--help", "-h")


def command_for(argv: Sequence[str]) -> tuple[Command | Group, str, list[str]]:
    """The command to run, its name for usage lines, and its own arguments."""
    if not argv:
        raise UsageError("Name a site: archiver --hostnames a.org,www.a.org. See: archiver --help")
    if argv[0] == "help":
        return command_for([*argv[1:], "--help"])
    if argv[0] in HELP_FLAGS:
        return _overview(), PROGRAM, ["--help"]
    for name in COMMANDS:
        words = name.split()
        if list(argv[: len(words)]) == words:
            return load(name), f"{PROGRAM} {name}", list(argv[len(words) :])
    if argv[0] in GROUPS and argv[0] in first_words():
        return _group_help(argv[0], argv[1:]), f"{PROGRAM} {argv[0]}", ["--help"]
    return load("crawl"), PROGRAM, list(argv)


def load(name: str) -> Command | Group:
    app = _new_app()
    app.command(name, cls=MainCommand if name == "crawl" else Command)(_function(name))
    return _built(app)


def _function(name: str) -> Callable[..., int | None]:
    identifier = name.replace(" ", "_").replace("-", "_")
    module = importlib.import_module(f"archiver.terminal.commands.{identifier}")
    function: Callable[..., int | None] = getattr(module, identifier)
    return function


def _overview() -> Command | Group:
    """The main job's options, then every command. It only ever shows its help."""
    app = _new_app()
    app.callback()(_function("crawl"))
    for name in COMMANDS:
        app.command(name, cls=Command)(_function(name))
    return _built(app)


def _group_help(group: str, arguments: Sequence[str]) -> Command | Group:
    members = [name.split()[1] for name in COMMANDS if name.startswith(f"{group} ")]
    if not set(arguments) & set(HELP_FLAGS):
        advice = suggestion(arguments[0], members, f"{PROGRAM} {group}") if arguments else ""
        raise UsageError(f"`{PROGRAM} {group}` is followed by one of: {', '.join(members)}. {advice}".strip())
    app = _new_app()
    app.callback(help=GROUPS[group])(lambda: None)
    for member in members:
        app.command(member, cls=Command)(_function(f"{group} {member}"))
    return _built(app)


def _new_app() -> typer.Typer:
    return typer.Typer(cls=Group, add_completion=False)


def _built(app: typer.Typer) -> Command | Group:
    command = typer.main.get_command(app)
    assert isinstance(command, Command | Group)
    return command
