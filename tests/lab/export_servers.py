"""OpenSearch and a Bolt server on loopback, as `.ci/setup/export-servers` installs them."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.lab.needs import need_path
from tests.lab.servers import free_port

PREFIX = Path(os.environ.get("ARCHIVER_EXPORT_SERVERS", "/opt/archiver-export-servers"))
BOLT_USER, BOLT_PASSWORD, BOLT_DATABASE = "root", "testpass123", "site"
START_SECONDS = 400
NOBODY = 65534
# These servers live for seconds, so optimising their code is wasted.
QUICK_JAVA = ["-XX:TieredStopAtLevel=1", "-Xmx512m"]


@contextmanager
def opensearch() -> Iterator[str]:
    """An empty OpenSearch without security. Gives its URL."""
    home, port = need_path(PREFIX / "opensearch/libexec/opensearch"), free_port()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        config = shutil.copytree(home / "config", scratch / "config")
        (scratch / "logs").mkdir()
        options = config / "jvm.options"
        options.write_text(options.read_text().replace("logs/", f"{scratch}/logs/"))
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "path.data": scratch / "data",
            "path.logs": scratch / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        environment = os.environ | {
            "OPENSEARCH_JAVA_HOME": str(PREFIX / "opensearch/lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(config),
            "OPENSEARCH_JAVA_OPTS": " ".join(["-Xms512m", *QUICK_JAVA]),
            "TMPDIR": name,
            "OPENSEARCH_TMPDIR": name,
        }
        account = {}
        if os.geteuid() == 0:  # it refuses to run as root
            account = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for path in (scratch, *scratch.rglob("*")):
                os.chown(path, NOBODY, NOBODY)
        command = [home / "bin/opensearch", *(f"-E{key}={value}" for key, value in settings.items())]
        with _running(command, scratch, "indices into cluster_state", env=environment, **account):
            yield f"http://127.0.0.1:{port}"


@contextmanager
def bolt_server() -> Iterator[str]:
    """ArcadeDB with one empty database. Gives its Bolt URL."""
    home, port = need_path(PREFIX / "arcadedb/arcadedb_embedded"), free_port()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "config").mkdir()
        settings = {
            "server.rootPath": scratch,
            "server.rootPassword": BOLT_PASSWORD,
            "server.defaultDatabases": f"{BOLT_DATABASE}[{BOLT_USER}]",
            "server.plugins": "Bolt:com.arcadedb.bolt.BoltProtocolPlugin",
            "bolt.host": "127.0.0.1",
            "bolt.port": port,
            "server.httpIncomingHost": "127.0.0.1",
            "server.httpIncomingPort": free_port(),
        }
        command = [
            *(home / "jre/bin/java", *QUICK_JAVA, "-cp", home / "jars/*"),
            *(f"-Darcadedb.{key}={value}" for key, value in settings.items()),
            "com.arcadedb.server.ArcadeDBServer",
        ]
        with _running(command, scratch, "Server started in"):  # its port opens before the database exists
            yield f"bolt://127.0.0.1:{port}"


@contextmanager
def _running(command: list[object], scratch: Path, ready: str, **options: object) -> Iterator[None]:
    log = scratch / "output.log"
    words = [str(word) for word in command]
    with (
        log.open("wb") as output,
        subprocess.Popen(
            words, cwd=scratch, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
        ) as process,
    ):
        try:
            deadline = time.monotonic() + START_SECONDS
            while ready not in (said := log.read_text(errors="replace")):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{words[0]} did not start:\n{said[-3000:]}")
                time.sleep(0.2)
            yield
        finally:
            process.kill()
