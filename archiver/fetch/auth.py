"""Basic and Digest authentication, with the password from --auth, ARCHIVER_AUTH or .netrc."""

import netrc
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from archiver.errors import UsageError
from archiver.regexes import regex
from archiver.urls import Parts, hostname_of

DIGEST_CHALLENGE = regex(r"(?:^|,)\s*(digest\s.*)", re.IGNORECASE)


@dataclass(repr=False)
class Auth:
    """The user's passwords, and the method that each origin wants them sent with."""

    given: str | None  # "user:password", for all of the site's hosts
    machines: dict[str, tuple[str, str]]  # from .netrc
    _methods: dict[str, httpx.Auth] = field(default_factory=dict)

    @classmethod
    def load(cls, option: str | None) -> "Auth":
        given = option or os.environ.get("ARCHIVER_AUTH")
        if given and ":" not in given:
            raise UsageError("ARCHIVER_AUTH is not a user, a colon and a password. Example: user:password")
        return cls(given, {} if given else _netrc_machines())

    def only_for(self, hosts: Collection[str]) -> "Auth":
        """A copy without the passwords of other hosts, which may be sent to another machine."""
        names = {*hosts, *map(hostname_of, hosts)}
        return Auth(self.given, {name: pair for name, pair in self.machines.items() if name in names})

    def _password_for(self, parts: Parts) -> tuple[str, str] | None:
        if self.given:
            user, _, password = self.given.partition(":")
            return user, password
        return self.machines.get(parts.host) or self.machines.get(parts.hostname)

    def sign(self, request: httpx.Request, parts: Parts) -> None:
        """Over http, nothing is sent before a 401: Basic would give away a password that Digest hides."""
        password = self._password_for(parts)
        if password and "authorization" not in request.headers:
            preemptive = None if parts.scheme == "http" else httpx.BasicAuth(*password)
            if method := self._methods.get(parts.origin, preemptive):
                next(method.sync_auth_flow(request))

    def meet_challenge(self, refusal: httpx.Response, parts: Parts) -> bool:
        """Sign the refused request as its 401 demands. False if there is nothing new to try."""
        password = self._password_for(parts)
        if not password:
            return False
        request = refusal.request
        method = _meet_digest_challenge(refusal, password)
        if method is None:
            offers = refusal.headers.get("www-authenticate", "basic").lower()
            if "authorization" in request.headers or ("digest" in offers and "basic" not in offers):
                return False
            method = httpx.BasicAuth(*password)
            next(method.sync_auth_flow(request))
        self._methods[parts.origin] = method
        return True


def _meet_digest_challenge(refusal: httpx.Response, password: tuple[str, str]) -> httpx.Auth | None:
    for line in refusal.headers.get_list("www-authenticate"):
        if challenge := DIGEST_CHALLENGE.search(line):
            method = httpx.DigestAuth(*password)
            flow = method.sync_auth_flow(refusal.request)
            next(flow)
            headers = {b"www-authenticate": challenge[1].encode()}
            try:
                flow.send(httpx.Response(401, headers=headers, request=refusal.request))
            except (httpx.ProtocolError, KeyError, ValueError, NotImplementedError, StopIteration):
                continue  # malformed, or an algorithm that httpx lacks
            return method
    return None


def _netrc_machines() -> dict[str, tuple[str, str]]:
    """The named machines only: a `default` entry would hand its password to any site that is archived."""
    try:
        machines = netrc.netrc(os.environ.get("NETRC") or Path.home() / ".netrc").hosts
    except (OSError, RuntimeError, UnicodeError, netrc.NetrcParseError):
        return {}
    machines.pop("default", None)
    return {name.lower(): (user, password or "") for name, (user, _, password) in machines.items()}
