"""The first release's import path of the progress types. They are in `archiver.model.progress`."""

from archiver.model.progress import Ending, PassReport, Problem, Status, Summary, VisitReport, Watcher

__all__ = ["Ending", "PassReport", "Problem", "Status", "Summary", "VisitReport", "Watcher"]
