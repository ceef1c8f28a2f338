"""An exported site on a real nginx or Apache with its generated rules, and plain requests to it."""

import os
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from tests.lab.needs import need_path, need_program
from tests.lab.servers import NGINX_CONF, free_port, started

APACHE_MODULES = ("mpm_event", "authz_core", "mime", "dir", "rewrite", "deflate", "brotli")
APACHE_CONF = """ServerName 127.0.0.1
Listen {host}
PidFile {scratch}/pid
ErrorLog {scratch}/errors
DefaultRuntimeDir {scratch}
{modules}
{user}
TypesConfig /etc/mime.types
DocumentRoot "{root}"
<Directory "{root}">
    AllowOverride FileInfo
</Directory>
<Files ".ht*">
    Require all denied
</Files>
"""
MOST_HOPS = 5


@dataclass(frozen=True)
class Answer:
    url: str  # after the redirects
    statuses: tuple[int, ...]
    media_type: str
    text: str


def get(url: str) -> Answer:
    """Ask for a URL exactly as it is written, and follow redirects on the same host."""
    host, statuses = urlsplit(url).netloc, []
    for _ in range(MOST_HOPS):
        connection = HTTPConnection(host, timeout=30)
        connection.request("GET", url.partition(host)[2].partition("#")[0])
        reply = connection.getresponse()
        text = reply.read().decode(errors="replace")
        connection.close()
        statuses.append(reply.status)
        if location := reply.getheader("Location"):
            url = urljoin(url, location)
        if not location or urlsplit(url).netloc != host:
            return Answer(url, tuple(statuses), reply.headers.get_content_type(), text)
    raise AssertionError(f"{url} redirects in a loop")


@dataclass(frozen=True)
class Deployment:
    """A place to export to, whose address is known before its server starts."""

    server: str
    root: Path
    host: str
    path: str

    @property
    def url(self) -> str:
        return f"http://{self.host}{self.path}"

    @property
    def folder(self) -> Path:
        return self.root / self.path.strip("/")

    @contextmanager
    def running(self) -> Iterator[None]:
        with tempfile.TemporaryDirectory() as name:
            command = self._nginx(Path(name)) if self.server == "nginx" else self._apache(Path(name))
            with started(*command) as process:
                while not self._is_listening():
                    if process.poll() is not None:
                        raise RuntimeError(f"{self.server} did not start")
                    time.sleep(0.01)
                yield

    def _is_listening(self) -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", urlsplit(self.url).port)):
            return True
        return False

    def _nginx(self, scratch: Path) -> list[object]:
        directives = f'include "{self.folder}/.nginx.conf"; location / {{ try_files $uri $uri/ =404; }}'
        text = NGINX_CONF.format(scratch=scratch, host=self.host, root=self.root, directives=directives)
        (scratch / "conf").write_text(text)
        return [need_program("nginx"), "-e", "stderr", "-c", scratch / "conf"]

    def _apache(self, scratch: Path) -> list[object]:
        folder = need_path("/usr/lib/apache2/modules")
        modules = "\n".join(f"LoadModule {name}_module {folder}/mod_{name}.so" for name in APACHE_MODULES)
        user = "User nobody\nGroup nogroup" if os.geteuid() == 0 else ""
        text = APACHE_CONF.format(scratch=scratch, host=self.host, root=self.root, modules=modules, user=user)
        (scratch / "conf").write_text(text)
        return [need_program("apache2"), "-X", "-f", scratch / "conf"]


@contextmanager
def deployment(server: str, path: str = "/") -> Iterator[Deployment]:
    # Not pytest's folders: Apache gives up root, and could not enter them.
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Deployment(server, Path(name, "www"), f"127.0.0.1:{free_port()}", path)
