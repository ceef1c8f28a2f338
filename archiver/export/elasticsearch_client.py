"""Requests to Elasticsearch or OpenSearch, with waiting for a busy server and errors that name the fix."""

import logging
import time
from pathlib import Path
from typing import Any

import httpx

from archiver.errors import ExportError, UsageError
from archiver.fetch.tls import Tls
from archiver.settings import AccessSettings

logger = logging.getLogger(__name__)

BUSY_STATUSES = (429, 502, 503, 504)
WAITS = (0.5, 1, 2, 4, 8, 16, 30)  # seconds; a 429 comes without a Retry-After
TIMEOUT = httpx.Timeout(300, connect=15)
EXAMPLE = "Example: --url http://localhost:9200"
LOGIN = "--user with ARCHIVER_ELASTICSEARCH_PASSWORD, or ARCHIVER_ELASTICSEARCH_API_KEY"


class ElasticsearchClient:
    """A connection to an Elasticsearch or OpenSearch server."""

    def __init__(
        self, url: str, user: str | None, password: str | None, api_key: str | None, ca_file: Path | None
    ) -> None:
        address = _parsed(url)
        user, password = user or address.username, password or address.password
        self.url = str(address.copy_with(userinfo=b"")).rstrip("/")
        if user and not password:
            raise UsageError("--user needs a password. Put it in ARCHIVER_ELASTICSEARCH_PASSWORD.")
        headers = {}
        if api_key and not user:
            api_key = api_key.strip()
            if not api_key.isascii() or not api_key.isprintable():
                raise UsageError("The API key holds odd characters. Give its Base64 form, called 'encoded'.")
            headers["Authorization"] = f"ApiKey {api_key}"
        elif password and not user:
            raise UsageError("There is a password but no user. Example: --user elastic")
        self._client = httpx.Client(
            auth=(user, password) if user else None,
            headers=headers,
            verify=Tls(AccessSettings(ca_file=ca_file)).context(is_site=False),
            timeout=TIMEOUT,
        )

    def close(self) -> None:
        self._client.close()

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Send a request, and send it again after a wait for as long as the server is busy."""
        for wait in WAITS:
            response = self._send(method, path, options)
            if response.status_code not in BUSY_STATUSES:
                return response
            logger.info("%s is busy (%d); waiting %s s", self.url, response.status_code, wait)
            time.sleep(wait)
        return self._send(method, path, options)

    def call(self, method: str, path: str, task: str, **options: Any) -> dict[str, Any]:
        return self.result(self.request(method, path, **options), task)

    def result(self, response: httpx.Response, task: str) -> dict[str, Any]:
        """The JSON of a successful response. For any other, raise an error that says which `task` failed."""
        status, body = response.status_code, json_of(response)
        if status == httpx.codes.UNAUTHORIZED:
            raise ExportError(f"{self.url} refused the login (401). Check {LOGIN}.")
        if body is None:
            raise self.wrong_server_error(f"{status} {response.reason_phrase}")
        if response.is_success:
            return body
        if status == httpx.codes.FORBIDDEN:
            fix = "Give the user the right to create, write and delete in the index."
        elif status in BUSY_STATUSES:
            fix = "It stayed busy; try again later."
        else:
            fix = "Fix that on the server, or choose another --index."
        raise ExportError(f"{self.url} refused to {task} ({status}: {reason_of(body.get('error'))}). {fix}")

    def wrong_server_error(self, detail: str) -> ExportError:
        return ExportError(
            f"{self.url} does not answer as Elasticsearch or OpenSearch does ({detail}). Check --url."
        )

    def _send(self, method: str, path: str, options: dict[str, Any]) -> httpx.Response:
        try:
            return self._client.request(method, f"{self.url}/{path}", **options)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                fix = "Give the certificate of its authority to --ca-file."
            else:
                fix = "Check that the server is running, and the scheme and port of --url."
            raise ExportError(
                f"Cannot reach {self.url}: {str(error) or type(error).__name__}. {fix}"
            ) from error


def json_of(response: httpx.Response) -> dict[str, Any] | None:
    try:
        body = response.json()
    except ValueError:
        return None
    return body if isinstance(body, dict) else None


def reason_of(error: object) -> str:
    if isinstance(error, dict):
        return str(error.get("reason") or error.get("type"))[:300]
    return str(error or "no reason given")[:300]


def _parsed(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url)
        if address.scheme in ("http", "https") and address.host and not (address.query or address.fragment):
            return address
    except (httpx.InvalidURL, UnicodeError):
        pass
    # The URL is not shown, because it may hold a password.
    raise UsageError(f"--url must be the server's http or https address. {EXAMPLE}")
