import json
import ssl
from http.server import BaseHTTPRequestHandler

import httpx
import pytest
import respx
import trustme

from archiver.export import elasticsearch_client
from archiver.export.elasticsearch import export_elasticsearch
from tests.lab.copies import crawl, update
from tests.lab.export_servers import opensearch
from tests.lab.harbour import HOSTILE, ask, harbour_archive, links_to, titled
from tests.lab.servers import free_port
from tests.lab.site import QuietServer, in_background, page

__all__ = ["ask", "harbour_archive"]

URL = "http://127.0.0.1:9/search"
EXPORT = ("export", "elasticsearch", "--index", "site", "--url")


def documents_in(request):
    return [json.loads(line) for line in request.content.splitlines()[1::2]]


def responding(status_of):
    """A bulk endpoint that gives each document its own status."""

    def respond(request):
        items = [
            {"status": status_of(each), "error": {"reason": "as told"}} for each in documents_in(request)
        ]
        return httpx.Response(200, json={"items": [{"index": item} for item in items]})

    return respond


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.setattr(elasticsearch_client, "WAITS", (0, 0))
    with respx.mock(base_url=URL, assert_all_called=False) as router:
        router.get("/site/_mapping", name="look").respond(404, json={"error": "no such index"})
        router.put("/site", name="create").respond(json={})
        router.post("/site/_bulk", name="bulk").mock(side_effect=responding(lambda _: 201))
        router.post("/site/_refresh").respond(json={})
        router.post("/site/_delete_by_query", name="remove").respond(json={"deleted": 2})
        yield router


def test_pages_are_sent_as_ndjson_under_their_hash(ask, mock):
    printed = ask(*EXPORT, URL)
    assert (printed.out, printed.err) == (
        "Indexed 5 pages in site, and removed 2.\n",
        "Exporting: 5 of 5 pages\n",
    )
    request = mock["bulk"].calls.last.request
    assert request.headers["Content-Type"] == "application/x-ndjson"
    ids = [json.loads(line)["index"]["_id"] for line in request.content.splitlines()[::2]]
    assert ids == [document["hash"] for document in documents_in(request)]


@pytest.mark.parametrize(
    ("arguments", "variables", "header"),
    [
        ((URL, "--user", "me"), {"PASSWORD": "pw"}, "Basic bWU6cHc="),
        ((URL.replace("//", "//me:pw@"),), {}, "Basic bWU6cHc="),
        ((URL,), {"API_KEY": "a2V5\n"}, "ApiKey a2V5"),
    ],
)
def test_each_kind_of_login_is_sent(ask, mock, monkeypatch, arguments, variables, header):
    for name, value in variables.items():
        monkeypatch.setenv(f"ARCHIVER_ELASTICSEARCH_{name}", value)
    ask(*EXPORT, *arguments)
    assert {call.request.headers["Authorization"] for call in mock.calls} == {header}


def test_a_refused_page_fails_the_export_and_nothing_is_removed(ask, mock):
    mock["bulk"].side_effect = responding(lambda document: 400 if document["title"] == "Tides" else 201)
    error = ask(*EXPORT, URL, code=1).err
    assert "refused 1 of 5 pages" in error and "/tides (400: as told)" in error
    assert not mock["remove"].called


def test_a_busy_server_is_asked_again_for_only_what_it_put_off(ask, mock):
    statuses = iter([201, 429, 201, 429, 201, 201, 201])
    bulk = responding(lambda _: next(statuses))
    mock["bulk"].side_effect = lambda request: bulk(request) if mock["bulk"].called else httpx.Response(429)
    ask(*EXPORT, URL)
    assert [len(documents_in(call.request)) for call in mock["bulk"].calls] == [5, 5, 2]


def test_a_server_that_stays_busy_fails_the_export(ask, mock):
    mock["bulk"].side_effect = responding(lambda _: 429)
    assert "refused 5 of 5 pages" in ask(*EXPORT, URL, code=1).err


