import socket
import ssl
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
import respx
import trustme

from archiver.fetch import retries
from tests.fetch.kit import Clock, Rig


@pytest.fixture(autouse=True)
def dns(monkeypatch, tmp_path):
    """The only names that exist, with their addresses. The developer's own log-ins do not exist either."""
    names: dict[str, list[str]] = {}
    real = socket.getaddrinfo

    def look_up(host, port, family=0, type=0, proto=0, flags=0):
        addresses = names.get(host, [host])
        return [
            row for each in addresses for row in real(each, port, family, type, proto, socket.AI_NUMERICHOST)
        ]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    return names


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_WAIT_SECONDS", 0.001)


@pytest.fixture
def rig(tmp_path):
    """Fetches from real loopback servers."""
    return Rig(tmp_path / "spool")


@pytest.fixture
def mock(tmp_path, monkeypatch):
    """Fetches from the respx routes in `mock.router`. Time is simulated, so load changes nothing."""
    clock = Clock()
    monkeypatch.setattr(time, "monotonic", lambda: clock.now)
    return Rig(tmp_path / "spool", respx.Router(assert_all_called=False), clock)


@dataclass(frozen=True)
class Certificates:
    authority: trustme.CA
    ca_file: Path
    client_cert: Path
    client_key: Path

    def server(self, name: str = "127.0.0.1", clients: ssl.VerifyMode = ssl.CERT_NONE) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.authority.issue_cert(name).configure_cert(context)
        self.authority.configure_trust(context)
        context.verify_mode = clients
        return context


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    made = Certificates(authority, folder / "ca.pem", folder / "me.pem", folder / "me.key")
    client = authority.issue_cert("me@a.org")
    authority.cert_pem.write_to_path(made.ca_file)
    client.cert_chain_pems[0].write_to_path(made.client_cert)
    client.private_key_pem.write_to_path(made.client_key)
    return made
