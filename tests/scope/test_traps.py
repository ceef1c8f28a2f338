import pytest

from archiver import urls
from archiver.scope import traps
from archiver.scope.traps import Descent, TrapGuard
from tests.lab.copies import asked, crawl, resume
from tests.lab.site import NOT_FOUND, link, page


def generations_followed(hashes_of, most=2000):
    descent, guard = Descent(), TrapGuard()
    for generation in range(most):
        descent = Descent.unpack(descent.through(*hashes_of(generation)).pack())
        if guard.reason_to_cut(descent):
            return generation
    return most


@pytest.mark.parametrize(
    ("hashes_of", "followed"),
    [
        (lambda n: ("same", "same"), 5),
        (lambda n: (f"day {n}", "day"), 200),
        (lambda n: (f"view {n}", ("week", "month")[n % 2]), 201),
        (lambda n: (f"month {n}", f"name {n % 12}"), 211),
        (lambda n: (f"strip {n}", f"picture {n}"), 2000),
    ],
)
def test_only_a_long_descent_through_look_alikes_is_cut(hashes_of, followed):
    assert generations_followed(hashes_of) == followed


def test_many_look_alikes_side_by_side_are_no_trap():
    guard, index = TrapGuard(), Descent().through("index", "topic")
    assert not any(guard.reason_to_cut(index.through(f"topic {n}", "topic")) for n in range(50_000))


def test_filters_that_branch_are_cut_before_they_are_deep():
    guard, second = TrapGuard(), Descent().through("all", "all").through("all", "all")
    cuts = [guard.reason_to_cut(second.through("all", "all")) for _ in range(600)]
    assert cuts.count(None) == 500


@pytest.mark.parametrize(
    ("target", "grows"),
    [
        ("/more" * 9, True),
        ("/ab/cd" * 9, True),
        ("/?" + "&f=1" * 9, True),
        ("/in?next=%2525252F", True),
        ("/a/a/a/b/c/d/e/f/g/h", False),
    ],
)
def test_an_address_that_repeats_itself_is_a_trap(target, grows):
    assert traps.repeats_itself(urls.split("https://a.org" + target)) == grows


def test_what_is_cut_is_reported_and_can_be_fetched_after_all(serve, tmp_path):
    def deeper(request):
        is_page = request.target.startswith("/x/") and request.target.count("/") < 12
        return page(link("more/", "more")) if is_page else NOT_FOUND

    site = serve({"/": page(link("/x/", "x")), "*": deeper})
    summary = crawl(site, tmp_path)
    assert [cut.url for cut in summary.cut_by_trap_guard] == [site.url + "x/" + "more/" * 6]
    assert len(asked(site)) == 7
    assert not resume(tmp_path, trap_guard=False).cut_by_trap_guard
    assert len(asked(site)) == 5


@pytest.mark.parametrize(("first_year", "is_cut"), [(2020, True), (1900, False)])
def test_a_descent_by_date_is_cut_only_in_a_far_year(first_year, is_cut):
    descent, guard, cuts = Descent(), TrapGuard(), []
    for n in range(1200):
        url = f"https://a.org/events/{first_year + n // 12}-{n % 12 + 1:02}/"
        descent = Descent.unpack(descent.through(f"text {n}", f"shape {n}", url).pack())
        cuts.append(guard.reason_to_cut(descent, url))
    assert any(cuts) == is_cut


@pytest.mark.parametrize(
    ("query", "is_cut"),
    [("f={},{}", True), ("a[]={}&a[]={}", True), ("filter_a={}&filter_b={}", True), ("t={}&start={}", False)],
)
def test_combinations_of_filters_are_cut_but_not_a_forums_pages(query, is_cut):
    guard = TrapGuard()
    pages = (f"https://a.org/?{query.format(a, b)}" for a in range(30) for b in range(30))
    assert any(guard.reason_to_cut(Descent(), url) for url in pages) == is_cut
