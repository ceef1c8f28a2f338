"""The guard against private addresses. Look-ups and responses are mocks; nothing is connected to."""

import asyncio

import pytest

from archiver.fetch.addresses import AddressGuard
from archiver.fetch.errors import AttemptError
from archiver.model.records import Cause

PUBLIC = "93.184.216.34"


@pytest.fixture(autouse=True)
def names(dns):
    dns.update({"a.org": [PUBLIC], "inner.org": ["10.0.0.5"], "mixed.org": ["10.0.0.5", PUBLIC]})


def addresses(guard, hostname, port=443):
    return asyncio.run(guard.addresses(hostname, port))


@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.1",
        "localhost",
        "x.localhost.",
        "10.0.0.5:81",
        "169.254.0.7",
        "100.64.0.1",
        "0.0.0.0",
        "[::1]",
        "[fd00::1]",
        "[::ffff:a00:5]",
        "[64:ff9b::a00:5]",
    ],
)
@pytest.mark.parametrize("proxy", [None, "proxy:1"])
def test_a_public_site_cannot_lead_to_a_private_address(mock, host, proxy):
    failure = mock.get(f"http://{host}/", host="a.org", proxy=proxy)
    assert (failure.cause, mock.router.calls.call_count) == (Cause.PRIVATE_ADDRESS, 0)


def test_a_named_address_is_allowed_on_its_own_port_only(mock):
    mock.router.route().respond()
    results = mock.in_turn(
        ["http://10.0.0.5:81/", "http://10.0.0.5:82/"], host="a.org", named=["10.0.0.5:81"]
    )
    assert (results[0].status, results[1].cause) == (200, Cause.PRIVATE_ADDRESS)


@pytest.mark.parametrize("site", ["inner.org", "127.0.0.1:8000", "[::1]:8000"])
def test_a_private_site_may_lead_anywhere(mock, site):
    mock.router.route().respond()
    assert mock.get("http://10.0.0.9/", host=site).status == 200


@pytest.mark.parametrize("scheme", ["http", "ftp"])
def test_each_transport_refuses_a_name_that_has_a_private_address(rig, monkeypatch, scheme):
    def never(*_, **__):
        pytest.fail("a connection was attempted")

    monkeypatch.setattr("socket.socket.connect", never)
    assert rig.get(f"{scheme}://inner.org/", host="a.org").cause is Cause.PRIVATE_ADDRESS


def test_only_the_public_addresses_of_a_name_are_used():
    assert addresses(AddressGuard(["a.org"], ["a.org"]), "mixed.org") == [PUBLIC]


def test_a_glob_names_hosts_without_turning_the_guard_off():
    guard = AddressGuard(["a.org"], ["a.org", "in*.org"])
    assert addresses(guard, "inner.org") == ["10.0.0.5"]
    assert addresses(guard, "mixed.org") == [PUBLIC]


def test_a_public_site_cannot_turn_private_by_changing_its_dns(dns):
    guard = AddressGuard(["a.org"], ["a.org"])
    addresses(guard, "a.org")
    dns["a.org"] = ["10.0.0.5"]
    for name in ("a.org", "inner.org"):
        with pytest.raises(AttemptError, match="private address"):
            addresses(guard, name)


def test_a_site_host_that_the_user_did_not_name_is_guarded():
    with pytest.raises(AttemptError, match="private address"):
        addresses(AddressGuard(["a.org", "inner.org"], ["a.org"]), "inner.org")
