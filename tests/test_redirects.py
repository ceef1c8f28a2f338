import pytest

from archiver import redirects
from archiver.archive import Archive
from tests.lab.copies import asked, clicked, crawl, href_of, mirror, resume
from tests.lab.site import leaf, link, moved, page, png


def test_a_chain_ends_with_the_last_fragment_given():
    chain = redirects.follow("a", {"a": ("b", "one"), "b": ("c", "two"), "c": ("d", "")}.get)
    assert (chain.hops, chain.end, chain.fragment, chain.problem) == (("a", "b", "c"), "d", "two", None)


def test_loops_and_endless_chains_are_told_apart():
    assert redirects.follow("a", {"a": ("b", ""), "b": ("a", "")}.get).problem == "redirect loop"
    assert redirects.follow(0, lambda n: (n + 1, "")).problem == "more than 20 redirects"


@pytest.mark.parametrize("location", [None, "", "mailto:a@a.org", "http://a.org:bad/"])
def test_some_locations_lead_nowhere(location):
    assert redirects.target_of("https://a.org/", location) is None


def test_links_go_straight_to_the_end_and_old_paths_forward(serve, tmp_path):
    routes = {"/": page(link("/old/a", "new") + '<img src="/old.png">'), "/new/": leaf("new")}
    routes |= {
        "/old/a": moved("b", 302),
        "/old/b": moved("/new/#part"),
        "/old.png": moved("/p.png"),
        "/p.png": png(),
    }
    summary = crawl(serve(routes), tmp_path)
    files = mirror(tmp_path)
    assert set(files) == {"index.html", "new/index.html", "old/a/index.html", "old/b/index.html", "p.png"}
    assert href_of(tmp_path, "index.html", "new") == "new/index.html#part"
    assert b'src="p.png"' in files["index.html"]
    assert b"../../new/index.html#part" in files["old/a/index.html"]
    assert (summary.status.redirects, summary.exit_code) == (3, 0)
    why = Archive(tmp_path).why("/old/a")
    assert (why.status, why.path, len(why.redirects_to)) == (302, "new/index.html", 2)


def test_content_takes_a_name_from_a_forwarding_page(serve, tmp_path):
    routes = {"/": page(link("/a", "z") + link("/more", "more")), "/a": moved("/z"), "/z": leaf("z")}
    site = serve(routes | {"/more": page(link("/a/", "a")), "/a/": leaf("a")})
    crawl(site, tmp_path, depth=1)
    assert b"z/index.html" in mirror(tmp_path)["a/index.html"]
    summary = resume(tmp_path, depth="none")
    assert b"ok-a" in mirror(tmp_path)["a/index.html"]
    assert not summary.notices


def test_redirects_to_nowhere_are_dead_links_and_no_failure(serve, tmp_path):
    routes = {"/": page("".join(link(f"/{name}", name) for name in ("a", "c", "s", "0")))}
    routes |= {"/a": moved("/b"), "/b": moved("/a"), "/c": moved("mailto:x@a.org"), "/s": moved("/s")}
    site = serve(routes | {"*": lambda r: moved(r.target + "0") if r.target[1] == "0" else moved("/a")})
    summary = crawl(site, tmp_path)
    reasons = {problem.url.removeprefix(site.url): problem.reason for problem in summary.dead_links}
    assert reasons["a"] == reasons["s"] == "redirect loop"
    assert "nowhere" in reasons["c"]
    assert any("20 redirects" in reason for reason in reasons.values())
    assert href_of(tmp_path, "index.html", "a") == site.url + "a"
    assert summary.exit_code == 0


def test_a_loop_that_sets_a_cookie_is_followed_once_more(serve, tmp_path):
    def gate(request):
        return leaf("in") if "seen" in request.headers.get("Cookie", "") else moved("/welcome", 302)

    routes = {"/": page(link("/in", "in") + link("/never", "never")), "/in": gate}
    routes |= {"/welcome": moved("/in", 302, **{"Set-Cookie": "seen=1"})}
    site = serve(routes | {"/never": moved("/ever", **{"Set-Cookie": "x=1"}), "/ever": moved("/never")})
    crawl(site, tmp_path)
    assert "ok-in" in clicked(tmp_path, "index.html", "in")
    assert asked(site).count("/never") == 2


def test_a_redirect_to_another_site_is_linked_and_not_followed(serve, tmp_path):
    other = serve({}, "127.0.0.2")
    crawl(serve({"/": page(link("/go", "out")), "/go": moved(other.url + "there")}), tmp_path)
    assert href_of(tmp_path, "index.html", "out") == other.url + "there"
    assert not other.asked


def test_each_hop_passes_the_rules_again(serve, tmp_path):
    site = serve({"/": page(link("/a", "a")), "/a": moved("/secret"), "/secret": leaf("secret")})
    crawl(site, tmp_path, exclude="/secret")
    assert asked(site) == ["/", "/a"]
