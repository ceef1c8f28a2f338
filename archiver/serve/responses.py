"""Choosing the response to a request. A file's path wins over a URL with that path, as links rely on it."""

import mimetypes
from dataclasses import dataclass, replace
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from urllib.parse import parse_qs

from archiver import documents, limits, pathmap, redirects
from archiver.documents import rooting
from archiver.documents.media import Format, format_of
from archiver.documents.routers import Routers
from archiver.mediatypes import FRAGMENT, HTML, TYPE_BY_EXTENSION
from archiver.mirror import references
from archiver.mirror.mirror import saved_edits
from archiver.model.compression import DamagedOriginal
from archiver.model.records import Role, State, decoded_headers, header
from archiver.model.site import Site
from archiver.processing.extract import document_of
from archiver.processing.rewrite import stored_document
from archiver.serve import relinking
from archiver.serve.catalogue import Catalogue, path_of, rooted
from archiver.store import probes
from archiver.store.blobs import digest_of
from archiver.store.folder import saved_settings
from archiver.store.lookups import KnownUrl, MirrorFile
from archiver.store.metadata import Key
from archiver.store.pages import contents
from archiver.store.store import Store
from archiver.urls import split

PLAIN_TEXT = "text/plain; charset=utf-8"


@dataclass(frozen=True, slots=True)
class Reply:
    """A response that the local server is about to send."""

    status: int = HTTPStatus.OK
    body: bytes | Path = b""
    content_type: str = PLAIN_TEXT
    location: str | None = None


