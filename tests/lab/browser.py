"""A headless Chromium that reaches only loopback, and the verdict that it gives on a copy."""

import asyncio
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tests.lab.needs import need_module, need_program
from tests.lab.servers import static_server

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-gpu",
    # Reusing one renderer per tab is much faster.
    "--disable-site-isolation-trials",
    "--disable-features=RenderDocument,BackForwardCache,PaintHolding,Translate,OptimizationHints",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@contextmanager
def chromium() -> Iterator[Any]:
    """A playwright Browser. While it is open, this thread cannot run an event loop of its own."""
    program = need_program("chromium")
    with need_module("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        try:
            yield browser
        finally:
            browser.close()


def check_mirror(
    folder: Path, manifest: Path | None = None, mode: str = "file", origin: str | None = None
) -> dict[str, Any]:
    """Browse a copy from file:// or, in mode "http", under a sub-path, and count what is wrong.

    The keys are those of `mirror_judge.PROBLEMS`, the marker counts, and "examples" of each problem.
    """
    need_program("chromium")
    need_module("playwright")
    from tests.lab.mirror_judge import Judge

    folder = folder.resolve()
    urls = {entry["marker"]: entry["url"] for entry in json.loads(manifest.read_bytes())} if manifest else {}
    origins = {origin} if origin else {urlsplit(url).netloc for url in urls.values()}
    prefix = "" if mode == "file" else "/some/sub-path"
    with static_server(folder, prefix) if prefix else nullcontext(folder.as_uri()) as base:
        judge = Judge(folder, f"{base}{prefix}/", origins, set(urls), limit=500)
        with ThreadPoolExecutor(1) as thread:  # the caller may be inside `chromium()`
            thread.submit(asyncio.run, judge.browse()).result()
    totals = judge.scan_disk()
    return {
        "pages_reached": judge.opened - len(judge.problems["pages_failed"]),
        "pages_over_limit": judge.over_limit,
        "markers": len(urls),
        "markers_by_clicking": len(judge.clicked),
        "markers_in_html": len(judge.in_html),
        "markers_on_disk": len(judge.on_disk),
        "not_found_by_clicking": [url for marker, url in urls.items() if marker not in judge.clicked],
        **{name: len(found) for name, found in judge.problems.items()},
        **totals,
        "examples": {name: sorted(found)[:5] for name, found in judge.problems.items() if found},
    }
