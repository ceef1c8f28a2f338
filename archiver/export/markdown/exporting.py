"""`archiver export markdown`: from options to a result."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from archiver import documents, pathmap
from archiver.documents import Edits
from archiver.documents.articles import Article, Kind
from archiver.documents.markdown import to_markdown
from archiver.errors import MissingFilesError
from archiver.export.base import Base, chosen_base
from archiver.export.contents import Contents
from archiver.export.markdown import site_files
from archiver.export.markdown.addresses import STATIC_FOLDER, Addresses
from archiver.export.markdown.entries import Entry, Names, Source, entries_of
from archiver.export.markdown.front_matter import front_matter
from archiver.export.markdown.reading import article_of
from archiver.mirror.mirror import saved_edits
from archiver.model.site import Site
from archiver.offline import damage
from archiver.offline.atomic import new_file, whole_folder
from archiver.offline.destinations import refuse_overlap
from archiver.offline.edits import checked_selectors
from archiver.offline.page_text import Progress, read_each
from archiver.store.folder import open_for_reading, saved_settings
from archiver.store.site_plan import temporary_plan
from archiver.store.status import status
from archiver.store.store import Store
from archiver.urls import split

logger = logging.getLogger(__name__)

ARTICLES = (Kind.POST, Kind.PAGE)


@dataclass(frozen=True, slots=True)
class LeftOut:
    """A saved page that has no Markdown file."""

    url: str
    reason: str  # list, attachment, machinery, locked, empty or unreadable


@dataclass(frozen=True, slots=True)
class MarkdownExport:
    """The result of `archiver export markdown`."""

    output: Path
    posts: int
    pages: int
    files: int  # pictures and downloads
    left_out: tuple[LeftOut, ...]
    unreadable: int  # pages that are left out because of an error
    archive_is_complete: bool
    notices: tuple[str, ...]


def export_markdown(
    folder: Path,
    *,
    output: Path,
    base_url: str | None = None,
    content: Sequence[str] = (),
    remove: Sequence[str] = (),
    progress: Progress | None = None,
) -> MarkdownExport:
    """Write each post and page as Markdown, with its pictures, into a new or empty folder."""
    chosen, selectors = checked_selectors(content, "--content"), checked_selectors(remove)
    with open_for_reading(folder) as store, store.db.transaction("DEFERRED"):
        refuse_overlap(store, output)
        site = damage.archived_site(store)
        base = chosen_base(base_url, site)
        saved = saved_edits(store, saved_settings(store))
        kept = () if remove and not selectors else saved.remove
        with (
            damage.naming_damage(store),
            whole_folder(output) as temporary,
            tempfile.TemporaryDirectory(prefix="archiver-") as scratch,
        ):
            writer = Writer(store, site, base, temporary, Path(scratch))
            writer.read(Edits(saved.engines, remove=(*kept, *selectors)), chosen, progress)
            entries = writer.write()
        kinds = [entry.first.article.kind for entry in entries]
        return MarkdownExport(
            output=output,
            posts=kinds.count(Kind.POST),
            pages=kinds.count(Kind.PAGE),
            files=writer.addresses.copied,
            left_out=tuple(LeftOut(source.url, source.article.kind.value) for source in writer.left_out),
            unreadable=sum(source.article.kind is Kind.UNREADABLE for source in writer.left_out),
            archive_is_complete=status(store).complete,
            notices=tuple(writer.notices()),
        )


class Writer:
    """The writer of one export. Each article waits in `scratch` until all the new addresses are known."""

    def __init__(self, store: Store, site: Site, base: Base, folder: Path, scratch: Path) -> None:
        self._store, self._site, self._base, self._folder, self._scratch = store, site, base, folder, scratch
        self._contents = Contents(store, site)
        with temporary_plan() as plan:
            self._contents.claim(plan)
        self._site_paths = Names(site_files.OWN_FILES)
        self.addresses = Addresses(store, site, base, self._contents, self._site_paths, folder)
        self._articles: list[Source] = []
        self.left_out: list[Source] = []
        self._fragments: set[str] = set()

    def read(self, edits: Edits, chosen: Sequence[str], progress: Progress | None) -> None:
        pages = {
            capture.url_id: (self._contents.tokens.out_of_url(capture.url), pathmap.href(path))
            for path, capture, _ in self._contents.files()
            if documents.is_page(capture.media_type) and split(capture.url).host in self._site.hosts
        }
        read = partial(article_of, edits=edits, chosen=chosen, tokens=self._contents.tokens)
        with closing(read_each(self._store, pages, read)) as articles:
            for done, (key, article) in enumerate(articles, 1):
                source = Source(key, *pages[key], replace(article, content="", fragments=frozenset()))
                logger.debug("%s is of the kind %s", source.url, article.kind)
                if article.kind in ARTICLES:
                    (self._scratch / str(key)).write_bytes(article.content.encode(errors="replace"))
                    self._fragments |= article.fragments
                (self._articles if article.kind in ARTICLES else self.left_out).append(source)
                if progress:
                    progress(done, len(pages))

    def write(self) -> list[Entry]:
        entries = entries_of(self._articles, self._site_paths)
        self.addresses.add_pages(entries, self.left_out)
        for entry in entries:
            self._write_text(entry.file, self._markdown(entry))
        if self.addresses.missing:
            raise MissingFilesError(
                f"The archive's only copy of these files is missing or changed in {self._store.folder}: "
                f"{damage.named(self.addresses.missing)}. Put them back, or fetch them again with "
                "--reuse-target-folder. Nothing was exported."
            )
        # The front page, or what comes nearest to one.
        first = min((*self._articles, *self.left_out), key=lambda source: len(source.url), default=None)
        front = first.article if first else Article(Kind.EMPTY)
        name = front.site_name or split(self._site.live_origin).host
        lines = site_files.llms_text(name, front.facts.description, entries, self._base)
        self._write_text(f"{STATIC_FOLDER}/{site_files.LLMS_FILE}", "\n".join(lines))
        site_files.write_hugo_files(self._folder, name, self._base)
        return entries

    def notices(self) -> Iterator[str]:
        yield from self._contents.notices()
        addresses = self.addresses
        unreadable = [
            f"{source.url} ({source.article.facts.description})"
            for source in self.left_out
            if source.article.kind is Kind.UNREADABLE
        ]
        locked = [source.url for source in self.left_out if source.article.kind is Kind.LOCKED]
        with_forms = [source.url for source in self._articles if source.article.forms]
        for words, names in (
            ("These pages could not be read, and are left out", unreadable),
            ("These pages ask for a password, and are left out", locked),
            ("Markdown has no forms, so these pages lose theirs", with_forms),
            ("These are not exported, so links to them became text", sorted(addresses.unlinked)),
            (
                "These are not in the archive, so links to them lead to the old site",
                sorted(addresses.unsaved),
            ),
            ("Jekyll would take these downloads for templates, and run them", addresses.with_front_matter),
        ):
            if names:
                yield f"{words}: {damage.named(names)}."

    def _markdown(self, entry: Entry) -> str:
        parts = ((self._scratch / str(part.id)).read_bytes().decode() for part in entry.parts)
        text = to_markdown(
            "".join(f"<div>{part}</div>" for part in parts), self.addresses.of, self._fragments
        )
        picture = entry.first.article.facts.picture
        old_url = self._site.request_url(entry.first.url)
        return f"{front_matter(entry, old_url, picture and self.addresses.of(picture))}\n{text}"

    def _write_text(self, path: str, text: str) -> None:
        new_file(self._folder, path).write_bytes(f"{text.rstrip()}\n".encode(errors="replace"))
