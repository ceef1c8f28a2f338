from datetime import UTC, date, datetime

import pytest

from archiver.errors import FolderError, MissingFilesError, UsageError
from archiver.history.rebuilding import rebuild
from archiver.mirror.verifying import verify_archive
from archiver.offline.as_of import run_as_of
from archiver.store.runs import Run
from tests.history.snapshots import add_snapshot
from tests.lab.site import css, leaf, link, moved, page, png


def front(*targets):
    return page("".join(link(target, target) for target in targets) + '<img src="/logo.png">')


SMALL = {"/": front("/a"), "/a": leaf("a1"), "/logo.png": png("one")}


def test_every_run_comes_back_as_its_mirror_was(crawl, tmp_path):
    pages = ["/edited", "/lost", "/mover", "/hop", "/away", "/late", "/retired"]
    copy = crawl(
        {
            "/": front(*pages, "/unlinked"),
            "/edited": page(link("/unlinked", "u") + '<img src="/first.png">'),
            "/first.png": png("first"),
            "/logo.png": png("one"),
            "/hop": moved("/edited#top"),
            "/away": moved("http://127.0.0.2:9/elsewhere"),
            **{name: leaf(name) for name in ("/lost", "/mover", "/unlinked", "/retired")},
        }
    )
    mirrors = [copy.files()]
    second = {
        "/": front(*pages),
        "/edited": leaf("edited again"),
        "/mover": moved("/arrived"),
        "/arrived": leaf("/mover"),
        "/hop": moved("/arrived#middle"),
        "/late": leaf("late"),
        "/retired": moved("/"),
        "/logo.png": png("two"),
    }
    copy.update(second, gone=["/lost"])
    mirrors.append(copy.files())
    copy.update({"/logo.png": png("three")}, prune=True)
    mirrors.append(copy.files())
    copy.update({"/": front(*pages, "/unlinked"), "/mover": leaf("back"), "/hop": leaf("a page now")})
    mirrors.append(copy.files())
    copy.update({"/logo.png": png("one"), "/away": leaf("home again")})
    mirrors.append(copy.files())

    assert "unlinked/index.html" in mirrors[1].keys() - mirrors[2].keys()
    for run, mirror in enumerate(mirrors, 1):
        output = tmp_path / f"run-{run}"
        assert copy.command("rebuild", "--as-of", run, "--output", output) == 0
        assert copy.files(output) == mirror, f"run {run}"
        assert not (output / ".archiver").exists()
    assert copy.files() == mirrors[-1]
    assert verify_archive(copy.folder).exit_code == 0


def test_urls_that_have_since_parted_each_show_their_body_of_then(crawl, tmp_path):
    styles = '<link rel="stylesheet" href="/s.css?v=1"><link rel="stylesheet" href="/s.css?v=2">'
    copy = crawl({"/": page("", styles), "/s.css?v=1": css("a{}"), "/s.css?v=2": css("a{}")})
    copy.update({"/s.css?v=2": css("b{}")})
    rebuild(copy.folder, as_of=1, output=tmp_path / "then")
    then = copy.files(tmp_path / "then")
    sheets = {name: body for name, body in then.items() if name.endswith(".css")}
    assert set(sheets.values()) == {b"a{}"}
    assert all(name.encode() in then["index.html"] for name in sheets)


def test_a_snapshot_is_what_a_past_mirror_shows(crawl, tmp_path):
    copy = crawl(SMALL)
    add_snapshot(copy.folder, f"{copy.url}a", '<p>rendered</p><img src="/logo.png">')
    copy.update({"/a": leaf("a2")})
    rebuild(copy.folder, as_of=1, output=tmp_path / "then")
    assert b'<p>rendered</p><img src="../logo.png">' in copy.files(tmp_path / "then")["a/index.html"]


def test_output_alone_is_a_clean_copy_and_its_edits_are_not_remembered(crawl, tmp_path):
    copy = crawl(SMALL)
    whole = copy.files()
    (copy.folder / "notes.txt").write_text("mine")
    (copy.folder / "index.html").write_text("edited")
    rebuild(copy.folder, output=tmp_path / "clean")
    rebuild(copy.folder, output=tmp_path / "marked", banner="Old")
    assert copy.files(tmp_path / "clean") == whole
    assert b"Old</div>" in copy.files(tmp_path / "marked")["index.html"]
    assert copy.files()["index.html"] == b"edited"
    assert rebuild(copy.folder).banner is None


def test_a_dropped_version_stops_it_unless_gaps_are_allowed(crawl, tmp_path):
    copy = crawl(SMALL)
    copy.update({"/a": leaf("a2")})
    copy.update({"/a": leaf("a3")}, keep_versions=1)
    with pytest.raises(MissingFilesError, match=f"dropped what run 1 had of {copy.url}a"):
        rebuild(copy.folder, as_of=1, output=tmp_path / "then")
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]

    assert copy.command("rebuild", "--as-of", 1, "--output", tmp_path / "then", "--allow-gaps") == 3
    then = copy.files(tmp_path / "then")
    assert sorted(then) == ["index.html", "logo.png"]
    assert f'href="{copy.url}a"'.encode() in then["index.html"]
    assert rebuild(copy.folder, as_of=2, output=tmp_path / "later").missing == ()


def test_a_rotted_earlier_file_is_named_and_not_copied(crawl, tmp_path):
    copy = crawl(SMALL)
    copy.update({"/logo.png": png("two")})
    (old,) = (copy.folder / ".archiver/files").iterdir()
    old.write_bytes(old.read_bytes()[::-1])
    with pytest.raises(MissingFilesError, match=f"{copy.url}logo.png is missing or damaged"):
        rebuild(copy.folder, as_of=1, output=tmp_path / "then")
    assert not (tmp_path / "then").exists()


def test_the_output_is_never_a_full_folder_or_the_archive(crawl, tmp_path):
    copy = crawl(SMALL)
    with pytest.raises(UsageError, match="--as-of needs --output"):
        rebuild(copy.folder, as_of=1)
    with pytest.raises(FolderError, match="is not empty"):
        rebuild(copy.folder, output=tmp_path)
    with pytest.raises(UsageError, match="part of the archive"):
        rebuild(copy.folder, output=copy.folder / ".archiver/tmp")


RUNS = [
    Run(number, False, 1, datetime(2024, 5, day, 12, 0, 0, 500, UTC).timestamp())
    for number, day in ((1, 1), (2, 10), (3, 20))
]


@pytest.mark.parametrize(
    ("when", "run"),
    [
        ("2", 2),
        ("2024-05-10", 2),
        ("20240509", 1),
        ("2024-05-10T11:59", 1),
        ("2024-05-10T12:00:00+00:00", 2),
        ("2024-05-10 13:00+02:00", 1),
        (date(2030, 1, 1), 3),
    ],
)
def test_a_date_means_the_last_run_begun_by_then(when, run):
    assert run_as_of(RUNS, when).id == run


@pytest.mark.parametrize(
    ("when", "message"),
    [("0", "has runs 1 to 3"), ("2024-04-30", "The first began at 2024-05-01"), ("May", "neither a run nor")],
)
def test_a_time_that_names_no_run_is_explained(when, message):
    with pytest.raises(UsageError, match=message):
        run_as_of(RUNS, when)
