import hashlib
import sys

import pytest

from archiver.export.neo4j import Neo4jExport, export_neo4j
from tests.lab.copies import crawl, update
from tests.lab.export_servers import BOLT_DATABASE, BOLT_PASSWORD, BOLT_USER, bolt_server
from tests.lab.harbour import HOSTILE, PAGE_LINKS, ask, harbour_archive, links_to, titled
from tests.lab.needs import need_module
from tests.lab.servers import free_port

__all__ = ["ask", "harbour_archive"]

EXPORT = ("export", "neo4j", "--user", BOLT_USER, "--database", BOLT_DATABASE, "--url")


def test_without_the_driver_the_error_says_how_to_install_it(ask, monkeypatch):
    monkeypatch.setitem(sys.modules, "neo4j", None)
    assert "pip install 'neo4j'" in ask(*EXPORT, "bolt://127.0.0.1:9", code=1).err


@pytest.mark.parametrize("url", ["http://127.0.0.1:9", "127.0.0.1:9", "bolt://me:hunter2@127.0.0.1:9"])
def test_a_wrong_url_is_refused(ask, url):
    need_module("neo4j")
    error = ask(*EXPORT, url, code=2).err
    assert "--url" in error and "hunter2" not in error


def test_a_server_that_is_down_is_named(ask):
    need_module("neo4j")
    url = f"bolt://127.0.0.1:{free_port()}"
    assert f"Cannot reach {url}" in ask(*EXPORT, url, code=1).err


@pytest.mark.outside
def test_a_bolt_server_holds_the_archives_graph_after_any_number_of_exports(
    ask, serve, tmp_path, monkeypatch
):
    neo4j = need_module("neo4j")
    site = serve(
        {"/": titled("Front", links_to("/a", "/b")), "/a": titled("A"), "/b": titled("B", links_to("/"))}
    )
    crawl(site, tmp_path)
    with bolt_server() as url, neo4j.GraphDatabase.driver(url, auth=(BOLT_USER, BOLT_PASSWORD)) as driver:

        def rows(statement):
            return [tuple(row) for row in driver.execute_query(statement, database_=BOLT_DATABASE).records]

        def edges(kind, origin):
            pairs = rows(f"MATCH (a:Page)-[:{kind}]->(b:Page) RETURN a.link, b.link")
            return sorted(
                (a[len(origin) :], b[len(origin) :]) for a, b in pairs if a.startswith(f"{origin}/")
            )

        monkeypatch.setenv("ARCHIVER_NEO4J_PASSWORD", "not-the-password")
        assert "refused the login" in ask(*EXPORT, url, code=1).err
        monkeypatch.setenv("ARCHIVER_NEO4J_PASSWORD", BOLT_PASSWORD)
        assert "--database" in ask(*EXPORT, url, "--database", "absent", code=1).err
        for _ in range(2):
            assert ask.json(*EXPORT, url) == {"pages": 5, "links": 6, "removed": 0}
        assert edges("links_to", ask.origin) == sorted(PAGE_LINKS)
        assert edges("links_from", ask.origin) == sorted((b, a) for a, b in PAGE_LINKS)
        ferry = f"{ask.origin}/boats/ferry"
        nodes = rows("MATCH (p:Page) RETURN p.pid, p.link, p.parent, p.title")
        assert len(nodes) == 5
        assert (hashlib.md5(ferry.encode()).hexdigest(), ferry, f"{ask.origin}/boats/", HOSTILE) in nodes

        login = {"url": url, "user": BOLT_USER, "password": BOLT_PASSWORD, "database": BOLT_DATABASE}
        assert export_neo4j(tmp_path, **login) == Neo4jExport(pages=3, links=3, removed=0)
        del site.routes["/a"]
        site.routes["/b"] = titled("B", "No links any more.")
        update(tmp_path)
        assert export_neo4j(tmp_path, **login) == Neo4jExport(pages=2, links=1, removed=1)
        assert edges("links_to", f"http://{site.host}") == [("/", "/b")]
        assert edges("links_from", f"http://{site.host}") == [("/b", "/")]
        assert edges("links_to", ask.origin) == sorted(PAGE_LINKS)
