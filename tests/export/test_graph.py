import csv
import io

import networkx

from tests.lab.copies import crawl
from tests.lab.harbour import ELSEWHERE, PAGE_LINKS, PAGES, Asker, ask, harbour_archive, links_to, titled

__all__ = ["ask", "harbour_archive"]

ALL_LINKS = PAGE_LINKS | {
    ("/", "/missing"),
    ("/", "/loop"),
    ("/", "/logo.png"),
    ("/", f"{ELSEWHERE}/partner"),
    ("/boats/ferry", "/missing"),
    ("/boats/ferry", f"{ELSEWHERE}/counter.js"),
    ("/tides", "/missing"),
}


def test_graphml_loads_in_networkx_with_every_link(ask):
    graph = networkx.parse_graphml(ask("export", "graph").out)
    assert type(graph) is networkx.DiGraph
    assert set(graph.edges) == ALL_LINKS
    assert graph.edges["/", "/logo.png"]["kind"] == "asset"
    assert graph.nodes["/missing"] == {"state": "dead", "status": 404}
    assert graph.nodes["/boats/ferry"]["title"].startswith('</script><img src=x onerror="window.hacked=1">')
    assert "/old" not in graph and "/guessed.png" not in graph


def test_pages_only_leaves_out_files_dead_links_and_other_hosts(ask):
    graph = networkx.parse_graphml(ask("export", "graph", "--pages-only").out)
    assert (set(graph), set(graph.edges)) == (PAGES, PAGE_LINKS)


def test_the_extension_chooses_csv(ask, tmp_path):
    result = ask.json("export", "graph", "--output", tmp_path / "links.CSV")
    rows = csv.DictReader(io.StringIO((tmp_path / "links.CSV").read_text().replace(ask.origin, "")))
    assert {(row["source"], row["target"]) for row in rows} == ALL_LINKS
    assert (result["format"], result["edges"]) == ("csv", len(ALL_LINKS))


def test_dot_keeps_a_hostile_title_inside_its_label(ask):
    lines = ask("export", "graph", "--format", "dot").out.splitlines()
    label = r"""</script><img src=x onerror=\"window.hacked=1\">'\\\"&amp;amp; �[2J�=1+1"""
    assert f'  "/boats/ferry" [label="{label}", state=saved];' in lines
    assert '  "/" -> "/tides" [kind=link];' in lines
    assert sum(" -> " in line for line in lines) == len(ALL_LINKS)


def test_punctuation_in_a_url_survives_csv_and_graphml(serve, tmp_path, capsys):
    site = serve({"/": titled("Front", links_to("/a,b?c=1&amp;d=2")), "/a,b?c=1&d=2": titled("Odd")})
    crawl(site, tmp_path)
    ask = Asker(tmp_path, f"http://{site.host}", capsys)
    rows = list(csv.reader(io.StringIO(ask("export", "graph", "--format", "csv").out)))
    assert rows[1:] == [["/", "/a,b?c=1&d=2", "link", "saved"]]
    assert list(networkx.parse_graphml(ask("export", "graph").out).edges) == [("/", "/a,b?c=1&d=2")]


def test_an_unknown_format_lists_the_known_ones(ask):
    assert "graphml, csv, dot" in ask("export", "graph", "--format", "gexf", code=2).err
