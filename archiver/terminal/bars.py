"""Progress on a terminal: one bar a pass. A visit only adds to counters, which rich redraws on a timer."""

import sys
import time
from dataclasses import dataclass, field

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from archiver.model.progress import PassReport, VisitReport
from archiver.terminal import amounts
from archiver.terminal.display import Display
from archiver.terminal.output import safe

# After this many, each bar covers as many passes as all the bars before it, so 1,000 passes take 22 lines.
PASSES_WITH_OWN_BAR = 16
WIDEST = 100
SPARE = 4  # for the terminal's echo of two Ctrl-Cs, which would otherwise wrap and leave a stale bar
NARROW = 72  # below this there is no room for the rate


@dataclass
class Bar:
    """The counts of one bar, which covers one pass or several. `ended` sums the passes that are over."""

    first: int
    last: int
    passes: int = 0
    ended: PassReport = field(default_factory=lambda: PassReport(0, 0))
    total: int = 0
    visited: int = 0
    bytes: int = 0
    began: float = field(default_factory=time.monotonic)

    def start(self, report: PassReport) -> None:
        self.last = report.number
        self.total = self.ended.total + report.total

    def finish(self, report: PassReport) -> None:
        # The report replaces the live counts, which include the late visits of earlier passes.
        self.passes += 1
        self.total = self.ended.total + report.total
        self.visited = self.ended.visited + report.visited
        self.bytes = self.ended.bytes + report.bytes
        seconds = self.ended.seconds + report.seconds
        self.ended = PassReport(report.number, self.total, self.visited, self.bytes, seconds)

    @property
    def label(self) -> str:
        return f"Pass {self.first}" if self.first == self.last else f"Pass {self.first}-{self.last}"


class BarDisplay(Display):
    """A display that animates the current pass's bar, and leaves finished bars on the screen."""

    def __init__(self, console: Console | None = None) -> None:
        self._console = console or Console(stderr=True, soft_wrap=True, highlight=False)
        self._live: Live | None = None
        self._bar: Bar | None = None
        self._passes_shown = 0
        self._written: tuple[int, int] | None = None

    def pass_started(self, report: PassReport) -> None:
        self._written = None
        self._bar = self._bar or Bar(report.number, report.number)
        self._bar.start(report)
        self._start_live()

    def visited(self, report: VisitReport) -> None:
        if bar := self._bar:
            bar.visited += 1
            bar.bytes += report.bytes

    def pass_finished(self, report: PassReport) -> None:
        if bar := self._bar:
            bar.finish(report)
            if self._passes_shown < PASSES_WITH_OWN_BAR or bar.passes >= self._passes_shown:
                self._finish_bar()

    def writing(self, done: int, total: int) -> None:
        self._finish_bar()
        self._written = done, total
        self._start_live()

    def notice(self, text: str) -> None:
        self._console.print(Text(safe(text)))

    def close(self) -> None:
        self._finish_bar()
        self._written = None
        if self._live:
            self._live.stop()
            self._live = None

    def _start_live(self) -> None:
        if self._live is None:
            self._live = Live(
                console=self._console,
                get_renderable=self._live_row,
                refresh_per_second=8,
                transient=True,
                redirect_stdout=sys.stdout.isatty(),  # results that go to a pipe must stay there
            )
            self._live.start(refresh=True)

    def _finish_bar(self) -> None:
        bar, self._bar = self._bar, None
        if bar is None:
            return
        if self._live:
            self._live.refresh()  # or the stale live row would be drawn again under the finished one
        self._passes_shown += bar.passes
        seconds = bar.ended.seconds or time.monotonic() - bar.began
        self._console.print(self._pass_row(bar, seconds, amounts.duration(seconds)))

    def _live_row(self) -> RenderableType:
        if bar := self._bar:
            seconds = time.monotonic() - bar.began
            left = seconds * max(bar.total - bar.visited, 0) / bar.visited if bar.visited else None
            return self._pass_row(bar, seconds, "" if left is None else f"{_clock(left)} left")
        if written := self._written:
            return self._row("Writing", *written)
        return ""

    def _pass_row(self, bar: Bar, seconds: float, timing: str) -> Table:
        rate = f"{amounts.size(bar.bytes / seconds)}/s" if seconds > 0 else ""
        return self._row(bar.label, bar.visited, bar.total, amounts.size(bar.bytes), rate, timing)

    def _row(
        self, label: str, done: int, total: int, size: str = "", rate: str = "", timing: str = ""
    ) -> Table:
        width = min(self._console.width - SPARE, WIDEST)
        done = min(done, total)
        figures = [
            (f"{done:,}/{total:,}", 15, ""),
            (size, 8, "green"),
            (rate, 10, "blue"),
            (timing, 12, "cyan"),
        ]
        if width < NARROW:
            del figures[2]
        row = Table.grid(padding=(0, 1))
        row.width = width
        row.expand = True
        row.add_column(width=13, style="bold", no_wrap=True)
        row.add_column(ratio=1)
        for _, room, style in figures:
            row.add_column(width=room, style=style, justify="right", no_wrap=True)
        row.add_row(label, ProgressBar(total or 1, done if total else 1), *(text for text, _, _ in figures))
        return row


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
