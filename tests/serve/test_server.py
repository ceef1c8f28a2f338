import re
import signal
import socket
import subprocess
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urljoin

import pytest

from archiver import cli
from archiver.archive import Archive
from archiver.history.rebuilding import rebuild
from archiver.serve import server
from tests.history.snapshots import add_snapshot
from tests.lab.browser import chromium
from tests.lab.command import COMMAND
from tests.lab.site import Reply, css, js, leaf, link, moved, page, png, serving

DATA = bytes(range(256)) * 4
TARGETS = ("/about", "/?cat=1&paged=2", "/cat/1/paged/2.html", "/old", "/away", "/?p=9", "/loop", "/café/")
FILES = ("/film.mp4", "/api/x?y=1", "/api/x?y=2", "/data.json?page=1", "/notes.txt", "/?feed=css", "/app.js")
ROUTES = {
    "/": page("ok-front" + "".join(link(target, "x") for target in (*TARGETS, *FILES, "//HOST//twice"))),
    "/about": page(f'ok-about <img src="logo.png">{link("#top", "top")}{link("/?cat=1&paged=2", "cat")}'),
    "/?cat=1&paged=2": page('ok-query <img src="logo.png">'),
    "/cat/1/paged/2.html": leaf("path"),
    "/caf%C3%A9/": leaf("café"),
    "/twice": leaf("twice"),  # the test site folds the slashes of //twice
    "/old": moved("/about#team", 302),
    "/away": moved("http://127.0.0.2:9/there"),
    "/loop": moved("/loop2"),
    "/loop2": moved("/loop"),
    "/logo.png": png("logo"),
    "/film.mp4": Reply(DATA, "video/mp4"),
    "/api/x?y=1": Reply(b"[1]", "application/json"),
    "/api/x?y=2": Reply(b"[2]", "application/json"),
    "/data.json?page=1": Reply(b"[1]", "application/json"),
    "/notes.txt": Reply(b"caf\xe9", "text/plain; charset=iso-8859-1"),
    "/?feed=css": css("a { background: url(logo.png) }"),
    "/app.js": js('fetch("http://HOST/api/" + name)'),
    "*": Reply(b'<h1>Our own 404</h1><img src="/logo.png">', status=404),
}


class Got(NamedTuple):
    status: int
    headers: object
    body: bytes


def get(served, target, method="GET", **headers):
    with closing(HTTPConnection("127.0.0.1", served.port, timeout=30)) as connection:
        connection.request(method, target, headers=headers)
        response = connection.getresponse()
        return Got(response.status, response.headers, response.read())


def follow(served, target, pattern):
    """What a browser gets for the reference that `pattern` finds in the document at `target`."""
    reference = re.search(pattern, get(served, target).body.decode())[1].replace("&amp;", "&")
    address = urljoin(urljoin(served.url, target), reference)
    assert address.startswith(served.url)
    return get(served, "/" + address.removeprefix(served.url))


def crawled(folder, routes=ROUTES, **options):
    with serving(dict(routes)) as site:
        Archive(folder).crawl(start_urls=[site.url], **options)
    return site


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    crawled(folder := tmp_path_factory.mktemp("served") / "copy")
    return folder


@pytest.fixture(scope="module")
def served(folder):
    with server.serve(folder, port=0) as served:
        yield served


@pytest.mark.parametrize(
    "path", ["index.html", "about/index.html", "logo.png", "feed/css.css", "old/index.html"]
)
def test_a_mirror_path_gives_its_file(served, folder, path):
    assert get(served, f"/{path}")[::2] == (200, (folder / path).read_bytes())


