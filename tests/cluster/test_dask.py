"""A real scheduler and real workers, on loopback."""

import os
import subprocess
import time
from itertools import pairwise

import pytest
import trustme

from archiver.cluster import coordinator, dask
from archiver.errors import ArchiverError
from archiver.model.progress import Ending
from tests.lab.command import COMMAND, archiver
from tests.lab.copies import crawl, mirror, resume
from tests.lab.dask_cluster import dask_cluster, processes_marked, wait_until
from tests.lab.needs import need_module, need_program
from tests.lab.servers import big_site, free_port
from tests.lab.site import Reply, leaf, menu, page, say

pytestmark = pytest.mark.outside
PAGES = 400


@pytest.fixture(scope="module")
def cluster():
    with dask_cluster(2) as running:
        yield running


@pytest.fixture(scope="module")
def blog():
    with big_site(PAGES, latency_ms=20) as site:
        yield site


@pytest.fixture(scope="module")
def local_mirror(blog, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    crawl(blog, folder)
    return mirror(folder)


def started(blog, folder, address, **options):
    command = [*COMMAND, blog.url, "--cluster", address, "--max-rate", "150", "--target-folder", folder]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


def wait_for_half(folder):
    wait_until(lambda: len(list(folder.glob("s*/*/index.html"))) > PAGES / 3)


def pages(count):
    return menu({f"/{number}": str(number) for number in range(count)})


def test_the_mirror_equals_a_local_runs_and_the_limits_hold_at_the_server(
    cluster, blog, local_mirror, tmp_path
):
    blog.stats()
    result = archiver(
        blog.url,
        "--cluster",
        cluster.address,
        "--max-rate",
        80,
        "--concurrency",
        4,
        "--target-folder",
        tmp_path,
    )
    stats = blog.stats()
    assert result.returncode == 0, result.stderr
    assert mirror(tmp_path) == local_mirror
    assert stats["requests"] == stats["distinct"]
    assert stats["requests"] / stats["seconds"] <= 80
    assert stats["most_in_flight"] <= 4
    wait_until(lambda: not list(cluster.scratch.rglob("archiver-*")))


def test_a_worker_that_is_killed_half_way_loses_nothing(blog, local_mirror, tmp_path):
    with dask_cluster(2) as cluster, started(blog, tmp_path, cluster.address) as run:
        wait_for_half(tmp_path)
        cluster.workers[0].kill()
        messages = run.communicate(timeout=90)[1]
    assert run.returncode == 0, messages
    assert "has gone" in messages
    assert mirror(tmp_path) == local_mirror


def test_a_killed_coordinator_resumes_and_leaves_no_worker_behind(cluster, blog, local_mirror, tmp_path):
    mark = f"mark-{free_port()}-{os.getpid()}"
    with started(blog, tmp_path, "local:2", env=os.environ | {"MARK": mark}) as run:
        wait_for_half(tmp_path)
        run.kill()
    wait_until(lambda: not processes_marked(mark), 20)
    resume(tmp_path, cluster=cluster.address)
    assert mirror(tmp_path) == local_mirror


def test_retry_after_pauses_every_worker(cluster, serve, tmp_path):
    arrivals = []

    def respond(_):
        arrivals.append(time.monotonic())
        return Reply(status=429, headers={"Retry-After": "1"}) if len(arrivals) == 2 else leaf("page")

    site = serve({"/": pages(6)["/"]} | {f"/{number}": respond for number in range(6)})
    crawl(site, tmp_path, cluster=cluster.address, concurrency=1, retries=1)
    assert len(arrivals) == 7
    assert arrivals[2] - arrivals[1] >= 1


def test_crawl_delay_holds_over_all_workers(cluster, serve, tmp_path):
    arrivals = []

    def respond(_):
        arrivals.append(time.monotonic())
        return leaf("page")

    robots = Reply(b"User-agent: *\nCrawl-delay: 0.4", "text/plain")
    # The time counts from the front page's request, because the first inner page's may be noted late.
    routes = {"/": lambda _: arrivals.append(time.monotonic()) or pages(4)["/"], "/robots.txt": robots}
    site = serve(routes | {f"/{number}": respond for number in range(4)})
    crawl(site, tmp_path, cluster=cluster.address, sitemaps=False)
    assert sum(later - earlier for earlier, later in pairwise(arrivals)) >= 3 * 0.4


def test_workers_use_the_coordinators_password_and_bandwidth(cluster, serve, tmp_path, monkeypatch):
    def guarded(request):
        if request.headers["Authorization"] != "Basic bWU6c2VjcmV0":
            return Reply(status=401, headers={"WWW-Authenticate": "Basic"})
        return Reply(request.target.encode() * 50_000, "application/octet-stream")

    monkeypatch.setenv("ARCHIVER_AUTH", "me:secret")
    site = serve({"/": pages(4)["/"]} | {f"/{number}": guarded for number in range(4)})
    summary = crawl(site, tmp_path, cluster=cluster.address, max_bandwidth=200_000)
    assert len(mirror(tmp_path)) == 5
    assert summary.seconds > 1.9


def test_a_large_file_comes_home_whole(cluster, serve, tmp_path):
    body = bytes(range(256)) * 200_000
    site = serve(pages(1) | {"/0": Reply(body, "application/octet-stream")})
    crawl(site, tmp_path, cluster=cluster.address)
    assert body in mirror(tmp_path).values()
    wait_until(lambda: not list(cluster.scratch.rglob("archiver-*")))


def test_workers_render(cluster, serve, tmp_path):
    need_program("chromium")
    site = serve({"/": page(f"<script>{say('rendered')}</script>")})
    crawl(site, tmp_path, cluster=cluster.address, render_snapshot=True)
    assert b"ok-rendered" in mirror(tmp_path)["index.html"]


def test_a_run_whose_workers_are_all_gone_stops_and_can_be_resumed(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(coordinator, "PATIENCE_SECONDS", 0.5)
    with dask_cluster(1) as cluster:

        def fatal(_):
            cluster.workers[0].kill()
            cluster.workers[0].wait()
            return leaf("fatal")

        site = serve(pages(1) | {"/0": fatal})
        summary = crawl(site, tmp_path, cluster=cluster.address)
    assert summary.ending is Ending.STOPPED
    assert "no workers" in summary.reason
    assert resume(tmp_path).ending is Ending.FINISHED
    assert "0/index.html" in mirror(tmp_path)


def test_no_scheduler_no_workers_and_another_version_each_get_one_line(serve, tmp_path, monkeypatch):
    need_module("distributed")
    monkeypatch.setattr(dask, "ARRIVING_SECONDS", 0.3)
    site = serve(pages(1))
    with monkeypatch.context() as patch, pytest.raises(ArchiverError, match="No Dask scheduler answers"):
        patch.setattr(dask, "CONNECTING_SECONDS", 0.3)
        crawl(site, tmp_path / "a", cluster=f"tcp://127.0.0.1:{free_port()}")
    with dask_cluster(0) as cluster:
        with pytest.raises(ArchiverError, match=r"no workers\. Start some with: dask worker tcp://"):
            crawl(site, tmp_path / "b", cluster=cluster.address)
        older = tmp_path / "older/archiver"
        older.mkdir(parents=True)
        (older / "__init__.py").touch()
        (older / "version.py").write_text("VERSION = '0.0.1'")
        cluster.add_workers(1, {"PYTHONPATH": str(older.parent)})
        with pytest.raises(ArchiverError, match=r"runs archiver 0\.0\.1"):
            crawl(site, tmp_path / "c", cluster=cluster.address)


def test_a_cluster_can_use_tls(serve, tmp_path):
    authority, roots, own = trustme.CA(), tmp_path / "ca.pem", tmp_path / "own.pem"
    authority.cert_pem.write_to_path(roots)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(own)
    options = ["--protocol", "tls", "--tls-ca-file", str(roots), "--tls-cert", str(own)]
    environment = {
        "DASK_DISTRIBUTED__COMM__TLS__CA_FILE": str(roots),
        "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT": str(own),
    }
    site, folder = serve(pages(2)), tmp_path / "copy"
    with dask_cluster(1, options) as cluster:
        assert cluster.address.startswith("tls://")
        result = archiver(
            site.url, "--cluster", cluster.address, "--target-folder", folder, env=os.environ | environment
        )
    assert result.returncode == 0, result.stderr
    assert len(mirror(folder)) == 3
