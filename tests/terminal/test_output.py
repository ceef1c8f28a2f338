import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from archiver.model.progress import Problem
from archiver.terminal import amounts
from archiver.terminal.output import safe, show, show_fields, show_json


def test_escapes_and_line_breaks_are_spelt_out(capsys):
    show("\x1b]0;title\x07 [red]café[/red]\nnext\x9b\u202e\udce9")
    assert capsys.readouterr().out == "\\x1b]0;title\\x07 [red]café[/red]\\nnext\\x9b\\u202e\\udce9\n"


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_becomes_one_encodable_line(text):
    assert len(safe(text).encode().decode().splitlines()) <= 1


def test_fields_line_up_and_empty_ones_are_left_out(capsys):
    show_fields([("URL", "a"), ("A long label", None), ("Depth", 0)])
    assert capsys.readouterr().out == "URL    a\nDepth  0\n"


def test_dataclasses_and_paths_become_json(capsys):
    show_json([Problem("u", "r"), Path("p")])
    assert json.loads(capsys.readouterr().out) == [{"url": "u", "reason": "r", "found_on": None}, "p"]


@pytest.mark.parametrize(
    ("number", "text"), [(0, "0 B"), (999, "999 B"), (1500, "1.5 kB"), (999_999, "1.0 MB"), (2e12, "2.0 TB")]
)
def test_sizes_get_a_fitting_unit(number, text):
    assert amounts.size(number) == text


@pytest.mark.parametrize(("seconds", "text"), [(0.04, "0.0 s"), (59.99, "1 min 0 s"), (3725, "1 h 2 min")])
def test_times_get_fitting_units(seconds, text):
    assert amounts.duration(seconds) == text
