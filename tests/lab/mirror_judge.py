"""Browses a copy in Chromium and notes what is missing or broken. No request leaves the copy."""

import asyncio
import html
import os
import re
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from playwright.async_api import Error, Page, Request, Response, Route, async_playwright

from tests.lab.browser import FLAGS
from tests.lab.needs import need_program

TABS = 2
PROBLEMS = {
    "pages_failed": "pages that Chromium could not open",
    "failed_resources": "files that a page asked the mirror for in vain",
    "origin_requests": "loads aimed at the original site",
    "foreign_requests": "loads aimed at any other host",
    "broken_images": "images with naturalWidth 0",
    "dead_media": "srcset, poster, audio and video URLs that are not in the mirror",
    "dead_anchors": "links to a missing file, a directory listing or HTML not named .html",
    "origin_anchors": "links to the original site",
    "origin_forms": "forms that submit to the original site",
    "origin_options": "drop-down entries that lead to the original site",
    "windows_illegal_names": "files that Windows cannot hold",
    "case_collisions": "paths that differ from another only by case",
    "duplicate_pages": "HTML files with the same visible text as another",
    "junk_pages": "HTML files marked noindex (reply forms, log-in, search); counted, not opened",
    "api_files": "saved REST, oEmbed and RSD answers",
}
WINDOWS_ILLEGAL = re.compile(r'[<>:"\\|?*\x00-\x1f]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)
HTML_START = re.compile(r"<!doctype html|<html", re.I)
REFRESH = re.compile(r"""<meta[^>]+http-equiv=["']?refresh[^>]+?url=["']?([^"'>]+)""", re.I)
NOINDEX = re.compile(r"""<meta[^>]+name=["']robots["'][^>]+noindex""", re.I)
API_ANSWER = re.compile(r'"_links":|"provider_name":|<oembed>|<rsd ')
INVISIBLE = re.compile(r"<(script|style)\b.*?</\1>|<!--.*?-->|<[^>]*>", re.I | re.S)

INSPECT = """async () => {
  const all = selector => [...document.querySelectorAll(selector)];
  const absolute = url => URL.parse(url, document.baseURI)?.href ?? url;
  const values = name => all(`[${name}]`).map(element => element.getAttribute(name));
  const images = all('img[src], img[srcset]');
  images.forEach(image => image.loading = 'eager');
  await Promise.all(images.map(image => image.complete || new Promise(done => {
    image.addEventListener('load', done);
    image.addEventListener('error', done);
    setTimeout(done, 3000);
  })));
  return {
    text: document.body?.innerText ?? '',
    anchors: all('a[href], area[href]').map(a => absolute(a.getAttribute('href'))),
    forms: all('form[action]').map(form => absolute(form.getAttribute('action'))),
    options: all('option').map(option => option.value),
    broken: images.filter(image => !image.naturalWidth).map(image => image.currentSrc || image.src),
    media: [
      ...values('srcset').flatMap(set => set.split(/,\\s+/).map(one => one.trim().split(/\\s/)[0])),
      ...values('poster'),
      ...all('audio[src], video[src], source[src]').map(element => element.src),
    ].map(absolute),
  };
}"""


def read(path: Path, limit: int = 8_000_000) -> str:
    with path.open("rb") as file:
        return file.read(limit).decode("utf-8", "replace")


def is_html(text: str) -> bool:
    return bool(HTML_START.search(text[:500])) and not text.lstrip().startswith(("{", "["))


class Judge:
    def __init__(self, folder: Path, base: str, origins: set[str], markers: set[str], limit: int) -> None:
        self.folder, self.base, self.origins, self.markers, self.limit = folder, base, origins, markers, limit
        self.problems: dict[str, set[str]] = {name: set() for name in PROBLEMS}
        self.queue: asyncio.Queue[str] = asyncio.Queue()
        self.seen: set[Path] = set()
        self.opened = self.over_limit = 0
        self.site_is_noindex = False
        self.clicked: set[str] = set()
        self.on_disk: set[str] = set()
        self.in_html: set[str] = set()

    def note(self, problem: str, what: str) -> None:
        self.problems[problem].add(what.replace(self.base, ""))

    def is_local(self, url: str) -> bool:
        return urlsplit(url)[:2] == urlsplit(self.base)[:2]

    def is_origin(self, url: str) -> bool:
        return urlsplit(url).netloc in self.origins

    def is_junk(self, text: str) -> bool:
        return not self.site_is_noindex and bool(NOINDEX.search(text))

    def locate(self, url: str) -> Path | str:
        """The file that a local URL shows, or the reason why it shows none."""
        path, root = (unquote(urlsplit(u).path, errors="surrogateescape") for u in (url, self.base))
        target = Path(os.path.normpath(self.folder / path.removeprefix(root)))
        if not path.startswith(root) or not target.is_relative_to(self.folder):
            return "outside the mirror"
        if target.is_dir():
            target /= "index.html"
            if url.startswith("file:") or not target.is_file():
                return "directory listing"
        return target if target.is_file() else "missing"

    def follow(self, url: str) -> None:
        url = urldefrag(url).url
        if self.is_origin(url):
            self.note("origin_anchors", url)
        if not self.is_local(url):
            return
        target = self.locate(url)
        if isinstance(target, str):
            self.note("dead_anchors", f"{url} ({target})")
        elif target.suffix.lower() not in (".html", ".htm", ".xhtml"):
            if is_html(read(target, 500)):
                self.note("dead_anchors", f"{url} (HTML not named .html)")
        elif target not in self.seen:
            self.seen.add(target)
            text = read(target)
            if refresh := REFRESH.search(text):
                self.follow(urljoin(url, html.unescape(refresh[1])))
                return
            if not self.opened:  # On a site whose front page is noindex, the tag says nothing.
                self.site_is_noindex = bool(NOINDEX.search(text))
            if not self.is_junk(text):
                self.queue.put_nowait(url)

    async def visit(self, page: Page, url: str) -> None:
        await page.goto(url, timeout=15_000)
        found = await asyncio.wait_for(page.evaluate(INSPECT), 15)
        self.clicked.update(marker for marker in self.markers if marker in found["text"])
        for anchor in found["anchors"]:
            self.follow(anchor)
        for image in found["broken"]:
            self.note("broken_images", image)
        for action in filter(self.is_origin, found["forms"]):
            self.note("origin_forms", action)
        for option in filter(self.is_origin, found["options"]):
            self.note("origin_options", option)
        for media in found["media"]:
            if self.is_origin(media) or (self.is_local(media) and isinstance(self.locate(media), str)):
                self.note("dead_media", media)

    async def work(self, page: Page) -> None:
        while True:
            url = await self.queue.get()
            try:
                if self.opened < self.limit:
                    self.opened += 1
                    await self.visit(page, url)
                else:
                    self.over_limit += 1
            except (Error, OSError, ValueError) as error:
                self.note("pages_failed", f"{url} ({str(error).partition(os.linesep)[0]})")
            finally:
                self.queue.task_done()

    async def refuse(self, route: Route) -> None:
        url = route.request.url
        self.note("origin_requests" if self.is_origin(url) else "foreign_requests", url)
        await route.abort()

    def on_failure(self, request: Request) -> None:
        # ERR_ABORTED alone only means that the page lost interest, as media players do.
        if self.is_local(request.url) and (
            request.failure != "net::ERR_ABORTED" or isinstance(self.locate(request.url), str)
        ):
            self.note("failed_resources", request.url)

    def on_response(self, response: Response) -> None:
        if response.status >= 400:
            self.note("failed_resources", response.url)

    async def browse(self) -> None:
        own = "file:" if self.base.startswith("file:") else urljoin(self.base, "/")
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=need_program("chromium"), args=FLAGS)
            context = await browser.new_context(service_workers="block", accept_downloads=False)
            await context.route(re.compile(f"^(?!{re.escape(own)})"), self.refuse)
            context.on("requestfailed", self.on_failure)
            context.on("response", self.on_response)
            self.follow(self.base + "index.html")
            tabs = [await context.new_page() for _ in range(TABS)]
            workers = [asyncio.create_task(self.work(tab)) for tab in tabs]
            await self.queue.join()
            for worker in workers:
                worker.cancel()
            await browser.close()

    def scan_disk(self) -> dict[str, int]:
        totals = Counter(files=0, html_files=0, bytes=0)
        texts: set[int] = set()
        spellings: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self.folder.rglob("*")):
            name = path.relative_to(self.folder)
            spellings[str(name).casefold()].append(str(name))
            if not path.is_file():
                continue
            totals.update(files=1, bytes=path.stat().st_size)
            if any(WINDOWS_ILLEGAL.search(part) or len(part) > 255 for part in name.parts):
                self.note("windows_illegal_names", str(name))
            text = read(path)
            markers = {marker for marker in self.markers if marker in text}
            self.on_disk |= markers
            if not is_html(text):
                if API_ANSWER.search(text):
                    self.note("api_files", str(name))
                continue
            totals.update(html_files=1)
            self.in_html |= markers
            visible = hash(" ".join(INVISIBLE.sub(" ", text).split()))
            if self.is_junk(text) and not REFRESH.search(text):
                self.note("junk_pages", str(name))
            elif visible in texts and not REFRESH.search(text):
                self.note("duplicate_pages", str(name))
            else:
                texts.add(visible)
        for names in spellings.values():
            self.problems["case_collisions"].update(names[1:])
        return dict(totals)
