"""Keeps a public site from steering the crawl to a private address that the user did not name."""

import asyncio
import ipaddress
import socket
from collections.abc import Collection
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache

from archiver.fetch.errors import AttemptError
from archiver.model.records import Cause
from archiver.urls import Parts, hostname_of

DEFAULT_PORTS = {"http": 80, "https": 443, "ftp": 21}
# IPv6 networks whose last 32 bits are an IPv4 address: mapped, compatible and NAT64.
IPV4_WRAPPERS = tuple(map(ipaddress.IPv6Network, ("::ffff:0:0/96", "::/96", "64:ff9b::/96")))


@lru_cache(maxsize=1024)
def is_private(name: str) -> bool:
    """Whether an address, or a hostname by its spelling alone, is off the public internet."""
    name = name.strip("[]").rstrip(".")
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")
    if isinstance(address, ipaddress.IPv6Address):
        if address.is_site_local:
            return True
        if any(address in network for network in IPV4_WRAPPERS):
            address = ipaddress.IPv4Address(address.packed[-4:])
        else:
            address = address.sixtofour or address
    return not address.is_global or address.is_multicast


def port_of(parts: Parts) -> int:
    return int(parts.host.removeprefix(parts.hostname)[1:] or DEFAULT_PORTS[parts.scheme])


async def look_up(hostname: str, port: int) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(hostname.strip("[]"), port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


class AddressGuard:
    """The check that a run connects to a private address only if the user named it or the site is private."""

    def __init__(self, site_hosts: Collection[str], named_hosts: Collection[str]) -> None:
        self._named_hosts = tuple(named_hosts)
        self._site_names = {
            hostname_of(host) for host in site_hosts if any(_matches(host, named) for named in named_hosts)
        }
        # The first look-up of a name decides, so that a public site cannot turn private by changing its DNS.
        self._is_private_name = {name: True for name in self._site_names if is_private(name)}

    async def check_spelling(self, parts: Parts, *, is_proxied: bool) -> None:
        """Refuse a URL that spells out a private address. Connecting to one involves no look-up."""
        if not is_private(parts.hostname) or self._site_is_private:
            return
        if not self._is_named(parts.hostname, port_of(parts)):
            if not is_proxied:  # a look-up of our own would go around the proxy
                await self._look_up_site()
            if not self._site_is_private:
                raise _refusal(parts.host)

    async def addresses(self, hostname: str, port: int) -> list[str]:
        """The addresses that may be used. Connect to these only: another look-up could give others."""
        found = await look_up(hostname, port)
        public = [address for address in found if not is_private(address)]
        if self._is_named(hostname, port):
            if hostname not in self._site_names or self._is_private_name.setdefault(hostname, not public):
                return found
        elif public != found:
            await self._look_up_site()
        if self._site_is_private:
            return found
        if not public:
            raise _refusal(hostname)
        return public

    @property
    def _site_is_private(self) -> bool:
        return any(self._is_private_name.values())

    async def _look_up_site(self) -> None:
        """Learn whether the site is private. A resumed run may meet another host before the site."""
        for name in sorted(self._site_names):
            if not self._is_private_name:
                with suppress(OSError, UnicodeError):
                    self._is_private_name.setdefault(name, all(map(is_private, await look_up(name, 80))))

    def _is_named(self, hostname: str, port: int) -> bool:
        spellings = [f"{hostname}:{port}", *([hostname] if port in DEFAULT_PORTS.values() else [])]
        return any(_matches(host, named) for host in spellings for named in self._named_hosts)


def _matches(host: str, named: str) -> bool:
    return host == named or fnmatchcase(host, named)  # the brackets of an IPv6 address are no glob


def _refusal(host: str) -> AttemptError:
    fix = "To allow it, name it in --hostnames or --asset-hosts."
    return AttemptError(Cause.PRIVATE_ADDRESS, f"{host} is a private address, and the site is public. {fix}")
