"""Real names are played by a loopback server that is used as the proxy."""

from urllib.parse import urlsplit

import pytest

from archiver.archive import Archive
from tests.lab.copies import clicked, crawl, href_of, mirror, update
from tests.lab.servers import free_port
from tests.lab.site import NOT_FOUND, leaf, link, moved, page, png


@pytest.fixture
def web(serve):
    """`web(hosts)` gives a proxy at which each host has its routes, or redirects to another host."""

    def start(hosts):
        def answer(request):
            parts = urlsplit(request.target)
            routes = hosts[parts.netloc]
            return (
                moved(f"http://{routes}{parts.path}")
                if isinstance(routes, str)
                else routes.get(parts.path, NOT_FOUND)
            )

        return serve({"*": answer})

    return start


SITE = {"/": page(link("http://a.org/x", "x") + link("https://www.a.org/x", "same")), "/x": leaf("x")}


@pytest.mark.parametrize("hostnames", ["a.org,www.a.org", "www.a.org,a.org", "a.org"])
def test_the_preferred_name_is_learnt_and_nothing_is_asked_twice(web, tmp_path, hostnames):
    proxy = web({"a.org": "www.a.org", "www.a.org": SITE})
    summary = crawl(proxy, tmp_path, hostnames=hostnames, proxy=proxy.url)
    assert mirror(tmp_path).keys() == {"index.html", "x/index.html"}
    assert href_of(tmp_path, "index.html", "x") == href_of(tmp_path, "index.html", "same")
    assert set(proxy.asked.values()) == {1}
    assert "http://a.org/x" not in proxy.asked
    assert (summary.status.site, summary.status.redirects) == ("http://www.a.org", 0)


def test_a_different_site_is_kept_apart(web, tmp_path):
    blog = {"/": page("Notes on gardening " + link("/x", "x"), "<title>Blog</title>"), "/x": leaf("blog")}
    shop = {"/": page("Buy our tools " + link("//blog.a.org/x", "blog"), "<title>Shop</title>")}
    proxy = web({"a.org": shop, "blog.a.org": blog})
    summary = crawl(proxy, tmp_path, hostnames="a.org,blog.a.org", proxy=proxy.url)
    assert mirror(tmp_path).keys() == {
        "index.html",
        "_hosts/blog.a.org/index.html",
        "_hosts/blog.a.org/x/index.html",
    }
    assert "ok-blog" in clicked(tmp_path, "index.html", "blog")
    assert "blog.a.org is a different site" in summary.notices[0]


def test_a_dead_old_name_stays_an_alias(serve, tmp_path):
    old = f"127.0.0.1:{free_port()}"
    site = serve({"/": page(link(f"http://{old}/x", "x") + link(f"http://{old}/no", "no")), "/x": leaf("x")})
    summary = crawl(site, tmp_path, hostnames=[site.host, old])
    assert "ok-x" in clicked(tmp_path, "index.html", "x")
    assert (summary.status.dead, summary.exit_code) == (1, 0)


def test_a_404_is_tried_under_the_name_that_was_written(web, tmp_path):
    proxy = web({"a.org": {"/": page('<img src="//files.a.org/p.png">')}, "files.a.org": {"/p.png": png()}})
    crawl(proxy, tmp_path, hostnames="a.org,files.a.org", proxy=proxy.url)
    assert mirror(tmp_path)["p.png"] == png().body


def test_a_name_added_later_makes_its_links_local(web, tmp_path):
    proxy = web({"a.org": {"/": page(link("http://old.org/x", "x")), "/x": leaf("x")}, "old.org": "a.org"})
    crawl(proxy, tmp_path, hostnames="a.org", proxy=proxy.url)
    assert href_of(tmp_path, "index.html", "x") == "http://old.org/x"
    crawl(proxy, tmp_path, hostnames="a.org,old.org", proxy=proxy.url, reuse_target_folder=True)
    assert mirror(tmp_path).keys() == {"index.html", "x/index.html"}
    assert "ok-x" in clicked(tmp_path, "index.html", "x")


def test_a_site_that_moves_keeps_its_archive(web, tmp_path):
    hosts = {"a.org": {"/": page(link("/x", "x")), "/x": leaf("x")}}
    proxy = web(hosts)
    crawl(proxy, tmp_path, hostnames="a.org", proxy=proxy.url)
    hosts |= {"new.org": hosts["a.org"] | {"/x": leaf("newer")}, "a.org": "new.org"}
    assert "--hostnames new.org,a.org" in update(tmp_path, proxy=proxy.url).reason
    summary = update(tmp_path, hostnames="new.org,a.org", proxy=proxy.url)
    assert (summary.added, summary.changed, summary.gone, summary.exit_code) == (0, 1, 0, 0)
    assert Archive(tmp_path).why("new.org/x").path == "x/index.html"


@pytest.mark.parametrize("subdomains", [False, True])
def test_subdomains_are_archived_on_request(web, tmp_path, subdomains):
    front = page(link("//docs.a.org/", "docs") + link("//nota.org/", "other"))
    proxy = web({"www.a.org": {"/": front}, "docs.a.org": {"/": leaf("docs")}})
    crawl(proxy, tmp_path, hostnames="www.a.org", proxy=proxy.url, subdomains=subdomains)
    assert ("_hosts/docs.a.org/index.html" in mirror(tmp_path)) == subdomains
    assert not any("nota.org" in target for target in proxy.asked)
