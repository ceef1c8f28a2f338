import pytest

from archiver import cli
from archiver.crawl.find import find
from tests.lab.copies import asked
from tests.lab.site import PIXEL, Reply, leaf, link, menu, page, png


@pytest.fixture
def site(serve):
    pictures = {f"/{n}.png": png(str(n)) for n in range(30)}
    odd = {"/fake.png": Reply(b"not a picture", "image/png"), "/hidden.css": Reply(PIXEL, "text/css")}
    odd |= {"/page": Reply(PIXEL), "/paper": Reply(b"%PDF-1.4", "application/octet-stream")}
    routes = menu(dict.fromkeys(pictures | odd, "x")) | pictures | odd
    return serve(routes | {"/docs/": page(link("/", "top")), "/leaf": leaf("leaf")})


def test_the_bytes_decide_and_nothing_is_visited_twice(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = find(site.url + "docs/")
    assert {url.removeprefix(site.url) for url in found.urls} == {
        "hidden.css",
        "page",
        *(f"{n}.png" for n in range(30)),
    }
    targets = asked(site)
    assert len(targets) == len(set(targets)) == found.visited
    assert not list(tmp_path.iterdir())


def test_other_types_are_found(site):
    assert find(site.url, file_type="pdf").urls == (site.url + "paper",)


def test_the_command_prints_exactly_as_many_as_asked(site, tmp_path, capsys):
    assert cli.run(["find", site.url, "-t", "10", "-m", "20", "-v", str(tmp_path / "log")]) == 0
    out, err = capsys.readouterr()
    assert len(set(out.splitlines())) == len(out.splitlines()) == 20
    assert set(out.splitlines()) < set((tmp_path / "log").read_text().splitlines())
    assert "seconds" in err


def test_level_four_reaches_other_hosts_with_no_further_limit(serve):
    other = serve({"/": page("<img src=p.png>"), "/p.png": png()}, "127.0.0.2")
    site = serve({"/": page(link(other.url, "other"))})
    assert find(site.url).urls == ()
    assert find(site.url, fetch_level=4).urls == (other.url + "p.png",)


def test_a_search_that_failures_cut_short_does_not_exit_0(site, capsys):
    site.routes["/1.png"] = Reply(status=500)
    assert cli.run(["find", site.url, "--retries", "0"]) == 3
    assert "failed" in capsys.readouterr().err
