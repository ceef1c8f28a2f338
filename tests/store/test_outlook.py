"""The verdict says only what was shown, and what will stop working when the site is gone."""

import json
import time

import pytest

from archiver import Archive, cli
from archiver.model.checks import Check, Fault, FaultKind, NeedKind, Place, Sample, Screenshots, ServerNeed
from archiver.store import checks
from archiver.store.folder import open_for_reading
from tests.lab.copies import crawl, update
from tests.lab.site import Reply, leaf, link, page

HEAD = """<link rel=stylesheet href=/theme/s.css><link rel=stylesheet href="https://fonts.example/css?f=A">
<script src="https://cdn.example/menu.js"></script>"""
BODY = """<img src=/theme/a.png><img src="https://cdn.example/a.jpg"><img src="https://cdn.example/b.jpg">
<iframe src="https://video.example/embed/7"></iframe><video src=/live.mpd></video>
<a href="https://other.example/">another site</a><a href=/private/>private</a><a href=/join>join</a>
<form method=POST action=/send></form>"""
ROUTES = {
    "/": page(BODY, HEAD),
    "/robots.txt": Reply(b"User-agent: *\nDisallow: /theme/\nDisallow: /private/", "text/plain"),
    "/live.mpd": Reply(b"<MPD>", "application/dash+xml"),
    "/join": page('<form method=post action="https://letters.example/"></form><form action=/join></form>'),
}


def said(folder, capsys, *words):
    cli.run([*words, "--target-folder", str(folder)])
    return capsys.readouterr().out


def save_check(folder, url, **fields):
    with open_for_reading(folder) as store:
        samples = (Sample(url, "index.html", 1),)
        check = Check(time.time(), 1, checks.mirror_state(store), False, 1, 1, 1, samples, **fields)
        checks.save(store, check, {url: Screenshots(b"live", b"copy")})


def test_losses_are_counted_and_listed_worst_first(serve, tmp_path):
    losses = crawl(serve(ROUTES), tmp_path).outlook.losses
    assert [(loss.kind, loss.count, loss.flag) for loss in losses] == [
        ("robots-styles", 1, "--no-robots"),
        ("robots-pages", 1, "--no-robots"),
        ("robots-files", 1, "--no-robots"),
        ("outside-styles", 1, "--external-assets"),
        ("outside-pictures", 2, "--external-assets"),
        ("streams", 1, None),
        ("outside-players", 1, None),
        ("outside-fonts", 1, "--external-assets"),
        ("forms", 1, None),
    ]
    assert losses[4].examples == ("cdn.example",)


@pytest.mark.parametrize("command", ["--reuse-target-folder", "status", "verify"])
def test_each_verdict_names_the_losses_and_the_next_command(serve, tmp_path, capsys, command):
    crawl(serve(ROUTES), tmp_path)
    text = said(tmp_path, capsys, command)
    assert "Pictures that come from other hosts: 2 (cdn.example)" in text
    assert "--reuse-target-folder --no-robots" in text
    assert "No browser has tried the copy" in text
    assert " check --target-folder" in text
    assert json.loads(said(tmp_path, capsys, command, "--json"))["outlook"]["trial"] == "none"


def test_a_plain_site_needs_no_check_and_loses_nothing(serve, tmp_path, capsys):
    crawl(serve({"/": page(link("/a", "a")), "/a": leaf("a")}), tmp_path)
    assert said(tmp_path, capsys, "status").endswith("has been fetched.\nNo browser has tried the copy.\n")


def test_the_software_of_the_site_says_what_needs_it(serve, tmp_path):
    summary = crawl(serve({"/": page("", '<meta name=generator content="WordPress 6.5">')}), tmp_path)
    assert "new comments" in summary.outlook.losses[0].what


def test_a_check_counts_until_the_mirror_changes(serve, tmp_path):
    site, archive = serve({"/": page("first<script>go()</script>")}), Archive(tmp_path)
    assert crawl(site, tmp_path).outlook.needs_check
    save_check(tmp_path, site.url, needs_server=(ServerNeed(NeedKind.SEARCH, site.url, site.url),))
    outlook = update(tmp_path).outlook
    assert (outlook.trial, outlook.needs_check, outlook.losses[0].kind) == ("passed", False, "search")
    site.routes["/"] = page("first and second<script>go()</script>")
    update(tmp_path)
    assert (archive.outlook().trial, archive.outlook().needs_check) == ("outdated", True)


def test_the_report_opens_with_the_losses_and_shows_both_sides_of_a_check(serve, tmp_path, capsys):
    site, folder = serve(ROUTES), tmp_path / "copy"
    crawl(site, folder)
    fault = Fault(
        FaultKind.DEAD_CONTROL, site.url, Place.SERVE, "clicking <b>Menu", "nothing", "Try `--render`."
    )
    save_check(folder, site.url, faults=(fault,))
    said(folder, capsys, "report", "--output", str(tmp_path / "report.html"))
    report = (tmp_path / "report.html").read_text()
    parts = [
        "A browser saw faults",
        "What will stop working",
        "clicking &lt;b&gt;Menu",
        'alt="The live site"',
    ]
    assert [report.index(part) for part in parts] == sorted(report.index(part) for part in parts)
    assert "Try <code>--render</code>." in report
    assert "saw 1 fault" in said(folder, capsys, "verify")
