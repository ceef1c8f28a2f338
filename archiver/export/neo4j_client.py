"""Statements sent through the official Bolt driver, with errors that name the fix."""

import logging
from typing import Any
from urllib.parse import urlsplit

from archiver.errors import ExportError, MissingExtraError, UsageError

logger = logging.getLogger(__name__)

EXAMPLE = "Example: --url bolt://localhost:7687"
PASSWORD_VARIABLE = "ARCHIVER_NEO4J_PASSWORD"


class Neo4jClient:
    """A connection to a server that speaks Bolt."""

    def __init__(self, url: str, user: str, password: str | None, database: str | None) -> None:
        try:
            import neo4j
        except ImportError:
            raise MissingExtraError("export neo4j", "neo4j") from None
        if "@" in url:
            raise UsageError(
                f"--url cannot hold a login. Use --user, and put the password in {PASSWORD_VARIABLE}."
            )
        self._url, self._user, self._database = url, user, database
        self._has_password, self._is_connected = bool(password), False
        try:
            # Otherwise the driver would assume a missing host, or try its unfinished HTTP transport.
            if not url.startswith(("bolt", "neo4j")) or not urlsplit(url).hostname:
                raise ValueError(url)
            self._driver = neo4j.GraphDatabase.driver(
                url,
                auth=(user, password) if password else None,
                connection_timeout=15,
                connection_acquisition_timeout=20,  # an HTTP port never replies to the handshake
                telemetry_disabled=True,
                warn_notification_severity="OFF",
            )
        except (neo4j.exceptions.ConfigurationError, ValueError):
            raise UsageError(f"--url {url!r} is not a bolt:// or neo4j:// address. {EXAMPLE}") from None

    def close(self) -> None:
        self._driver.close()

    def run(self, statement: str, **parameters: Any) -> list[Any]:
        """The first column of a statement's rows. The driver tries again after a transient failure."""
        from neo4j import exceptions

        try:
            if not self._is_connected:  # fail at once; the driver would retry for half a minute
                self._driver.verify_connectivity()
                self._is_connected = True
                logger.info("Connected to %s", self._url)
            result = self._driver.execute_query(statement, parameters, database_=self._database)
        except exceptions.AuthError as error:
            fix = "Check --user and" if self._has_password else "Put the password in"
            raise ExportError(
                f"{self._url} refused the login of {self._user}. {fix} {PASSWORD_VARIABLE}."
            ) from error
        except exceptions.Neo4jError as error:
            raise ExportError(
                f"{self._url} refused the export: {error.message}. Check --database and the user's rights."
            ) from error
        except (exceptions.DriverError, OSError, ValueError) as error:
            reason = str(error).strip().rpartition("\n")[2]
            raise ExportError(
                f"Cannot reach {self._url}: {reason}. "
                "Check that the server is running, and the scheme and Bolt port of --url."
            ) from error
        return [record[0] for record in result.records]
