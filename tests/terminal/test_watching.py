import io

import pytest

from archiver.errors import SiteError, UsageError
from archiver.model.progress import PassReport, VisitReport
from archiver.settings import OutputSettings
from archiver.terminal.watching import watching


def watch_a_pass(**settings):
    with watching(OutputSettings(**settings)) as watcher:
        watcher.pass_started(PassReport(1, 2))
        watcher.visited(VisitReport("http://a.org/", "saved", 200, 1500))
        watcher.visited(VisitReport("http://a.org/x", "failed", None, 0, detail="timed out"))
        watcher.notice("Mind the gap.")
        watcher.pass_finished(PassReport(1, 2, 2, 1500, 0.3))


def test_without_a_terminal_a_pass_is_one_line_on_stderr(capsys):
    watch_a_pass()
    assert capsys.readouterr() == ("", "Mind the gap.\nPass 1: 2 of 2 URLs, 1.5 kB in 0.3 s\n")


def test_quiet_shows_nothing(capsys):
    watch_a_pass(quiet=True)
    assert capsys.readouterr() == ("", "")


def test_verbose_shows_each_visit(capsys):
    watch_a_pass(verbose=True)
    assert "200 saved    http://a.org/\n--- failed   http://a.org/x (timed out)\n" in capsys.readouterr().err


def test_logs_are_appended_to_even_when_quiet(tmp_path):
    for _ in range(2):
        watch_a_pass(quiet=True, url_log=tmp_path / "urls", log_file=tmp_path / "log")
    assert (tmp_path / "urls").read_text().split() == ["http://a.org/", "http://a.org/x"] * 2
    log = (tmp_path / "log").read_text()
    assert [log.count(text) for text in ("(timed out)", "Mind the gap.", "Pass 1")] == [2, 2, 2]


def test_the_log_says_why_a_run_ended(tmp_path):
    with pytest.raises(SiteError), watching(OutputSettings(log_file=tmp_path / "log")):
        raise SiteError("It is down.")
    assert "Error: It is down." in (tmp_path / "log").read_text()


def test_a_log_that_cannot_be_written_names_its_flag(tmp_path):
    with pytest.raises(UsageError, match="--log-file cannot write"):
        watch_a_pass(log_file=tmp_path)


@pytest.mark.parametrize(
    ("typed", "agrees"), [("y\n", True), (" YES\r\n", True), ("n\n", False), ("\n", False), ("", False)]
)
def test_only_a_yes_agrees(monkeypatch, typed, agrees):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    with watching(OutputSettings()) as watcher:
        assert watcher.confirm("Delete?") is agrees


def test_quiet_asks_no_question():
    with watching(OutputSettings(quiet=True)) as watcher:
        assert watcher.confirm("Delete?")
