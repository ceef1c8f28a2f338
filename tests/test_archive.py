import asyncio
import json
import signal
import threading

import pytest

import archiver
from archiver import Archive
from tests.lab.copies import crawl, mirror, resume
from tests.lab.site import leaf, menu, moved


@pytest.fixture
def site(serve):
    return serve(menu({"/a": "apple", "/old": "apple"}) | {"/old": moved("/a")})


def test_every_public_name_exists():
    assert [name for name in archiver.__all__ if not hasattr(archiver, name)] == []


def test_a_crawl_prints_nothing_and_leaves_signals_alone(site, tmp_path, capfd):
    class Handlers(archiver.Watcher):
        def visited(self, report):
            seen.add(signal.getsignal(signal.SIGTERM))

    seen, before = set(), signal.getsignal(signal.SIGTERM)
    crawl(site, tmp_path / "quiet", watcher=Handlers())
    assert (seen, capfd.readouterr()) == ({before}, ("", ""))
    crawl(site, tmp_path / "asked", watcher=Handlers(), handle_signals=True)
    assert (len(seen), signal.getsignal(signal.SIGTERM)) == (2, before)


def test_the_plain_forms_work_inside_a_running_loop(site, tmp_path):
    async def notebook_cell():
        return crawl(site, tmp_path).exit_code, Archive(tmp_path).rebuild().is_complete

    assert asyncio.run(notebook_cell()) == (0, True)


def test_cancelling_the_async_form_leaves_the_archive_resumable(site, tmp_path):
    asked, released = threading.Event(), threading.Event()
    site.routes["/a"] = lambda request: asked.set() or (released.wait(30) and leaf("apple"))

    async def cancel_half_way():
        task = asyncio.create_task(Archive(tmp_path).crawl_async(start_urls=[site.url]))
        await asyncio.to_thread(asked.wait, 30)
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled(), asyncio.all_tasks() - {asyncio.current_task()}

    assert asyncio.run(cancel_half_way()) == (True, set())
    released.set()
    assert resume(tmp_path).exit_code == 0
    assert b"ok-apple" in mirror(tmp_path)["a/index.html"]


def test_an_unknown_option_names_the_nearest(tmp_path):
    with pytest.raises(archiver.UsageError, match="'hostnames'"):
        Archive(tmp_path).crawl(hostname="a.org")


def test_an_archive_is_read_and_exported_with_plain_paths(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    archive = Archive()
    archive.crawl(start_urls=site.url)
    assert [page.path for page in archive.pages()] == ["index.html", "a/index.html"]
    assert [(one.status, one.target) for one in archive.redirects()] == [(301, site.url + "a")]
    assert archive.verify().faults == ()
    assert len(archive.changes().added) == archive.export_jsonl("pages.jsonl").pages == 2
    assert archive.export_graph("graph.csv").edges
    assert archive.export_warc("a.warc.gz").captures == archive.export_wacz("a.wacz").captures
    archive.export_redirects("rules.json", format="json")
    assert "/old" in json.dumps(json.loads((tmp_path / "rules.json").read_text()))
    archive.export_site("site", base_url="https://new.example/")
    archive.rebuild(output="clean")
    assert mirror(tmp_path / "clean") == mirror(tmp_path / "downloaded")
    assert (tmp_path / "site/sitemap.xml").exists()


def test_odd_bytes_and_unknown_users_are_no_crash(serve, tmp_path):
    crawl(serve(menu({"/caf%E9": "cafe"})), tmp_path)
    assert Archive(tmp_path).why("/caf\udce9").state == "saved"
    with pytest.raises(archiver.FolderError, match="no archive in ~no-such-user"):
        Archive("~no-such-user").status()
    with pytest.raises(archiver.UsageError, match="not UTF-8"):
        resume(tmp_path, exclude="\udce9")
