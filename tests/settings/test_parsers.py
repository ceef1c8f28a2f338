from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from archiver.settings import parsers


@pytest.mark.parametrize(
    ("written", "size"),
    [
        ("5000", 5000),
        (5000, 5000),
        ("10kb", 10_000),
        (" 50 MB ", 50_000_000),
        ("1.5GiB", 3 * 2**29),
        ("200k/s", 200_000),
    ],
)
def test_sizes_are_read_as_people_write_them(written, size):
    assert parsers.size(written) == size


@pytest.mark.parametrize(
    ("written", "seconds"),
    [("90", 90), (0.5, 0.5), ("250ms", 0.25), ("2H", 7200), ("1h 30m", 5400), ("7 days", 604_800), ("0", 0)],
)
def test_times_are_read_as_people_write_them(written, seconds):
    assert parsers.duration(written) == seconds


@pytest.mark.parametrize(
    ("read", "written"),
    [
        *[(parsers.size, bad) for bad in ("", "0", "-5", "1,5 MB", "10 parsecs", "inf", True)],
        *[(parsers.duration, bad) for bad in ("", "soon", "-1s", "1 30m", "1:30", "1,5s")],
        *[(parsers.whole(1, 9), bad) for bad in ("0", "10", "1.5", "many", True)],
        *[(parsers.rate, bad) for bad in ("0", "2kb", "nan")],
        (parsers.positive_duration, "0s"),
        (parsers.switch, "false"),
        (parsers.path, " "),
        (parsers.pattern, "!re:("),
        (parsers.priority, "pdf"),
        (parsers.header_line, "X-A: b\r\nX-C: d"),
        (parsers.user_agent, "two\nlines"),
        (parsers.cookie, "=value"),
        (parsers.credentials, "user"),
        (parsers.one_of("http", "https"), "gopher"),
        (parsers.each(), [1]),
    ],
)
def test_an_unclear_value_is_refused_rather_than_guessed(read, written):
    with pytest.raises(ValueError, match=r"^it "):
        read(written)


def test_lists_lose_blanks_and_repeats():
    assert parsers.each(commas=True)(["a, b,", "a c", ""]) == ("a", "b", "c")


def test_a_pattern_keeps_its_commas():
    assert parsers.each(parsers.pattern)("re:a{1,2}") == ("re:a{1,2}",)


def test_a_tilde_is_the_home_folder():
    assert parsers.path("~/site") == Path.home() / "site"


@given(st.integers(1, 10**6), st.sampled_from(sorted(parsers.SIZE_UNITS)), st.sampled_from(["", " "]))
def test_a_size_is_its_number_times_its_unit(number, unit, space):
    assert parsers.size(f"{number}{space}{unit.upper()}") == number * parsers.SIZE_UNITS[unit]
