import json
import os
import pty
import shlex
import subprocess
import sys
from contextlib import suppress

import pytest

from archiver.cli import run
from archiver.version import VERSION
from tests.lab.command import COMMAND, archiver
from tests.lab.site import Reply, leaf, link, moved, page, png


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ARCHIVER_COMMAND", raising=False)


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": page(link("/a/", "a") + link("/old", "a") + link("/lost", "lost") + '<img src="/i.png">'),
            "/a/": page(link("/b/", "b") + '<img src="/j.png"><img src="/fake.png">'),
            "/b/": leaf("b"),
            "/old": moved("/a/"),
            "/i.png": png(),
            "/j.png": png("j"),
            "/fake.png": Reply(b"not a picture", "image/png"),
        }
    )


@pytest.fixture
def archived(site, capsys):
    assert run([site.url]) == 0
    capsys.readouterr()
    return site


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_load_neither_the_database_nor_the_client(flag):
    command = [sys.executable, "-X", "importtime", "-m", "archiver", flag]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    assert "typer" in imported
    assert not imported & {"sqlalchemy", "httpx"}


def test_version_is_printed(capsys):
    assert run(["--version"]) == 0
    assert capsys.readouterr().out == f"archiver {VERSION}\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "archiver --hostnames"),
        ("staus", "Did you mean `archiver status`?"),
        ("update", "Did you mean `archiver --update`?"),
        ("--target-folder x status", "The command comes before its options"),
        ("--hostname 127.0.0.1", "--hostnames"),
        ("--max-bytes lots", "Example: --max-bytes 1.5GiB"),
        ("--config absent.toml", "--config cannot read"),
        ("why", "Missing argument"),
        ("find 127.0.0.1 -m 0", "Example: -m 20"),
        ("find 127.0.0.1 --type bmp", "Example: --type pdf"),
    ],
)
def test_wrong_usage_is_one_line_and_exit_2(arguments, message, capsys, tmp_path):
    assert run(arguments.split()) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert not list(tmp_path.iterdir())


def test_a_missing_archive_is_one_line_and_exit_1(capsys):
    assert run(["status"]) == 1
    assert capsys.readouterr().err.count("\n") == 1


def test_the_main_job_prints_passes_to_stderr_and_the_summary_to_stdout(site, tmp_path):
    done = archiver("--hostnames", site.host, "--request-protocol", "http")
    assert done.returncode == 0, done.stderr
    assert "Pass 1: " in done.stderr
    assert "Pass " not in done.stdout
    assert f"{site.url}lost" in done.stdout
    assert "Every link that was found has been fetched." in done.stdout
    assert (tmp_path / done.stdout.rpartition("Open: ")[2].strip()).is_file()


def test_on_a_terminal_passes_are_bars_and_the_cursor_comes_back(site):
    screen, terminal = pty.openpty()
    options = {
        "stdin": terminal,
        "stdout": terminal,
        "stderr": terminal,
        "env": os.environ | {"TERM": "xterm"},
    }
    with subprocess.Popen([*COMMAND, site.url], **options) as process, os.fdopen(screen, "rb", 0) as reader:
        os.close(terminal)
        drawn = b""
        with suppress(OSError):  # how Linux ends a terminal's output
            while chunk := reader.read(4096):
                drawn += chunk
    assert process.returncode == 0
    assert "━".encode() in drawn
    assert drawn.rindex(b"\x1b[?25h") > drawn.rindex(b"\x1b[?25l")


def test_the_suggested_command_finishes_the_work(site, capsys):
    assert run(["crawl", site.url, "--max-files", "1", "--target-folder", "my site", "--json"]) == 3
    program, *arguments = shlex.split(json.loads(capsys.readouterr().out)["next_command"])
    assert (program, run(arguments)) == ("archiver", 0)


def test_a_dry_run_prints_only_urls_to_stdout(site, capsys, tmp_path):
    assert run([site.url, "--dry-run"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert f"{site.url}b/" in lines
    assert all(line.startswith(site.url) for line in lines)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("answer", "exit_code", "visits"), [("", 1, 1), ("n\n", 1, 1), ("y\n", 0, 2)])
def test_deleting_needs_a_yes_from_stdin(archived, answer, exit_code, visits, tmp_path):
    done = archiver(archived.url, "--delete-target-folder", input=answer)
    assert "[y/N]" in done.stderr
    assert (done.returncode, archived.asked["/b/"]) == (exit_code, visits)
    assert (tmp_path / "downloaded" / "index.html").is_file()


def test_status_counts_the_archive(archived, capsys):
    assert run(["status", "--json"]) == 0
    counts = json.loads(capsys.readouterr().out)
    assert counts.keys() >= {"known", "checked", "written", "redirects", "failed", "pending", "passes"}
    assert (counts["redirects"], counts["pending"]) == (1, 0)
    assert run(["status"]) == 0
    assert "Every link that was found has been fetched." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("b/", "downloaded/b/index.html"),
        ("b/", "/a/\n"),
        ("old", "Redirects to"),
        ("lost", "404"),
        ("z", "unknown"),
    ],
)
def test_why_explains_a_url(archived, target, expected, capsys):
    assert run(["why", archived.url + target]) == 0
    assert expected in capsys.readouterr().out


def test_config_shows_saved_settings_under_the_file_and_the_flags(site, capsys, tmp_path):
    assert run([site.url, "--depth", "7", "--retries", "7", "--concurrency", "7"]) == 0
    (tmp_path / "site.toml").write_text("retries = 8\nconcurrency = 8")
    capsys.readouterr()
    assert run(["config", "--config", "site.toml", "--concurrency", "9"]) == 0
    assert {"depth = 7", "retries = 8", "concurrency = 9"} <= set(capsys.readouterr().out.splitlines())


def test_what_config_prints_can_run_a_crawl(site, capsys, tmp_path):
    assert run(["config", site.url, "--exclude", "/b/*", "--target-folder", "out"]) == 0
    (tmp_path / "site.toml").write_text(capsys.readouterr().out)
    assert run(["--config", "site.toml"]) == 0
    assert (tmp_path / "out" / "a" / "index.html").is_file()
    assert not site.asked["/b/"]


def test_find_prints_valid_files_logs_visits_and_names_the_wider_search(site, capsys, tmp_path):
    (tmp_path / "log.txt").write_text("an earlier search\n")
    assert run(["find", site.url, "-t", "2", "-m", "5", "-v", "log.txt"]) == 0
    out, err = capsys.readouterr()
    assert sorted(out.split()) == [f"{site.url}i.png", f"{site.url}j.png"]
    assert "seconds" in err
    assert "--fetch-level 4" in err
    visited = (tmp_path / "log.txt").read_text().splitlines()
    assert f"{site.url}fake.png" in visited
    assert all(url.startswith(site.url) for url in visited)
    assert [path.name for path in tmp_path.iterdir()] == ["log.txt"]


def run_into_closed_pipe(stream, *arguments):
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writer}
    try:
        return archiver(*arguments, capture_output=False, **streams)
    finally:
        os.close(writer)


def test_a_closed_pipe_is_no_traceback():
    done = run_into_closed_pipe("stdout", "config")
    assert (done.returncode, done.stderr) == (141, "")


def test_the_crawl_goes_on_when_nobody_reads_its_progress(site):
    done = run_into_closed_pipe("stderr", site.url)
    assert done.returncode == 0
    assert "Every link that was found has been fetched." in done.stdout
