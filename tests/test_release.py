"""All that a release made public still holds. Never edit a release's list: keep the old name working."""

import pkgutil
from pathlib import Path

import pytest

from tests.lab import surface

LISTS = sorted((Path(__file__).parent / "fixtures").glob("release-*.txt"))


@pytest.fixture(params=LISTS, ids=lambda path: path.stem)
def released(request):
    return set(request.param.read_text(encoding="utf-8").splitlines())


def starting(statements, *words):
    chosen = {statement for statement in statements if statement.split()[0] in words}
    assert {statement.split()[0] for statement in chosen} == set(words)
    return chosen


def broken(released, present):
    """What is gone, and what a released function or command now requires and did not before."""
    subjects = {statement.removesuffix(" is async") for statement in released}
    lost = {statement for statement in released - present if " requires " not in statement}
    required = {statement for statement in present - released if " requires " in statement}
    return sorted(lost | {each for each in required if each.partition(" requires ")[0] in subjects})


def test_there_is_a_list():
    assert LISTS


def test_the_python_api_and_its_import_paths_are_kept(released):
    paths = [statement.split()[1] for statement in starting(released, "class")]
    present = set(surface.python_api({pkgutil.resolve_name(path): path for path in paths}))
    promised = starting(released, "name", "class", "function", "attribute", "enum", "exception")
    assert broken(promised, present) == []


def test_commands_flags_and_arguments_are_kept(released):
    assert broken(starting(released, "command"), set(surface.command_line())) == []


def test_exit_codes_and_json_keys_are_kept(released, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert broken(starting(released, "run"), set(surface.outputs())) == []


def test_only_a_removal_or_a_new_requirement_counts_as_broken():
    released = {"command a", "command a takes -x", "command a requires -x"}
    assert broken(released, {"command a", "command a takes -x", "command b", "command b requires -y"}) == []
    assert broken(released, {"command a", "command a takes -y"}) == ["command a takes -x"]
    assert broken(released, released | {"command a requires -y"}) == ["command a requires -y"]
