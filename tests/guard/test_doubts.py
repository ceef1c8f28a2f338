"""What becomes of a doubtful answer: it is recorded, shown, and accepted or given up on."""

import pytest

from archiver import Archive, cli
from tests.lab.copies import mirror, resume, update
from tests.lab.lifelike import PATHS, articles, modern, photo, phrase, site
from tests.lab.site import Reply, link, moved, page

NOTICE = page("Your request was rejected.", "<title>Rejected</title>")
FILE = "articles/3.html"


@pytest.fixture
def doubted(night):
    night.archive(site(modern, "en", files={"/a.png": photo(1, "GOOD")}))
    night.keeps({PATHS[3]: NOTICE, "/a.png": Reply(b"Broken", "image/png")})
    return night


def run(night, capsys, *words):
    return cli.run([*words, "--target-folder", str(night.folder)]), capsys.readouterr().out


def test_the_summary_names_it_and_changes_shows_both_versions(doubted, capsys):
    code, said = run(doubted, capsys, "--update")
    assert code == 3
    assert f"{PATHS[3]}: it has lost most of its text" in said
    assert "--accept-changes" in said
    assert "has been fetched" not in said
    assert PATHS[3] in run(doubted, capsys, "changes")[1]
    said = run(doubted, capsys, "changes", PATHS[3])[1]
    assert (said.count("Doubtful"), said.count("+Your request was rejected."), said.count("-GOOD")) == (
        1,
        1,
        1,
    )
    assert Archive(doubted.folder).verify().faults == ()


def test_accepting_takes_it_and_history_keeps_the_good_copy(doubted, tmp_path):
    good = mirror(doubted.folder)
    assert resume(doubted.folder, accept_changes=True).exit_code == 0
    assert b"rejected" in mirror(doubted.folder)[FILE]
    assert mirror(doubted.folder)["a.png"] == b"Broken"
    Archive(doubted.folder).rebuild(as_of=2, output=tmp_path / "then")
    assert mirror(tmp_path / "then") == good


def test_after_three_runs_it_is_listed_as_gone_and_never_pruned(doubted):
    good = mirror(doubted.folder)
    summaries = [update(doubted.folder, prune=True, keep_versions=0) for _ in range(4)]
    assert [(summary.exit_code, summary.gone) for summary in summaries] == [(3, 0), (3, 0), (0, 2), (0, 0)]
    assert (summaries[-1].status.gone, len(summaries[-1].dead_links)) == (2, 2)
    assert mirror(doubted.folder) == good
    doubted.site.routes[PATHS[3]] = articles(modern, "en", mark="NEW")[PATHS[3]]
    assert (update(doubted.folder).status.gone, list(doubted.marked("NEW"))) == (1, [FILE])
    resume(doubted.folder, accept_changes=True)
    assert mirror(doubted.folder)["a.png"] == b"Broken"


def test_a_good_night_after_it_changes_nothing(doubted):
    doubted.site.routes |= site(modern, "en", files={"/a.png": photo(1, "GOOD")})
    summary = update(doubted.folder)
    assert (summary.exit_code, summary.changed, summary.files_written) == (0, 0, 0)


def test_web_archives_leave_it_out(doubted, tmp_path):
    Archive(doubted.folder).export_warc(tmp_path / "a.warc")
    assert b"rejected" not in (tmp_path / "a.warc").read_bytes()


def in_theme(path):
    return modern("en", phrase("en", path), "<p>The text could not be loaded. Please try again later.</p>")


def test_look_alikes_far_apart_in_a_run_are_taken_back(night):
    night.archive(site(modern, "en"))
    good = mirror(night.folder)
    night.site.routes |= {path: in_theme(path) for path in PATHS[:3]}
    assert update(night.folder, max_files=2, concurrency=1).changed == 2
    summary = resume(night.folder, verify_downloaded=True)
    assert (summary.exit_code, summary.changed, summary.doubtful_count, summary.faults) == (3, 0, 3, ())
    assert mirror(night.folder) == good


def test_a_notice_that_was_caught_on_three_pages_is_still_caught_on_one(night):
    night.archive(site(modern, "en"))
    night.keeps({path: in_theme(path) for path in PATHS[:3]})
    assert night.keeps(site(modern, "en") | {PATHS[0]: in_theme(PATHS[0])}).doubtful_count == 1


def test_the_links_of_a_doubtful_page_are_not_followed(night):
    night.archive(site(modern, "en"))
    night.keeps({PATHS[0]: page("Rejected. " + link("/help", "help"))})
    assert "/help" not in night.site.asked


def test_pruning_follows_a_redirect_from_a_gone_page(night):
    night.archive({"/": page(link("/a/", "a") + link("/b/", "b")), "/a/": page("A"), "/b/": page("B")})
    night.site.routes |= {"/a/": moved("/both/"), "/b/": moved("/both/"), "/c/": page("NEW c")}
    night.site.routes["/both/"] = page("NEW " + link("/c/", "c"))
    assert update(night.folder, prune=True).pruned == 2
    assert night.marked("NEW").keys() == {"both/index.html", "c/index.html"}


def test_a_notice_where_a_redirect_was_does_not_take_its_links(night):
    redirect = {"/start": moved(PATHS[0])}
    night.archive(site(modern, "en", files=redirect))
    good = mirror(night.folder)
    night.keeps({"/start": NOTICE})
    assert mirror(night.folder) == good
    night.takes(redirect)
    assert mirror(night.folder) == good
    night.takes({"/start": modern("en", "Start here", "<p>NEW: what to read first.</p>")})
