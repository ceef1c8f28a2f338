"""Where the links of the Markdown files lead, and the pictures and downloads that those need."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from archiver import documents, pathmap
from archiver.documents.articles import Kind
from archiver.export.base import Base
from archiver.export.contents import Contents
from archiver.export.markdown.entries import Entry, Names, Source, plain_path
from archiver.model.site import Site
from archiver.offline.atomic import new_file
from archiver.store import forwards
from archiver.store.site_contents import ShownFile
from archiver.store.store import Store
from archiver.urls import SCHEMES, split

STATIC_FOLDER = "static"
# Jekyll does not publish a name that starts so, and takes some for its own templates and plugins.
HIDDEN_START = re.compile(r"(?<![^/])[_.#~]+(?=[^/])")


class Addresses:
    """The new address of each URL that an article names. A file is copied when it is first asked for."""

    def __init__(
        self, store: Store, site: Site, base: Base, contents: Contents, site_paths: Names, folder: Path
    ) -> None:
        self._store, self._site, self._base, self._contents = store, site, base, contents
        self._site_paths, self._folder = site_paths, folder / STATIC_FOLDER
        self._uncopied = {
            pathmap.href(file.path): file
            for file in contents.files()
            if not documents.is_page(file.capture.media_type)
        }
        self._paths: dict[str, str] = {pathmap.FRONT_PAGE: ""}  # new ones, by the href in the mirror
        self._attached: dict[str, str] = {}  # the URL of each attachment page's file
        self.copied = 0
        self.unlinked: set[str] = set()  # saved, and not exported
        self.unsaved: set[str] = set()
        self.missing: list[str] = []  # files of which the archive has lost its only copy
        self.with_front_matter: list[str] = []

    def add_pages(self, entries: list[Entry], left_out: Iterable[Source]) -> None:
        """Learn where the pages go, and give each entry its old addresses."""
        by_href = {source.href: entry for entry in entries for source in entry.sources}
        self._paths |= {href: entry.path for href, entry in by_href.items()}
        for source in left_out:
            if source.article.kind is Kind.ATTACHMENT:
                self._attached[source.href] = source.article.attached_file
        for old in self._contents.old_addresses():
            entry = by_href.get(old.link_target.partition("#")[0])
            if entry is None or not self._site.owns(old.url):
                continue
            path, target = plain_path(old.url), split(old.url).target
            if path is not None and self._site_paths.claim(path):
                entry.aliases.append(f"/{path}")
            elif path != entry.path and target not in ("/", f"/{pathmap.FRONT_PAGE}"):
                entry.other_addresses.append(target)

    def of_entry(self, entry: Entry) -> str:
        return self._base.path + pathmap.href(entry.path)

    def of(self, url: str) -> str | None:
        """None for a saved page that is not exported, such as a list of posts."""
        address, mark, fragment = url.partition("#")
        if not address.startswith(SCHEMES):
            return url
        recorded = self._site.canonical(address)
        href, own_mark, own_fragment = self._link_target(recorded).partition("#")
        if attached := self._attached.get(href):
            href = self._link_target(self._site.canonical(attached))
        if file := self._uncopied.pop(href, None):
            self._copy(href, file)
        if href in self._paths:
            anchor = mark + fragment or own_mark + own_fragment
            return self._base.path + pathmap.href(self._paths[href]) + anchor
        if "://" in href:  # it redirects to another site
            return href + mark + fragment
        if not self._site.owns(recorded):
            return url
        (self.unlinked if href else self.unsaved).add(self._contents.tokens.out_of_url(recorded))
        return None if href else url

    def _link_target(self, recorded: str) -> str:
        in_mirror = forwards.link_target_of(self._store.db, recorded)
        return self._contents.link_target(in_mirror) if in_mirror else ""

    def _copy(self, href: str, file: ShownFile) -> None:
        blobs, tokens = self._store.blobs, self._contents.tokens
        body = blobs.document(file.document) if file.document else None
        source = None if file.document else blobs.file(file.capture.digest, file.capture.size)
        if body is None and source is None:
            self.missing.append(file.path)
            return
        if source and tokens.are_in(source):
            return
        wanted = PurePosixPath(HIDDEN_START.sub("", unquote(href)))
        path = self._paths[href] = self._site_paths.claim_like(str(wanted.with_suffix("")), wanted.suffix)
        copy = new_file(self._folder, path)
        if source:
            shutil.copyfile(source, copy)
        else:
            copy.write_bytes(tokens.out_of(body or b""))
        with copy.open("rb") as written:
            if written.read(3) == b"---":
                self.with_front_matter.append(f"{STATIC_FOLDER}/{path}")
        self.copied += 1
