import asyncio
import os
import random
import re
import socket

import pytest

from archiver.fetch.ftp_listing import Entry, entry_in_list
from archiver.limits import MEBIBYTE
from archiver.model.records import Cause, Request, header
from tests.fetch.kit import ftp_server, socks_proxy
from tests.lab.servers import free_port

MODIFIED = "Mon, 06 Jan 2025 00:00:00 GMT"


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "ftp"
    (root / "sub dir").mkdir(parents=True)
    (root / "a.txt").write_bytes(b"one\r\ntwo\n")
    (root / "café & #1.tar.gz").write_bytes(b"packed")
    os.utime(root / "a.txt", (0, 1_736_121_600))
    return root


def test_a_file_comes_unchanged_with_its_type_and_time(rig, root):
    with ftp_server(root) as (url, commands):
        text, packed = rig.in_turn([f"{url}a.txt", f"{url}caf%C3%A9%20&%20%231.tar.gz"])
    assert (text.status, text.body.data, packed.body.data) == (200, b"one\r\ntwo\n", b"packed")
    assert (header(text.headers, "content-type"), header(text.headers, "last-modified")) == (
        "text/plain",
        MODIFIED,
    )
    assert header(packed.headers, "content-type") == "application/gzip"
    assert commands.count("USER anonymous") == 1


def test_only_a_changed_file_is_fetched_again(rig, root):
    with ftp_server(root) as (url, _):
        request = Request(f"{url}a.txt", last_modified=MODIFIED)
        assert rig.get(request).status == 304
        (root / "a.txt").write_text("new")
        assert rig.get(request).body.data == b"new"


@pytest.mark.parametrize("without", [(), ("MLSD", "EPSV", "OPTS")], ids=["modern", "old"])
def test_a_folder_becomes_an_index_page(rig, root, without):
    with ftp_server(root, without=without) as (url, _):
        top, empty = (response.body.data.decode() for response in rig.in_turn([url, f"{url}sub%20dir/"]))
    assert re.findall(r'<a href="(.*?)">(.*?)<', top) == [
        ("a.txt", "a.txt"),
        ("caf%C3%A9%20%26%20%231.tar.gz", "café &amp; #1.tar.gz"),
        ("sub%20dir/", "sub dir/"),
    ]
    assert "<a " not in empty


def test_folders_redirect_to_their_slash_and_the_missing_is_404(rig, root):
    with ftp_server(root) as (url, _):
        responses = rig.in_turn([url + path for path in ("sub%20dir", "no.txt", "no/", "a.txt/", "a.txt")])
    assert [response.status for response in responses] == [301, 404, 404, 404, 200]
    assert responses[0].location == f"{url}sub%20dir/"


def test_a_server_without_size_or_time_still_gives_its_files(rig, root):
    with ftp_server(root, without=("SIZE", "MDTM")) as (url, _):
        assert rig.get(f"{url}a.txt").body.data == b"one\r\ntwo\n"


def test_the_password_goes_to_the_site_only(rig, root):
    with ftp_server(root, "hunter2") as (url, commands):
        assert rig.get(url, auth="me:hunter2", host="127.0.0.2").status == 401
        assert "PASS hunter2" not in commands
        assert rig.get(url, auth="me:wrong").status == 401
        assert rig.get(url, auth="me:hunter2").status == 200


def test_a_path_cannot_carry_a_command(rig, root):
    with ftp_server(root) as (url, commands):
        assert (rig.get(f"{url}a%0D%0ANOOP").cause, commands) == (Cause.BAD_URL, [])


@pytest.mark.parametrize("without", [(), ("REST",)])
def test_a_cancelled_download_resumes(rig, root, without):
    content = random.Random(0).randbytes(8 * MEBIBYTE)
    (root / "big.bin").write_bytes(content)

    async def interrupted(fetcher):
        task = asyncio.create_task(fetcher.fetch(Request(f"{url}big.bin")))
        while not rig.spooled() and not task.done():
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])

    with ftp_server(root, without=without) as (url, _):
        rig.run(interrupted, host=url[6:-1])
        response = rig.get(f"{url}big.bin")
    assert (response.body.read() == content, rig.spooled()) == (True, ["tmp"])
    assert (response.wire_bytes < len(content)) is not bool(without)


def test_ftp_goes_through_the_proxy(rig, root):
    with ftp_server(root) as (url, _), socks_proxy("pass") as (proxy, hosts):
        response = rig.get(url.replace("127.0.0.1", "a.org") + "a.txt", proxy=f"socks5://me:pass@{proxy}")
    assert (response.body.data, hosts) == (b"one\r\ntwo\n", ["a.org", "a.org"])


def test_dead_silent_and_unknown_servers_are_failures(rig):
    assert rig.get(f"ftp://127.0.0.1:{free_port()}/").cause is Cause.CONNECTION
    assert rig.get("ftp://nowhere.invalid/").cause is Cause.DNS
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"ftp://127.0.0.1:{silent.getsockname()[1]}/"
        assert rig.get(url, timeout="0.1s", retries=0).cause is Cause.TIMEOUT


@pytest.mark.parametrize(
    ("line", "entry"),
    [
        ("drwxr-xr-x  2 ftp ftp 4096 Jan  6  2025 old files", Entry("old files", is_folder=True)),
        ("lrwxrwxrwx  1 0 0 7 Jan 06 12:00 latest -> v2.tgz", Entry("latest")),
        ("01-06-25  09:00AM       <DIR>          pub", Entry("pub", is_folder=True)),
        ("01-06-2025  21:00     1,024 read me.txt", Entry("read me.txt")),
    ],
)
def test_unix_and_windows_listings_are_understood(line, entry):
    assert entry_in_list(line) == entry
