"""Progress without a terminal."""

from archiver.model.progress import PassReport, Watcher
from archiver.terminal import amounts
from archiver.terminal.output import tell


class Display(Watcher):
    """Shows no progress, only the lines that it is handed."""

    def notice(self, text: str) -> None:
        tell(text)

    def close(self) -> None:
        """Give the screen back. The next pass takes it again."""


class PlainDisplay(Display):
    """One line a pass."""

    def pass_finished(self, report: PassReport) -> None:
        tell(pass_line(report))


def pass_line(report: PassReport) -> str:
    return (
        f"Pass {report.number}: {report.visited:,} of {amounts.count(report.total, 'URL')}, "
        f"{amounts.size(report.bytes)} in {amounts.duration(report.seconds)}"
    )