class Responder:
    """The chooser of responses for a client that reaches the server as `origin`. It is not thread-safe."""

    def __init__(self, store: Store, site: Site, origin: str) -> None:
        self._store, self._site = store, site
        self._catalogue = Catalogue(store, site)
        self._settings = saved_settings(store)
        self._origin = origin

    def to(self, url: str) -> Reply:
        """The response for a URL, which is the request's path and query on the archived site's origin."""
        catalogue, parts = self._catalogue, split(url)
        if not parts.query and (shown := catalogue.shown(path_of(url))):
            return self._from_mirror(shown, url)
        known = catalogue.known(url) or catalogue.known_without_cache_busters(url)
        reply = self._as_recorded(known, url) if known else None
        if reply is None and not (known and known.state == State.DEAD and parts.query):
            reply = self._ignoring_query(url) if parts.query else self._unrecorded(url)
        return reply or self._not_found()

    def _as_recorded(self, known: KnownUrl, url: str) -> Reply | None:
        if known.path and (shown := self._catalogue.shown(known.path)):
            return self._from_mirror(shown, url)
        if known.redirect is None or known.state == State.DEAD:
            return None
        status = known.status if known.status in redirects.STATUSES else HTTPStatus.MOVED_PERMANENTLY
        target = self._catalogue.known(known.redirect)
        own = self._catalogue.own_address(target) if target else None
        location = own or self._catalogue.address(known.redirect) or self._unsaved_address(known.redirect)
        return Reply(status, location=redirects.with_fragment(location, known.fragment or ""))

    def _unsaved_address(self, url: str) -> str:
        return rooted(split(url).target) if self._site.owns(url) else url

    def _ignoring_query(self, url: str) -> Reply | None:
        """Ignore an unknown query as a static host does, unless the query would select other content."""
        bare = url.partition("?")[0]
        shown = self._catalogue.shown(path_of(url))
        if shown is None and (known := self._catalogue.known(bare)) and known.path:
            shown = self._catalogue.shown(known.path)
        if shown is None:
            return self._unrecorded(url)
        is_static = shown.path == path_of(url)
        if documents.is_page(shown.media_type):
            mapped_keys = self._settings.filters.query_mapped_keys
            picks_content = not is_static and any(key in mapped_keys for key in parse_qs(split(url).query))
        else:
            picks_content = not is_static or (shown.media_type.endswith("json") and "?" in shown.url)
        return None if picks_content else self._from_mirror(shown, url)

    def _unrecorded(self, url: str) -> Reply | None:
        """Folders' front pages, forwarding pages, and what the user has added."""
        path, parts = path_of(url), split(url)
        if not path or path.endswith("/"):
            path += pathmap.FRONT_PAGE
        elif self._catalogue.file(f"{path}/{pathmap.FRONT_PAGE}"):
            with_slash = parts._replace(path=f"{parts.path}/")
            return Reply(HTTPStatus.MOVED_PERMANENTLY, location=rooted(with_slash.target))
        file = self._catalogue.file(path)
        return Reply(body=file, content_type=_guessed_type(path)) if file else None

    def _from_mirror(self, shown: MirrorFile, url: str) -> Reply:
        file = self._catalogue.file(shown.path)
        if file is None:
            return Reply(HTTPStatus.NOT_FOUND, b"Its file is missing from the mirror. See: archiver verify\n")
        if shown.is_original and _digest_of(file) != shown.digest:
            damaged = b"Its file was edited or damaged. To fetch it again: archiver --update\n"
            return Reply(HTTPStatus.INTERNAL_SERVER_ERROR, damaged)
        reply = Reply(body=file, content_type=_content_type(shown))
        if shown.is_original or file.stat().st_size > limits.PARSED_BYTES:
            return reply
        if documents.is_page(shown.media_type):
            may_lack_scripts = self._store.metadata.get(Key.SCRIPTLESS) and path_of(shown.url) == shown.path
            is_as_written = path_of(url) == shown.path and not shown.snapshot and not may_lack_scripts
        else:
            is_as_written = not self._needs_relinking(shown, file, url)
        body = None if is_as_written else self._from_original(shown, file) or self._from_file(shown, file)
        return replace(reply, body=body or file)

    def _needs_relinking(self, shown: MirrorFile, file: Path, url: str) -> bool:
        if pathmap.folders_of(path_of(url)) != pathmap.folders_of(shown.path):
            return True
        if format_of(shown.media_type) is not Format.SCRIPT:
            return False
        code = file.read_bytes()
        return any(word.encode() in code for word in (rooting.FUNCTION, *self._site.hosts))

    def _from_original(self, shown: MirrorFile, file: Path) -> bytes | None:
        """Relink the stored original. It is more exact: a script's relative URLs are hard to recognise."""
        store = self._store
        stored = [capture for capture in contents(store, [shown.url_id]) if capture.packed]
        if not stored or store.metadata.get(Key.PLUGINS) or digest_of(file) != shown.digest:
            return None
        try:
            original = stored_document(stored[0])
        except DamagedOriginal:
            return None
        return self._relinked_original(original)

    def _relinked_original(self, original: documents.Document) -> bytes:
        relink = relinking.for_original(self._catalogue, self._site, self._origin)
        edits = replace(saved_edits(self._store, self._settings), routers=Routers.KEPT)
        return documents.rewrite(original, relink, edits)

    def _from_file(self, shown: MirrorFile, file: Path) -> bytes:
        written = references.written_document(file.read_bytes(), shown.path, shown.media_type)
        relink = relinking.for_written(self._catalogue, self._site, self._origin)
        return documents.rewrite(written, relink)

    def _not_found(self) -> Reply:
        """The site's own not-found page. For a single-page app that is the app, so unvisited routes work."""
        probe = self._store.probes.get(probes.NOT_FOUND)
        if probe and probe.body:
            media_type = documents.media_type(
                header(probe.headers, "content-type"), probe.body, probe.url, Role.LINK
            )
            if documents.is_page(media_type):
                page = document_of(probe.body, probe.url, media_type, probe.headers, None)
                return Reply(HTTPStatus.NOT_FOUND, self._relinked_original(page), media_type)
        return Reply(HTTPStatus.NOT_FOUND, b"The archive has nothing at this address.\n")


def _digest_of(file: Path) -> str:
    """A player asks for many ranges of one large file, so a digest is remembered until the file changes."""
    found = file.stat()
    return _remembered_digest(file, (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns))


@lru_cache(maxsize=4096)
def _remembered_digest(file: Path, _version: tuple[int, ...]) -> str:
    return digest_of(file)


def _content_type(shown: MirrorFile) -> str:
    """A rewritten document declares its own encoding. Any other file needs the charset that it came with."""
    sent = header(decoded_headers(shown.headers), "content-type") or ""
    is_usable = sent.isascii() and sent.isprintable() and sent.lower().startswith(shown.media_type)
    if shown.media_type == FRAGMENT:
        return f"{HTML}; charset=utf-8"
    return sent if shown.is_original and sent and is_usable else shown.media_type or _guessed_type(shown.path)


def _guessed_type(path: str) -> str:
    usual = TYPE_BY_EXTENSION.get(path.rpartition(".")[2].lower())
    return usual or mimetypes.guess_type(f"/{path}")[0] or "application/octet-stream"
