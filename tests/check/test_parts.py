"""The parts of a check that need no browser."""

import pytest

from archiver import Archive, UsageError
from archiver.check.controls import Controls
from archiver.check.live import may_change_the_site
from archiver.check.model import OPENING, Action, Miss, Request, Sight, Step, Verb, Why, Width
from archiver.check.sampling import Templates, spread
from archiver.check.words import lacks, words_of
from archiver.model.checks import Check, Fault, FaultKind, Place
from archiver.store.folder import open_for_reading
from archiver.terminal.checking import check_lines
from tests.lab.copies import crawl
from tests.lab.site import link, page


def test_samples_cover_each_template_and_a_page_with_an_unusual_part(serve, tmp_path):
    posts = {f"/posts/{n}/": page(f"<main><article><p>Post {n}</p></article></main>") for n in range(30)}
    for n, part in ((7, "<video></video>"), (11, "<details></details>"), (13, "<iframe></iframe>")):
        posts[f"/posts/{n}/"] = page(f"<main><article><p>Post {n} {part}</p></article></main>")
    tags = {f"/tags/{n}/": page(f"<section><div>Tag {n}</div></section>") for n in range(9)}
    front = page("".join(link(url, "page") for url in ["/index.html", *posts, *tags]))
    site = serve({"/": front, "/index.html": front, **posts, **tags})
    crawl(site, tmp_path, trap_guard=False)
    with open_for_reading(tmp_path) as store:
        templates = Templates(store, site.url)
        paths = [sample.url.removeprefix(site.url) for sample in templates.samples(2)]
        assert sorted(len(template.pages) for template in templates.all) == [1, 9, 30]
        assert paths[0] == ""
        assert {path for path in paths if "posts" in path} == {f"posts/{n}/" for n in (7, 11, 13, 29)}
        assert sum("tags" in path for path in paths) == 2
        assert len(templates.samples(None)) == 40


def test_any_beginning_of_a_spread_covers_the_whole():
    assert spread(range(9))[:5] == [8, 0, 4, 2, 6]
    assert all(sorted(spread(range(size))) == list(range(size)) for size in range(20))


@pytest.mark.parametrize(
    ("target", "kind", "is_refused"),
    [
        ("/logout", "Fetch", True),
        ("/user/sign-out.php", "Image", True),
        ("/shop/?add-to-cart=7", "Page", True),
        ("/cart/add?id=7", "XHR", True),
        ("/index.php?action=delete&id=7", "XHR", True),
        ("/how-to-remove-stains/", "Page", False),
        ("/icons/delete.svg", "Image", False),
        ("/chunks/logout.js", "Script", False),
    ],
)
def test_addresses_that_look_like_orders_are_told_from_files_and_articles(target, kind, is_refused):
    url = f"http://a.org{target}"
    assert may_change_the_site(Request(url, kind, "http://a.org/"), url) is is_refused


def worked(controls, offered, wanted_by, page="a"):
    """The keys of the controls that are worked, if each asks for the file that `wanted_by` names."""
    steps = [Step(OPENING, Sight(), Sight())]
    while action := controls.choose(offered, steps, (page, Width.DESKTOP), only_productive=False):
        url = wanted_by(action.key)
        misses = (Miss(url, Request(url, "Fetch", page), Why.WANTED, ""),) if url else ()
        steps.append(Step(action, Sight(), Sight(), misses))
        controls.note(steps[-1])
    return list(dict.fromkeys(step.action.key for step in steps[1:]))


def test_a_gallery_is_worked_through_only_while_each_picture_needs_a_file():
    gallery = [Action(Verb.CLICK, str(n), "Picture", "gallery") for n in range(20)]
    assert len(worked(Controls(2), gallery, lambda key: None)) == 3
    assert len(worked(Controls(2), gallery, lambda key: "lightbox.js")) == 3
    assert len(worked(Controls(2), gallery, lambda key: f"{key}.json")) == 20


def test_a_shared_menu_is_worked_on_few_pages_and_log_out_on_none():
    offered = [Action(Verb.CLICK, "menu", "Menu", "nav"), Action(Verb.CLICK, "out", "Log out", "account")]
    controls = Controls(2)
    assert [worked(controls, offered, lambda key: None, page) for page in "abca"] == [
        ["menu"],
        ["menu"],
        [],
        ["menu"],
    ]


def test_texts_are_compared_without_numbers_and_also_where_there_are_no_spaces():
    assert words_of("At 12:30 the Tide 写真") == {"at", "the", "tide", "写", "真"}
    assert lacks(words_of("a b c d e"), words_of("a b"), 0.6) == {"c", "d", "e"}
    assert not lacks(words_of("a b c d e f"), words_of("a b c"), 0.6)


@pytest.mark.parametrize("text", ["ไทย", "ລາວ", "ကခဂ", "កខគ"])
def test_each_letter_of_an_unspaced_script_is_a_word(text):
    assert words_of(text) == set(text)


@pytest.mark.parametrize("arguments", [{"pages": 0}, {"pages": "some"}, {"depth": 2}])
def test_wrong_options_are_refused(tmp_path, arguments):
    with pytest.raises(UsageError, match=r"pages|depth"):
        Archive(tmp_path).check(**arguments)


def test_a_dry_run_cannot_be_checked(tmp_path):
    with pytest.raises(UsageError, match="--dry-run"):
        Archive(tmp_path).crawl(hostnames="127.0.0.1:9", dry_run=True, check=True)


def test_a_fault_is_told_with_its_page_action_sight_and_remedy(tmp_path):
    fault = Fault(FaultKind.LOST_TEXT, "http://a.org/", Place.FILE, "opening it", "no text", "Serve it.")
    lines = list(check_lines(Check(0, 1, "", False, 3, 2, 2, faults=(fault,), seconds=4), tmp_path))
    assert lines[1:5] == [
        "  http://a.org/",
        "    Done: opening it, from file://",
        "    Seen: no text",
        "    Try:  Serve it.",
    ]
    assert lines[-1] == "The copy does not work as the site does: 1 fault."
