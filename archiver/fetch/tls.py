"""TLS contexts. Loading the trusted roots is slow, so it waits for the first https URL."""

import os
import re
import ssl
import warnings
from pathlib import Path

from archiver.errors import UsageError
from archiver.regexes import regex
from archiver.settings import AccessSettings
from archiver.settings.files import read_text

CERTIFICATE = regex(r"-----BEGIN CERTIFICATE-----[\sA-Za-z0-9+/=]*-----END CERTIFICATE-----", re.ASCII)
# OpenSSL's option for servers without RFC 5746. Python has a name for it only from 3.12 on.
LEGACY_SERVER_CONNECT = 0x4


class Tls:
    """The TLS contexts of a run: with and without the client certificate."""

    def __init__(self, access: AccessSettings) -> None:
        self._access = access
        self._extra_roots = _read_roots(access.ca_file) if access.ca_file else None
        self._contexts: dict[bool, ssl.SSLContext] = {}
        if access.client_key and not access.client_cert:
            raise UsageError("--client-key needs its certificate. Example: --client-cert me.pem")
        if access.client_cert:
            self.context(is_site=True)

    def context(self, *, is_site: bool) -> ssl.SSLContext:
        """The client certificate says who the user is, so only the site is shown it."""
        certificate = self._access.client_cert if is_site else None
        shows_certificate = certificate is not None
        if shows_certificate not in self._contexts:
            context = _lenient_context() if self._access.insecure else self._verifying_context()
            context.set_alpn_protocols(["http/1.1"])
            if certificate:
                _load_client_certificate(context, certificate, self._access.client_key)
            self._contexts[shows_certificate] = context
        return self._contexts[shows_certificate]

    def _verifying_context(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # browsers accept what it refuses
        # Windows fills its store only as its programs need a root, and some macOS builds have none.
        if "SSL_CERT_FILE" not in os.environ or not context.cert_store_stats()["x509_ca"]:
            import certifi

            context.load_verify_locations(certifi.where())
        if self._extra_roots:
            context.load_verify_locations(cadata=self._extra_roots)
            context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        return context


def _lenient_context() -> ssl.SSLContext:
    """Sites that are about to vanish often have outdated TLS as well as an expired certificate."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    context.options |= LEGACY_SERVER_CONNECT
    context.set_ciphers("DEFAULT:@SECLEVEL=0")
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        context.minimum_version = ssl.TLSVersion.TLSv1
    return context


def _read_roots(path: Path) -> str:
    blocks = "\n".join(CERTIFICATE.findall(read_text(path, "--ca-file")))
    roots = "".join(f"{line.strip()}\n" for line in blocks.splitlines() if line.strip())
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=roots)
    except (ssl.SSLError, ValueError):
        raise UsageError(
            f"--ca-file {path} holds no valid PEM certificate. Example: --ca-file ca.pem"
        ) from None
    return roots


def _load_client_certificate(context: ssl.SSLContext, certificate: Path, key: Path | None) -> None:
    def refuse_to_prompt() -> str:
        raise UsageError("The key of --client-cert is encrypted. Decrypt it with: openssl pkey -in KEY")

    for flag, path in (("--client-cert", certificate), ("--client-key", key)):
        if path:
            read_text(path, flag)  # OpenSSL would not say which of the two it cannot read
    try:
        context.load_cert_chain(certificate.expanduser(), key and key.expanduser(), refuse_to_prompt)
    except OSError:
        raise UsageError(
            f"--client-cert {certificate} is not a PEM certificate with its private key. "
            "Example: --client-cert me.pem --client-key me.key"
        ) from None
