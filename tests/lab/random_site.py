"""A seeded site that is edited, moved, merged and broken night after night, and knows its good versions."""

import random
import re
from dataclasses import dataclass, field

from tests.lab.lifelike import photo, text
from tests.lab.site import NOT_FOUND, Reply, css, moved, page

MARK = re.compile(rb"version-(\d+)-of-(\w+);")
DECAY = (
    lambda good: Reply(b"\n"),
    lambda good: Reply(b"<?php require 'DECAY.php';", "application/x-httpd-php"),
    lambda good: page("DECAY: your request was rejected.", "<title>Rejected</title>"),
    lambda good: Reply(good.body[: len(good.body) // 3] + b"DECAY", good.type),
    lambda good: Reply(b"DECAY", status=503),
)


def framed(title, content):
    head = f'<title>{title}</title><link rel="stylesheet" href="/site.css">'
    return page(
        f'<header><a href="/">Notes</a></header><main>{content}</main><footer>Since 2009</footer>', head
    )


@dataclass
class Item:
    """A page or a picture. Its name stays when it moves, and its version rises with each edit."""

    name: str
    links: list[str] = field(default_factory=list)
    picture: str | None = None
    version: int = 1

    def reply(self):
        mark = f"version-{self.version}-of-{self.name};"
        if self.name.startswith("picture"):
            return photo(mark, mark, 16)
        links = "".join(f'<a href="{url}">more</a>' for url in self.links)
        picture = f'<img src="{self.picture}">' if self.picture else ""
        return framed(self.name, f"<p>{mark}</p>{text('en', mark, 3)}{picture}{links}")


class RandomSite:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.items = {"/": Item("front")}
        self.redirects = {}
        self.broken = {}
        self._made = 0
        for _ in range(10):
            self.add()

    def answer(self, request):
        url = request.target
        if url in self.redirects:
            return moved(self.redirects[url])
        if url in self.items:
            return self.broken.get(url) or self.items[url].reply()
        return css("body{margin:2em}") if url == "/site.css" else NOT_FOUND

    def pages(self, count):
        inner = sorted(url for url in self.items if url.startswith("/page"))
        return self.random.sample(inner, min(count, len(inner)))

    def change(self):
        self.broken = {}
        for action in self.random.choices([self.edit, self.add, self.move, self.merge, self.delete], k=3):
            action()

    def edit(self):
        for url in self.random.sample(sorted(self.items), 3):
            self.items[url].version += 1

    def add(self):
        parent = self.items[self.random.choice(["/", "/", *self.pages(2)])]
        url = self._new_page()
        parent.links.append(url)
        parent.version += 1

    def move(self):
        for url in self.pages(1):
            self._made += 1
            self.redirects[url] = f"/page{self._made}/"
            self.items[self.redirects[url]] = self.items.pop(url)

    def merge(self):
        old, new = self.pages(2), self._new_page()
        for url in old:
            self.items[new].links += self.items.pop(url).links
            self.redirects[url] = new

    def delete(self):
        for url in self.pages(1):
            del self.items[url]

    def decay(self, saved, *, in_company):
        """Break some of the saved URLs for one night. An error in the theme shows only in company."""
        urls = [url for url in sorted(self.items) if url in saved and url != "/"]
        if in_company:
            pages = [url for url in urls if url.startswith("/page")][:4]
            if len(pages) >= 3:
                self.broken = {url: framed(self.items[url].name, "DECAY: try again later.") for url in pages}
            return
        for url in self.random.sample(urls, min(3, len(urls))):
            self.broken[url] = self.random.choice(DECAY)(self.items[url].reply())

    def reachable(self):
        """The items that a reader can reach on the site tonight, by URL."""
        found, waiting = {}, ["/"]
        while waiting:
            url = waiting.pop()
            while url in self.redirects:
                url = self.redirects[url]
            if url in self.items and url not in found and url not in self.broken:
                item = found[url] = self.items[url]
                waiting += filter(None, [*item.links, item.picture])
        return found

    def _new_page(self):
        self._made += 1
        url, picture = f"/page{self._made}/", f"/picture{self._made}.png"
        self.items |= {url: Item(f"page{self._made}", picture=picture), picture: Item(f"picture{self._made}")}
        return url
