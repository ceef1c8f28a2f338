"""Copy an odd site, then read the copy in Chromium from a static server and from file://."""

import re
import subprocess
import unicodedata
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import urlopen

from playwright.sync_api import Browser, Error, Page, Route

from tests.lab.odd_sites.case import Site, playing
from tests.lab.servers import static_server
from tests.lab.site import Reply

UNPORTABLE = re.compile(r'[<>:"\\|?*\x00-\x1f]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)
LINKS = """[...document.querySelectorAll('a[href]')]
    .filter(a => a.textContent.startsWith('to-')).map(a => [a.href, a.textContent.slice(3)])"""
BROKEN_IMAGES = "[...document.images].filter(i => i.currentSrc && !i.naturalWidth).map(i => i.currentSrc)"


def marks(kind: str, data: bytes) -> set[str]:
    return {mark.decode() for mark in re.findall(rb"\b%b-[a-z0-9-]+" % kind.encode(), data)}


def expected(kind: str, site: Site) -> set[str]:
    return marks(kind, b" ".join(r.body for r in site.routes.values() if isinstance(r, Reply)))


def body_of(url: str) -> bytes:
    try:
        if url.startswith("file:"):
            return Path(unquote(urlsplit(url).path)).read_bytes()
        with urlopen(url, timeout=60) as response:
            return response.read()
    except OSError:
        return b""


def open_page(tab: Page, url: str, wanted: set[str], loaded: list[str]) -> str:
    """What a reader gets at `url`: its frames' text and the marks of the files that it loads."""
    loaded.clear()
    try:
        tab.goto(url, timeout=60_000)
    except Error as error:
        if "Download is starting" in error.message:
            return "" if "html" in url else " ".join(marks("ok", body_of(url)))
    seen = ""
    for _ in range(12):
        tab.wait_for_timeout(40)
        try:
            seen = " ".join(
                frame.evaluate("document.documentElement.innerText ?? ''") for frame in tab.frames
            )
        except Error:  # the page is refreshing
            continue
        seen += " " + " ".join(marks("ok", b" ".join(map(body_of, list(loaded)))))
        if all(text in seen for text in wanted):
            break
    return seen


def read(
    browser: Browser, site: Site, start: str, inside: tuple[str, ...], patient: bool = False
) -> list[str]:
    """Faults met by a reader who starts at `start` and may load only URLs under `inside`."""
    faults: list[str] = []
    loaded: list[str] = []

    def guard(route: Route) -> None:
        url = route.request.url
        if url.startswith(inside):
            route.continue_()
            return
        if not url.endswith("/favicon.ico"):
            faults.append(f"reaches outside the copy for {url}")
        route.abort()

    with browser.new_context() as context:
        context.route("**/*", guard)
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(f"script error: {error.message}"))
        tab.on("requestfinished", lambda r: None if r.is_navigation_request() else loaded.append(r.url))
        unseen = expected("ok", site) | set(site.shows)
        queue, queued = [(start, "")], set()
        for url, name in queue:
            promised = {f"ok-{name}"} if name else set()
            lingers = patient or len(queue) == 1 or site.shows
            seen = open_page(tab, url, unseen | promised if lingers else promised, loaded)
            unseen -= marks("ok", seen.encode()) | {t for t in unseen if t[:3] != "ok-" and t in seen}
            if promised - marks("ok", seen.encode()):
                faults.append(f"link to-{name} does not arrive")
                continue
            for frame in tab.frames:
                try:
                    faults += [f"broken image {src}" for src in frame.evaluate(BROKEN_IMAGES)]
                    found = {(href, text) for href, text in frame.evaluate(LINKS)} - queued
                except Error:
                    continue
                queued |= found
                queue += sorted(found)
    if unseen and not patient:  # on a busy machine, a background image can arrive after the page's text
        return read(browser, site, start, inside, patient=True)
    return faults + [f"never shows {text}" for text in sorted(unseen)]


def faults_on_disk(site: Site, scratch: Path, folder: Path) -> list[str]:
    faults = [
        f"wrote {p} outside its folder" for p in scratch.rglob("*") if p.is_file() and folder not in p.parents
    ]
    paths = [p for p in folder.rglob("*") if p.relative_to(folder).parts[0] != ".archiver"]
    folded = {unicodedata.normalize("NFC", str(p)).casefold() for p in paths}
    if len(folded) < len(paths):
        faults.append("names collide on a Windows or macOS disk")
    faults += [f"Windows cannot hold the name {p.name[:40]}" for p in paths if UNPORTABLE.search(p.name)]
    content = b" ".join(p.read_bytes() for p in paths if p.is_file())
    faults += [f"lacks {mark}" for mark in expected("disk", site) - marks("disk", content)]
    return faults + [f"holds {mark}" for mark in marks("never", content)]


def try_copy(browser: Browser, site: Site, command: list[str], scratch: Path) -> list[str]:
    """Faults in the copy that `command` makes; {host}, {alias} and {folder} in it are filled in."""
    folder = scratch / "a" / "b" / "copy"
    folder.parent.mkdir(parents=True)
    with playing(site) as (running, other):
        words = {"host": f"127.0.0.1:{running.port}", "alias": f"localhost:{running.port}", "folder": folder}
        try:
            done = subprocess.run(
                [part.format(**words) for part in command],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=90,
                cwd=scratch,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return ["does not finish in 90 s"]
    faults = ["crashes"] if b"Traceback" in done.stderr or done.returncode < 0 else []
    faults += [f"asks another site for {target}" for target in other.asked]
    faults += [f"asks for {t}" for t in running.asked if any(part in t for part in site.untouched)]
    if running.asked.total() > site.most_requests:
        faults.append(f"makes {running.asked.total()} requests")
    if not (folder / "index.html").is_file():
        return [*faults, "no index.html"]
    faults += faults_on_disk(site, scratch, folder)
    with static_server(folder.parent) as origin:
        faults += read(browser, site, f"{origin}/copy/index.html", (f"{origin}/copy/",))
    if not faults and not site.needs_server:
        start = (folder / "index.html").as_uri()
        faults += [f"{fault} (file://)" for fault in read(browser, site, start, (folder.as_uri(),))]
    return faults


def try_live(browser: Browser, site: Site) -> list[str]:
    """Faults in the live site, which checks the case itself."""
    with playing(site) as (running, _):
        inside = (f"http://127.0.0.1:{running.port}/", f"http://localhost:{running.port}/")
        return read(browser, site, inside[0], inside)
