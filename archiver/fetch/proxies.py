"""Which proxy, if any, carries a request: --proxy, else the usual environment variables."""

import ipaddress
from base64 import b64encode
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies

from archiver.errors import UsageError
from archiver.urls import Parts

if TYPE_CHECKING:
    from python_socks import ProxyType

DEFAULT_PORTS = {"http": 80, "https": 443, "socks4": 1080, "socks4a": 1080, "socks5": 1080, "socks5h": 1080}


@dataclass(frozen=True)
class Proxy:
    """The address of an HTTP or SOCKS proxy, with its user and password."""

    scheme: str
    hostname: str
    port: int
    user: str | None = field(repr=False)
    password: str | None = field(repr=False)

    @property
    def address(self) -> str:
        return f"[{self.hostname}]:{self.port}" if ":" in self.hostname else f"{self.hostname}:{self.port}"

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.address}"

    @property
    def is_socks(self) -> bool:
        return self.scheme.startswith("socks")

    @property
    def tunnel_type(self) -> "ProxyType":
        from python_socks import ProxyType

        return ProxyType[self.scheme[:6].upper()] if self.is_socks else ProxyType.HTTP

    @property
    def headers(self) -> dict[str, str]:
        if self.user is None:
            return {}
        token = b64encode(f"{self.user}:{self.password or ''}".encode()).decode()
        return {"Proxy-Authorization": f"Basic {token}"}


def parse_proxy(text: str, source: str) -> Proxy:
    try:
        url = urlsplit(text.strip() if "://" in text else f"http://{text.strip()}")
        scheme = "socks5" if url.scheme == "socks" else url.scheme
        if (
            url.hostname
            and scheme in DEFAULT_PORTS
            and not (url.path.strip("/") or url.query or url.fragment)
        ):
            user, password = (part and unquote(part) for part in (url.username, url.password))
            return Proxy(scheme, url.hostname, url.port or DEFAULT_PORTS[scheme], user, password)
    except ValueError:
        pass
    raise UsageError(
        f"{source} is not the address of an HTTP or SOCKS proxy. "
        "Example: http://user:password@proxy:3128 or socks5://proxy:1080"
    )


class Proxies:
    """The proxy for each scheme, and the hosts that bypass them."""

    def __init__(self, given: str | None) -> None:
        named = {"all": given} if given else getproxies()
        self._exceptions = named.get("no", "").lower().replace(",", " ").split()
        self._by_scheme: dict[str, Proxy] = {
            scheme: parse_proxy(named[scheme], "--proxy" if given else f"{scheme}_proxy")
            for scheme in ("http", "https", "ftp", "all")
            if scheme in named
        }

    def for_url(self, parts: Parts) -> Proxy | None:
        proxy = self._by_scheme.get(parts.scheme) or self._by_scheme.get("all")
        if proxy and any(_covers(exception, parts) for exception in self._exceptions):
            return None
        return proxy


def _covers(exception: str, parts: Parts) -> bool:
    """Whether an entry of no_proxy names the host: `*`, a domain, a host with its port, or a network."""
    if "/" in exception:
        try:
            return ipaddress.ip_address(parts.hostname.strip("[]")) in ipaddress.ip_network(exception, False)
        except ValueError:
            return False
    domain = exception.lstrip("*.")
    names = (parts.host, parts.hostname, parts.hostname.strip("[]"))
    return exception == "*" or any(name == domain or name.endswith(f".{domain}") for name in names)