def test_a_request_that_is_too_large_is_split(ask, mock):
    taken = []
    bulk = responding(lambda document: taken.append(document["hash"]) or 201)
    mock["bulk"].side_effect = lambda sent: httpx.Response(413) if len(documents_in(sent)) > 2 else bulk(sent)
    ask(*EXPORT, URL)
    assert len(taken) == len(set(taken)) == 5


@pytest.mark.parametrize(
    ("status", "advice"), [(401, "refused the login"), (403, "Give the user the right"), (429, "stayed busy")]
)
def test_a_refusal_names_the_fix_and_never_the_password(ask, mock, status, advice):
    mock["look"].respond(status, json={"error": {"reason": "no"}})
    error = ask(*EXPORT, URL.replace("//", "//me:hunter2@"), code=1).err
    assert advice in error and "hunter2" not in error


def test_a_server_that_is_down_or_is_a_web_site_is_named(ask, serve):
    assert "Check that the server is running" in ask(*EXPORT, f"http://127.0.0.1:{free_port()}", code=1).err
    assert "does not answer as Elasticsearch" in ask(*EXPORT, serve({"*": page("Hello")}).url, code=1).err


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ((URL, "--index", "Site"), "--index site"),
        ((URL, "--index", "a,b*"), "not a name"),
        ((URL, "--index", "_all"), "not a name"),
        (("127.0.0.1:9",), "http or https"),
        ((URL, "--user", "me"), "needs a password"),
        ((URL, "--ca-file", "absent.pem"), "--ca-file"),
    ],
)
def test_wrong_usage_is_refused_before_any_request(ask, mock, arguments, advice):
    assert advice in ask(*EXPORT, *arguments, code=2).err
    assert not mock.calls


def test_a_private_authority_is_trusted_only_with_its_file(ask, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(401)

    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server = QuietServer(("127.0.0.1", 0), Handler)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with in_background(server):
        url = f"https://127.0.0.1:{server.server_port}"
        assert "--ca-file" in ask(*EXPORT, url, code=1).err
        assert "refused the login" in ask(*EXPORT, url, "--ca-file", tmp_path / "ca.pem", code=1).err


@pytest.mark.outside
def test_opensearch_holds_the_archives_pages_after_any_number_of_exports(ask, serve, tmp_path):
    site = serve({"/": titled("Front", links_to("/a")), "/a": titled("Leaving")})
    crawl(site, tmp_path)
    with opensearch() as url, httpx.Client(base_url=url, timeout=120) as client:

        def titles(query="*", index="site"):
            hits = client.get(f"/{index}/_search", params={"q": query}).json()["hits"]["hits"]
            return sorted(hit["_source"]["title"] for hit in hits)

        for _ in range(2):
            assert ask.json(*EXPORT, url) == {"index": "site", "pages": 5, "removed": 0}
        assert (len(titles()), titles("dump:noon")) == (5, [HOSTILE])

        export_elasticsearch(tmp_path, url=url, index="site")
        del site.routes["/a"]
        update(tmp_path)
        assert export_elasticsearch(tmp_path, url=url, index="site", keep_gone=True).removed == 0
        assert titles("gone:true") == ["Leaving"]
        assert export_elasticsearch(tmp_path, url=url, index="site").removed == 1
        assert titles() == [HOSTILE, "Boats", "Front", "Harbour", "Lonely", "Tides"]

        client.put("/mine", json={"mappings": {"properties": {"title": {"type": "keyword"}}}})
        assert export_elasticsearch(ask.folder, url=url, index="mine").pages == 5
        assert titles("title:Tides", "mine") == ["Tides"]

        client.put("/odd", json={"mappings": {"properties": {"title": {"type": "integer"}}}})
        assert "refused 5 of 5 pages" in ask(*EXPORT, url, "--index", "odd", code=1).err