@pytest.mark.parametrize(
    ("target", "marker", "content_type"),
    [
        ("/", b"ok-front", "text/html"),
        ("/about", b"ok-about", "text/html"),
        ("/about/", b"ok-about", "text/html"),
        ("/about?tab=team&utm_source=x", b"ok-about", "text/html"),
        ("/?cat=1&paged=2", b"ok-query", "text/html"),
        ("/caf%c3%a9/", "ok-café".encode(), "text/html"),
        ("//twice", b"ok-twice", "text/html"),
        ("/api/x?y=1", b"[1]", "application/json"),
        ("/api/x?y=2&_=171", b"[2]", "application/json"),
        ("/logo.png?v=2", b"ok-logo", "image/png"),
        ("/notes.txt", b"caf\xe9", "text/plain; charset=iso-8859-1"),
    ],
)
def test_an_original_url_is_served_where_it_is(served, target, marker, content_type):
    got = get(served, target)
    assert (got.status, got.headers["Content-Type"]) == (200, content_type)
    assert marker in got.body


@pytest.mark.parametrize("target", ["/about", "/?cat=1&paged=2", "/?feed=css", "/no/such/page"])
def test_references_work_from_an_address_outside_the_files_folder(served, target):
    assert follow(served, target, r'(?:src="|url\("?)([^")]+)').body == png("logo").body


def test_links_keep_their_original_addresses(served):
    about = get(served, "/about").body.decode()
    assert link("#top", "top") + link("/?cat=1&paged=2", "cat") in about
    assert link("/.//twice", "x") in get(served, "/").body.decode()


def test_a_url_that_spells_anothers_file_is_still_reached_by_its_links(served):
    links = re.findall(r'href="([^"]*paged[^"]*)"', get(served, "/").body.decode())
    bodies = [get(served, target.replace("&amp;", "&")).body for target in links]
    assert [re.search(rb"ok-\w+", body)[0] for body in bodies] == [b"ok-query", b"ok-path"]


def test_a_script_that_builds_the_sites_urls_builds_the_servers(served):
    assert get(served, "/app.js").body.decode() == f'fetch("{served.url}api/" + name)'


@pytest.mark.parametrize(
    ("target", "status", "location"),
    [
        ("/old", 302, "/about#team"),
        ("/away", 301, "http://127.0.0.2:9/there"),
        ("/caf%C3%A9", 301, "/caf%C3%A9/"),
    ],
)
def test_redirects_are_real_ones(served, target, status, location):
    got = get(served, target)
    assert (got.status, got.headers["Location"]) == (status, location)


@pytest.mark.parametrize(
    "target", ["/nowhere", "/?p=9", "/?p=10", "/api/x?y=3", "/data.json?page=2", "/loop"]
)
def test_what_the_archive_lacks_gets_the_sites_not_found_page(served, target):
    got = get(served, target)
    assert got.status == 404
    assert b"Our own 404" in got.body


@pytest.mark.parametrize(
    ("asked", "status", "content_range", "body"),
    [
        ("bytes=10-19", 206, "bytes 10-19/1024", DATA[10:20]),
        ("bytes=1000-", 206, "bytes 1000-1023/1024", DATA[1000:]),
        ("bytes=1020-9999", 206, "bytes 1020-1023/1024", DATA[1020:]),
        ("bytes=-4", 206, "bytes 1020-1023/1024", DATA[-4:]),
        ("bytes=1024-", 416, "bytes */1024", b""),
        ("bytes=9-2", 200, None, DATA),
        ("bytes=0-1,5-6", 200, None, DATA),
    ],
    ids=lambda value: "body" if isinstance(value, bytes) else value,
)
def test_ranges(served, asked, status, content_range, body):
    got = get(served, "/film.mp4", Range=asked)
    assert (got.status, got.headers["Content-Range"], got.body) == (status, content_range, body)


def test_head_gives_the_length_and_leaves_the_connection_usable(served):
    with closing(HTTPConnection("127.0.0.1", served.port, timeout=30)) as connection:
        connection.request("HEAD", "/film.mp4")
        head = connection.getresponse()
        assert (head.headers["Content-Length"], head.read()) == ("1024", b"")
        connection.request("GET", "/film.mp4")
        assert connection.getresponse().read() == DATA


