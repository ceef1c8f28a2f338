"""The files beside the articles: `llms.txt`, and what Hugo needs to build them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import tomli_w

from archiver import pathmap
from archiver.documents.articles import Kind
from archiver.documents.markdown import as_text
from archiver.export.base import Base
from archiver.export.markdown.entries import Entry
from archiver.offline.atomic import new_file

LLMS_FILE = "llms.txt"
OWN_FILES = (LLMS_FILE, "sitemap.xml", "index.xml")  # Hugo makes the last two
TEMPLATE = """<!DOCTYPE html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ .Title }}</title>
<style>body { max-width: 44rem; margin: auto; padding: 1rem } img, video, iframe { max-width: 100% }</style>
<nav><a href="{{ site.Home.RelPermalink }}">{{ site.Title }}</a></nav>
<h1>{{ .Title }}</h1>
{{ .Content }}
<ul>
{{ range cond .IsHome site.RegularPages .Pages }}<li><a href="{{ .RelPermalink }}">{{ .Title }}</a></li>
{{ end }}</ul>
"""


def llms_text(name: str, description: str, entries: Sequence[Entry], base: Base) -> Iterator[str]:
    """The lines of `llms.txt`: the site's name, and a link to each page and post, newest first."""
    yield f"# {as_text(name)}"
    if description:
        yield from ("", f"> {as_text(description)}")
    newest_first = sorted(entries, key=lambda entry: entry.first.article.facts.date, reverse=True)
    for heading, kind in (("Pages", Kind.PAGE), ("Posts", Kind.POST)):
        if listed := [entry for entry in newest_first if entry.first.article.kind is kind]:
            yield from ("", f"## {heading}", "")
        for entry in listed:
            facts = entry.first.article.facts
            note = f": {as_text(facts.description)}" if facts.description else ""
            address = base.url + pathmap.href(entry.path)
            yield f"- [{as_text(facts.title or entry.path)}]({address}){note}"


def write_hugo_files(folder: Path, name: str, base: Base) -> None:
    """The settings, and a bare theme with which the articles can be looked at before one is chosen."""
    settings = {
        "baseURL": base.url,
        "title": name,
        "theme": "plain",
        "buildFuture": True,
        "markup": {
            "goldmark": {
                "renderer": {"unsafe": True},  # or Hugo drops the players and frames, which are HTML
                "extensions": {"linkify": False, "typographer": False},
            }
        },
    }
    (folder / "hugo.toml").write_bytes(tomli_w.dumps(settings).encode(errors="replace"))
    for kind in ("single", "list"):
        new_file(folder, f"themes/plain/layouts/_default/{kind}.html").write_bytes(TEMPLATE.encode())
