import pytest

from archiver import urls
from archiver.errors import UsageError
from archiver.fetch.proxies import Proxies
from archiver.model.records import Cause
from tests.fetch.kit import scripted, socks_proxy, tinyproxy, whole
from tests.lab.servers import free_port


def ok(*_):
    return whole(b"ok")


@pytest.mark.outside
@pytest.mark.parametrize("is_tls", [False, True])
def test_an_http_proxy_gets_its_password_and_the_site_does_not(rig, tmp_path, certificates, is_tls):
    with (
        tinyproxy(tmp_path, "me", "hunter2") as proxy,
        scripted(ok, certificates.server() if is_tls else None) as wire,
    ):
        response = rig.get(wire.url, proxy=f"http://me:hunter2@{proxy}", ca_file=certificates.ca_file)
        failure = rig.get(wire.url, proxy=f"http://{proxy}", insecure=True)
        wrong = rig.get(wire.url, proxy=f"http://me:wrong@{proxy}", insecure=True)
    [asked] = wire.requests
    assert (response.body.data, asked["Proxy-Authorization"]) == (b"ok", None)
    assert "Proxy-Authorization" not in dict(response.request_headers)
    assert failure.cause is Cause.PROXY
    assert "password" in failure.message
    assert wrong.status == 401 or wrong.cause is Cause.PROXY  # tinyproxy answers as if it were the site


def test_a_socks_proxy_looks_the_name_up_itself(rig, certificates):
    with socks_proxy("p@ss") as (proxy, hosts), scripted(ok, certificates.server("a.org")) as wire:
        url = wire.url.replace("127.0.0.1", "a.org")
        assert rig.get(url, proxy=f"socks5://me:p%40ss@{proxy}", ca_file=certificates.ca_file).status == 200
        assert rig.get(url, proxy=f"socks5://me:p%40ss@{proxy}").cause is Cause.TLS
        assert rig.get(url, proxy=f"socks5://me:wrong@{proxy}").cause is Cause.PROXY
    assert set(hosts) == {"a.org"}


@pytest.mark.parametrize("scheme", ["http", "socks5"])
@pytest.mark.parametrize("url", ["http://a.org/", "ftp://a.org/"])
def test_a_dead_proxy_is_blamed_without_its_password(rig, scheme, url):
    failure = rig.get(url, proxy=f"{scheme}://me:hunter2@127.0.0.1:{free_port()}")
    assert failure.cause is Cause.PROXY
    assert "--proxy" in failure.message
    assert "hunter2" not in failure.message


def test_the_environment_names_a_proxy(rig, monkeypatch):
    with scripted(lambda *_: whole(b"sloppy", content_length=6)) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        assert rig.get("http://a.org/x").body.data == b"sloppy"
    assert {asked["Target"] for asked in proxy.requests} == {"http://a.org/x"}


@pytest.mark.parametrize(
    ("no_proxy", "url", "is_direct"),
    [
        ("*", "http://a.org/", True),
        ("b.org, .a.org", "http://www.a.org:81/", True),
        ("a.org", "http://data.org/", False),
        ("a.org:81", "http://a.org/", False),
        ("10.0.0.0/8", "http://10.1.2.3/", True),
        ("::1", "http://[::1]:81/", True),
    ],
)
def test_no_proxy_exempts_hosts_from_the_environments_proxy_only(monkeypatch, no_proxy, url, is_direct):
    monkeypatch.setenv("ALL_PROXY", "proxy:3128")
    monkeypatch.setenv("no_proxy", no_proxy)
    assert (Proxies(None).for_url(urls.split(url)) is None) is is_direct
    assert Proxies("other:1").for_url(urls.split(url)).address == "other:1"


@pytest.mark.parametrize("proxy", ["gopher://me:hunter2@p", "http://me:hunter2@p:x", "http://me:hunter2/x@p"])
def test_a_bad_proxy_is_a_usage_error_without_the_password(rig, proxy):
    with pytest.raises(UsageError, match="--proxy") as raised:
        rig.fetcher(proxy=proxy)
    assert "hunter2" not in str(raised.value)
