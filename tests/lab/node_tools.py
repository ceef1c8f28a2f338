"""Programs from npm, as `.ci/setup/node-tools` installs them."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.lab.needs import need_path, need_program
from tests.lab.servers import HERE, started

MODULES = Path(os.environ.get("ARCHIVER_NODE_TOOLS", "/opt/archiver-node-tools")) / "node_modules"
CLOUDFLARE_URL = "http://127.0.0.1:8788/"
# It runs in a network of its own, from which wrangler cannot call home. All its processes end with the shell.
ON_CLOUDFLARE = """
ip link set lo up
"$0" pages dev "$1" --ip 127.0.0.1 --port 8788 --compatibility-date 2025-01-01 >wrangler.log 2>&1 &
until grep -qs 'Ready on' wrangler.log; do kill -0 $! || { cat wrangler.log >&2; exit 1; }; sleep 0.2; done
shift; "$@"
"""


def run_beside_cloudflare(
    folder: Path, scratch: Path, *python_arguments: object
) -> subprocess.CompletedProcess[str]:
    """Run Python while Cloudflare's own server for Pages has the folder at `CLOUDFLARE_URL`."""
    need_program("ip")
    apart = [need_program("unshare"), "--map-root-user", "--net", "--pid", "--fork", "--kill-child"]
    words = [need_path(MODULES / ".bin/wrangler"), folder, sys.executable, *python_arguments]
    quiet = {
        "WRANGLER_SEND_METRICS": "false",
        "CLOUDFLARE_CF_FETCH_ENABLED": "false",
        "XDG_CONFIG_HOME": str(scratch),
    }
    command = [*apart, "sh", "-c", ON_CLOUDFLARE, *map(str, words)]
    return subprocess.run(
        command, cwd=scratch, env=os.environ | quiet, capture_output=True, text=True, check=False, timeout=300
    )


@contextmanager
def netlify(folder: Path, port: int) -> Iterator[None]:
    """Serve the folder by the rules that Netlify's own parser and matcher find in it."""
    need_path(MODULES / "netlify-redirector")
    with started(need_program("node"), HERE / "netlify.cjs", MODULES, folder, port) as process:
        assert process.stdout.readline() == "ready\n"
        yield


def built_with_vitepress(source: Path, files: dict[str, str]) -> Path:
    """Build a site from these files, and give the folder of the result."""
    for name, text in files.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text)
    (source / "node_modules").symlink_to(MODULES)
    subprocess.run(
        [need_path(MODULES / ".bin/vitepress"), "build"], cwd=source, check=True, capture_output=True
    )
    return source / ".vitepress/dist"
