"""`archiver restore` undoes what no rule can see, and holds until the site answers differently."""

import json

import pytest

from archiver import Archive, UsageError, cli
from tests.lab.copies import crawl, mirror, update
from tests.lab.site import NOT_FOUND, Reply, link, moved, page, png

NAMES = ("apple", "birch", "cedar")


def post(name, extra=""):
    return page(f"<p>All about the {name} and how it grows.</p><img src=/{name}.png>{extra}")


def good_site():
    posts = {f"/{name}/": post(name) for name in NAMES} | {f"/{name}.png": png(name) for name in NAMES}
    return posts | {"/": page("".join(link(f"/{name}/", name) for name in NAMES))}


def spam(words="SPAM"):
    hacked = {f"/{name}/": post(name, link("/pills/", words)) for name in NAMES}
    return hacked | {"/pills/": page(words), "/apple.png": png(words)}


@pytest.fixture
def hacked(serve, tmp_path):
    """A site whose second run took spam, with the mirror of its first."""
    site = serve(good_site())
    crawl(site, tmp_path)
    good = mirror(tmp_path)
    site.routes |= spam()
    summary = update(tmp_path)
    assert (summary.exit_code, summary.rewritten_pages) == (0, 3)
    return site, good


def spammed(folder):
    return {name for name, data in mirror(folder).items() if b"SPAM" in data}


def test_the_whole_mirror_comes_back_and_stays_while_the_site_says_the_same(hacked, tmp_path):
    _, good = hacked
    restored = Archive(tmp_path).restore(as_of=1)
    assert (restored.run, len(restored.restored), len(restored.removed)) == (3, 4, 1)
    assert mirror(tmp_path) == good
    summary = update(tmp_path, prune=True, keep_versions=0, verify_downloaded=True)
    assert (summary.exit_code, summary.changed, mirror(tmp_path)) == (0, 0, good)
    assert (update(tmp_path).changed, mirror(tmp_path)) == (0, good)


def test_noise_in_the_overruled_version_is_no_new_answer(serve, tmp_path):
    site = serve(good_site())
    crawl(site, tmp_path)
    site.routes["/apple/"] = lambda request: post("apple", f"SPAM<!-- took {request.earlier} ms -->")
    update(tmp_path)
    Archive(tmp_path).restore(as_of=1)
    assert (update(tmp_path).changed, spammed(tmp_path)) == (0, set())


def test_the_next_change_of_the_site_is_taken(hacked, tmp_path):
    site, _ = hacked
    Archive(tmp_path).restore(as_of=1)
    site.routes |= {
        "/apple/": post("apple", "cleaned " + link("/pills/", "now honest")),
        "/birch/": post("birch"),
    }
    update(tmp_path)
    assert b"cleaned" in mirror(tmp_path)["apple/index.html"]
    assert spammed(tmp_path) == {"pills/index.html"}
    site.routes |= spam()
    update(tmp_path)
    assert "birch/index.html" in spammed(tmp_path)


def test_a_sitemap_does_not_bring_a_removed_page_back(hacked, tmp_path):
    site, good = hacked
    listing = b"<urlset><url><loc>http://HOST/pills/</loc></url></urlset>"
    site.routes["/sitemap.xml"] = Reply(listing, "application/xml")
    Archive(tmp_path).restore(as_of=1)
    update(tmp_path)
    assert mirror(tmp_path) == good


@pytest.mark.parametrize(
    ("chosen", "cleaned"),
    [
        (["/birch/"], {"birch/index.html"}),
        (["*.png", "cedar/"], {"apple.png", "cedar/index.html"}),
        (["/pills/"], {"pills/index.html"}),
    ],
)
def test_only_the_chosen_urls_change(hacked, tmp_path, chosen, cleaned):
    before = spammed(tmp_path)
    Archive(tmp_path).restore(chosen, as_of=1)
    assert before - spammed(tmp_path) == cleaned
    assert update(tmp_path, verify_downloaded=True).exit_code == 0
    assert before - spammed(tmp_path) == cleaned


def test_a_restore_is_a_run_that_can_be_undone_and_rebuilt(hacked, tmp_path, tmp_path_factory):
    _, good = hacked
    archive, spoilt = Archive(tmp_path), mirror(tmp_path)
    archive.restore(as_of=1)
    archive.restore(as_of=2)
    assert mirror(tmp_path) == spoilt
    assert (update(tmp_path).changed, mirror(tmp_path)) == (0, spoilt)
    for run, expected in {1: good, 2: spoilt, 3: good, 4: spoilt}.items():
        then = tmp_path_factory.mktemp("then")
        archive.rebuild(as_of=run, output=then)
        assert mirror(then) == expected, run


def test_pruned_and_moved_pages_come_back_with_their_pictures(serve, tmp_path):
    site = serve(good_site())
    crawl(site, tmp_path)
    good = mirror(tmp_path)
    site.routes |= {"/apple/": NOT_FOUND, "/birch/": moved("/tree/"), "/tree/": post("birch")}
    assert update(tmp_path, prune=True).pruned == 2
    Archive(tmp_path).restore(["/apple/"], as_of=1)
    assert mirror(tmp_path)["apple.png"] == good["apple.png"]
    Archive(tmp_path).restore(as_of=1)
    assert mirror(tmp_path) == good
    update(tmp_path, prune=True)
    assert mirror(tmp_path) == good


def test_a_dropped_version_is_named_and_the_rest_restored(hacked, tmp_path):
    site, _ = hacked
    site.routes["/birch/"] = post("birch", "MORE SPAM")
    update(tmp_path, keep_versions=1)
    restored = Archive(tmp_path).restore(as_of=1)
    assert (restored.exit_code, restored.missing) == (3, (f"{site.url}birch/",))
    assert spammed(tmp_path) == {"birch/index.html"}


@pytest.mark.parametrize("chosen", ["/nowhere/", "/nowhere/*", "re:("])
def test_a_choice_that_names_nothing_is_refused(hacked, tmp_path, chosen):
    with pytest.raises(UsageError):
        Archive(tmp_path).restore([chosen], as_of=1)
    assert Archive(tmp_path).status().runs == 2


def test_the_summary_points_to_the_command_which_says_what_it_did(serve, tmp_path, capsys):
    site = serve(good_site())
    crawl(site, tmp_path)
    site.routes |= spam()
    where = ["--target-folder", str(tmp_path)]
    assert cli.run(["--update", *where]) == 0
    assert "archiver restore --as-of 1 " in capsys.readouterr().out
    assert cli.run(["restore", *where]) == 2
    assert cli.run(["restore", "--as-of", "1", *where]) == 0
    assert "Restored 4 URLs as of run 1." in capsys.readouterr().out
    assert cli.run(["restore", "--as-of", "1", "--json", *where]) == 0
    assert json.loads(capsys.readouterr().out)["run"] is None
