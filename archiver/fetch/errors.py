"""Why one attempt failed, in words that name the fix."""

import os
import socket
import ssl
import time
from collections.abc import Iterator
from email.utils import mktime_tz, parsedate_tz

import httpx

from archiver.model.records import Cause, Headers, header
from archiver.urls import Parts

# Asking again within the run would get the same answer.
FINAL_CAUSES = (Cause.TOO_LARGE, Cause.BOMB, Cause.PRIVATE_ADDRESS, Cause.BAD_URL, Cause.CHALLENGE)
CHALLENGE_HEADERS = {
    "cf-mitigated": ("Cloudflare", ("challenge",)),
    "x-amzn-waf-action": ("AWS WAF", ("challenge", "captcha")),
    "x-vercel-mitigated": ("Vercel", ("challenge",)),
    "sg-captcha": ("SiteGround", ("challenge",)),
}
OTHER_PROTOCOL = {"https": ", or try --request-protocol http", "http": ", or try --request-protocol https"}
PROXY_FIX = "Check --proxy and the proxy environment variables."


class AttemptError(Exception):
    """An attempt gave no usable answer."""

    def __init__(
        self,
        cause: Cause,
        message: str,
        *,
        status: int | None = None,
        retry_after: float | None = None,
        is_final: bool = False,
        is_host_wide: bool = False,
    ) -> None:
        super().__init__(message)
        self.cause = cause
        self.message = message
        self.status = status
        self.retry_after = retry_after
        self.is_final = is_final or cause in FINAL_CAUSES
        self.is_host_wide = is_host_wide  # it happened before the host learned which URL was wanted
        self.was_answering = False  # the host had begun a good answer
        self.resumable_bytes = 0  # how much of the download is kept for the next attempt
        self.wants_fresh_start = False  # only resuming failed


def broken_body(detail: str) -> AttemptError:
    return AttemptError(Cause.BROKEN_BODY, f"The body {detail}. Try again later.")


def too_large(limit: int) -> AttemptError:
    return AttemptError(
        Cause.TOO_LARGE, f"The file is larger than {limit:,} bytes. --max-file-size sets the limit."
    )


def fault_in_answer(host: str, status: int, headers: Headers) -> AttemptError | None:
    """The fault that a status line and headers announce, if any."""
    if status != 200 and (vendor := _challenger(headers)):
        fix = "Pass it in a browser, then give that browser's --cookies-file and --user-agent."
        return AttemptError(
            Cause.CHALLENGE, f"{host} answered with {vendor}'s bot check. {fix}", status=status
        )
    if status == 429:
        cause, fix = Cause.THROTTLED, "Slow down with --max-rate or --delay."
    elif status == 408 or not 200 <= status < 500:
        cause, fix = Cause.SERVER, "Try again later."
    else:
        return None
    wait = seconds_to_wait(headers)
    answer = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
    plea = f" and asked for a pause of {wait:,.0f} s" if wait else ""
    return AttemptError(cause, f"{host} answered {answer}{plea}. {fix}", status=status, retry_after=wait)


def _challenger(headers: Headers) -> str | None:
    for name, value in headers:
        vendor, actions = CHALLENGE_HEADERS.get(name.lower(), (None, ()))
        if value.lower() in actions:
            return vendor
    return None


def seconds_to_wait(headers: Headers) -> float | None:
    """Retry-After, as seconds or as a date. A date is read against the server's own clock."""
    value = (header(headers, "retry-after") or "").strip()
    if value.replace(".", "", 1).isdecimal():
        return min(float(value), 1e9)
    until = timestamp(value)
    if until is None:
        return None
    return max(0.0, until - (timestamp(header(headers, "date") or "") or time.time()))


def timestamp(http_date: str) -> float | None:
    try:
        fields = parsedate_tz(http_date)
        return mktime_tz(fields) if fields else None
    except (ValueError, OverflowError):
        return None


def fault_in_error(error: BaseException, parts: Parts) -> AttemptError:
    """Translate a transport's error. Its text is never quoted, because it may hold a URL with a password."""
    host = parts.host
    other_protocol = OTHER_PROTOCOL.get(parts.scheme, "")
    chain = list(_causes(error))[::-1]  # the root cause says most
    if isinstance(error, httpx.ProxyError):
        return AttemptError(Cause.PROXY, f"{error} {PROXY_FIX}", is_host_wide=True)
    if isinstance(error, httpx.TimeoutException | TimeoutError):
        return AttemptError(
            Cause.TIMEOUT, f"{host} did not answer in time. Try again later, or raise --timeout."
        )
    for link in chain:
        if isinstance(link, socket.gaierror):
            message = (
                f"The name {parts.hostname} was not found (DNS). Check its spelling and your connection."
            )
            return AttemptError(Cause.DNS, message, is_host_wide=True)
        if isinstance(link, ssl.SSLError) and not isinstance(error, httpx.ReadError):
            return _tls_fault(link, host)
        if isinstance(link, ConnectionRefusedError):
            message = f"{host} refused the connection. Check the name and port{other_protocol}."
            return AttemptError(Cause.CONNECTION, message, is_host_wide=True)
    if isinstance(error, httpx.ReadError):
        return broken_body("was cut short")
    if isinstance(error, httpx.RemoteProtocolError):
        message = f"{host} sent no valid answer. Check the port and --request-protocol, or try again later."
        return AttemptError(Cause.CONNECTION, message)
    numbers = [link.errno for link in chain if isinstance(link, OSError) and link.errno]
    reason = f" ({os.strerror(numbers[0])})" if numbers else ""
    is_unconnected = isinstance(error, httpx.ConnectError)
    fix = other_protocol if is_unconnected else ", or try again later"
    message = f"The connection to {host} failed{reason}. Check your network{fix}."
    return AttemptError(Cause.CONNECTION, message, is_host_wide=is_unconnected)


def _tls_fault(error: ssl.SSLError, host: str) -> AttemptError:
    reason = (getattr(error, "reason", None) or "").lower().replace("_", " ")
    is_final = True
    if isinstance(error, ssl.SSLCertVerificationError):
        detail = getattr(error, "verify_message", "").rstrip(".")
        message = (
            f"The TLS certificate of {host} is not valid ({detail}). Trust its issuer with --ca-file, "
            "accept it with --insecure, or use --request-protocol http."
        )
    elif "certificate" in reason or "unknown ca" in reason:
        message = f"{host} wants a TLS client certificate that it trusts ({reason}). Give --client-cert."
    else:
        is_final = any(word in reason for word in ("version", "protocol", "record layer"))
        message = (
            f"TLS with {host} failed ({reason or 'it hung up'}). If the site has no https, use "
            "--request-protocol http; if its TLS is outdated, --insecure."
        )
    return AttemptError(Cause.TLS, message, is_final=is_final, is_host_wide=True)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
