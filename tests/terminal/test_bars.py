import io

import pytest
from rich.console import Console

from archiver.model.progress import PassReport, VisitReport
from archiver.terminal.bars import BarDisplay

VISIT = VisitReport("http://a.org/", "saved", 200, 1000)


def screen(width=80):
    """A display, and what it leaves behind: off a terminal, rich prints only the lines that stay."""
    text = io.StringIO()
    display = BarDisplay(Console(file=text, width=width, soft_wrap=True, force_terminal=False))
    return display, lambda: [line for line in text.getvalue().splitlines() if line]


def run_pass(display, number, total, visited):
    display.pass_started(PassReport(number, total))
    for _ in range(visited):
        display.visited(VISIT)
    display.pass_finished(PassReport(number, total, visited, visited * 1000, 0.5))


def test_finished_passes_stay_with_their_figures():
    display, lines = screen()
    run_pass(display, 1, 1, 1)
    run_pass(display, 2, 2000, 1500)
    display.close()
    first, second = lines()
    assert first.startswith("Pass 1 ")
    assert second.split()[-7:] == ["1,500/2,000", "1.5", "MB", "3.0", "MB/s", "0.5", "s"]


def test_a_thousand_passes_fit_on_one_screen_and_all_are_counted():
    display, lines = screen()
    for number in range(1, 1001):
        run_pass(display, number, 1, 1)
    display.close()
    assert len(lines()) < 24
    assert lines()[-1].startswith("Pass 513-1000")
    assert "488/488" in lines()[-1]


@pytest.mark.parametrize("width", [40, 60, 80, 200])
def test_a_bar_is_one_line_at_any_width(width):
    display, lines = screen(width)
    run_pass(display, 1, 0, 0)
    display.close()
    [line] = lines()
    assert len(line) <= width


def test_a_notice_is_never_markup():
    display, lines = screen()
    display.notice("[/bold] :smile: \x1b[2J")
    assert lines() == ["[/bold] :smile: \\x1b[2J"]