def test_only_public_files_inside_the_folder_are_served(served, folder):
    (folder.parent / "private.txt").write_text("private")
    (folder / "out.txt").symlink_to(folder.parent / "private.txt")
    (folder / "up").symlink_to(folder.parent)
    (folder / "state").symlink_to(folder / ".archiver")
    (folder / "mine.txt").write_text("mine")
    refused = [
        *(
            "/.archiver/state.db",
            "/%2Earchiver/README.txt",
            "/.ARCHIVER/state.db",
            "/a/..%2F.archiver/state.db",
        ),
        *("/../private.txt", "/..%2Fprivate.txt", "/out.txt", "/up/private.txt", "/state/state.db"),
        *(f"/{folder.parent}/private.txt", "/%00", "/%FF", "/" + "x" * 5000),
    ]
    assert {target: get(served, target).status for target in refused} == dict.fromkeys(refused, 404)
    assert get(served, "/mine.txt").body == b"mine"


def test_it_responds_only_to_names_that_mean_this_machine(served):
    assert get(served, "/", Host="elsewhere.example").status == 421
    assert b"http://localhost:1/api/" in get(served, "/app.js", Host="localhost:1").body


def test_it_shows_the_users_edits_and_a_later_rebuild(tmp_path):
    crawled(tmp_path / "copy", {"/": page(link("/a", "a")), "/a": page('<img src="l.png">'), "/l.png": png()})
    with server.serve(tmp_path / "copy", port=0) as served:
        rebuild(tmp_path / "copy", banner="Old")
        assert b"Old</div>" in get(served, "/a").body
        (tmp_path / "copy/a/index.html").write_text('mine <img src="../l.png">')
        assert get(served, "/a").body.endswith(b'mine <img src="/l.png">')
        (tmp_path / "copy/l.png").unlink()
        assert get(served, "/l.png").status == 404


def test_the_default_port_moves_on_and_a_chosen_one_does_not(folder, monkeypatch, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = taken.getsockname()[1]
        monkeypatch.setattr(server, "USUAL_PORTS", [busy])
        with server.serve(folder) as served:
            assert served.port != busy
        assert cli.run(["serve", "--target-folder", str(folder), "--port", str(busy)]) == 1
    assert "it is in use. Choose another --port" in capsys.readouterr().err
    assert cli.run(["serve", "--target-folder", str(folder), "--port", "70000"]) == 2


def test_the_command_prints_its_address_at_once_and_ends_on_ctrl_c(folder):
    with ExitStack() as stack:
        process = stack.enter_context(
            subprocess.Popen(
                [*COMMAND, "serve", "--port", "0", "--target-folder", folder],
                stdout=subprocess.PIPE,
                text=True,
                # A shell starts background jobs, such as this test run may be, with Ctrl-C ignored.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        )
        stack.callback(process.kill)
        url = process.stdout.readline().strip()
        assert get(server.Served(url, int(url.split(":")[2].strip("/"))), "/").status == 200
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130


@pytest.mark.outside
def test_a_client_rendered_app_runs_at_its_own_routes(tmp_path):
    shell = page('<main></main><script type="module" src="/assets/app.js?v=1"></script>')
    app = """import { label } from "./label.js";
        const data = await (await fetch("/api/x?" + "y=1")).json();
        document.querySelector("main").textContent = `${label} ${location.pathname} ${data}`;"""
    routes = {
        "/": page(link("/shop/cart", "cart") + link("/api/x?y=1", "data")),
        "/api/x?y=1": Reply(b"[41]", "application/json"),
        "/assets/app.js?v=1": js(app),
        "/assets/label.js": js('export const label = "route";'),
        "*": shell,
    }
    site = crawled(tmp_path / "copy", routes)
    add_snapshot(
        tmp_path / "copy", f"{site.url}shop/cart", shell.body.decode().replace("<main>", "<main>stale")
    )
    rebuild(tmp_path / "copy")
    with server.serve(tmp_path / "copy", port=0) as served, chromium() as browser:
        tab = browser.new_page()
        tab.goto(served.url)
        tab.click("text=to-cart")
        assert tab.wait_for_selector("text=route").inner_text() == "route /shop/cart 41"
        tab.goto(f"{served.url}never/visited")
        assert tab.wait_for_selector("text=route").inner_text() == "route /never/visited 41"
