"""Progress without a terminal."""

from archiver.model.progress import PassReport, Watcher
from archiver.terminal import amounts
from archiver.terminal.output import tell


class Display(Watcher):
    """A watcher that prints notices and shows no progress. Subclasses add the progress."""

    def notice(self, text: str) -> None:
        tell(text)

    def close(self) -> None:
        """Stop any animation, so that other text can be printed. The next pass starts it again."""


class PlainDisplay(Display):
    """A display that prints one line for each pass."""

    def pass_finished(self, report: PassReport) -> None:
        tell(pass_line(report))


def pass_line(report: PassReport) -> str:
    return (
        f"Pass {report.number}: {report.visited:,} of {amounts.count(report.total, 'URL')}, "
        f"{amounts.size(report.bytes)} in {amounts.duration(report.seconds)}"
    )
