"""Turning stored documents into the files of an exported site."""

from dataclasses import replace
from functools import cached_property, partial
from urllib.parse import unquote

from archiver import documents
from archiver.documents import Document, Edits
from archiver.documents.routers import Routers
from archiver.export.addresses import Addresses
from archiver.export.contents import Contents
from archiver.export.form_editor import FormEditor
from archiver.export.hosts.host import NOT_FOUND_PAGE
from archiver.export.redirect_pages import forwarding_markup
from archiver.export.redirect_rules import Tally
from archiver.export.site import theme
from archiver.export.site.leftovers import Leftovers
from archiver.export.site.links import published_links
from archiver.mediatypes import HTML
from archiver.model.records import decoded_headers, header
from archiver.model.site import Site
from archiver.plugins.hooks import Hooks
from archiver.processing import unread
from archiver.processing.extract import document_of
from archiver.processing.relink import LinkTargetOf
from archiver.processing.rewrite import compose
from archiver.store import forwards, probes
from archiver.store.metadata import Key
from archiver.store.site_contents import ShownFile, shown_file
from archiver.store.store import Store


class PageComposer:
    """The maker of an exported site's documents: saved ones, relinked, and new pages in its theme."""

    def __init__(
        self,
        store: Store,
        site: Site,
        contents: Contents,
        addresses: Addresses,
        edits: Edits,
        hooks: Hooks,
        forms: FormEditor,
    ) -> None:
        self._store, self._site, self._base, self._plan = store, site, addresses.base, addresses.plan
        self._addresses = addresses
        self._contents, self._edits, self._hooks = contents, edits, hooks
        self._forms = forms
        self.as_they_came = Tally()  # documents that could not be rewritten, with the reason
        self._leftovers = Leftovers(site, self._base)
        self._any_link_target = partial(forwards.link_target_of, store.db)

    def saved(self, file: ShownFile) -> bytes:
        link_targets = self._store.files.link_targets([file.capture.url_id])
        return self._composed(self._stored(file), file.path, link_targets.get)

    def not_found(self) -> bytes:
        own = self._own_not_found
        # One that only scripts fill would stay blank under a sub-path.
        if own and (self._base.path == "/" or documents.page_text(own).text):
            return self._composed(own, NOT_FOUND_PAGE, self._any_link_target)
        advice = (
            f'<p>There is no page at this address. Try the <a href="{self._base.path}">front page</a>.</p>'
        )
        return self.new(NOT_FOUND_PAGE, "Page not found", advice)

    def new(self, path: str, title: str, content: str) -> bytes:
        """A new page in the site's theme."""
        frame = self._composed(self._frame, path, self._any_link_target, theme.HEAD)
        return theme.filled(frame, title, content)

    @cached_property
    def _own_not_found(self) -> Document | None:
        """The site's not-found page. None if unknown URLs get a status such as 200, or no HTML."""
        probe = self._store.probes.get(probes.NOT_FOUND)
        if probe is None or probe.status not in (404, 410) or not probe.body:
            return None
        is_html = (header(probe.headers, "content-type") or "").lower().startswith(HTML)
        return document_of(probe.body, probe.url, HTML, probe.headers, None) if is_html else None

    @cached_property
    def _frame(self) -> Document:
        """The basis of new pages: the not-found page if it has styles and text, or else the front page."""
        page = self._own_not_found
        if page is None or b"stylesheet" not in page.body or not documents.page_text(page).text:
            entry = self._any_link_target(self._store.metadata.get(Key.ENTRY, "")) or ""
            front = shown_file(self._store.db, unquote(entry.partition("#")[0]))
            page = self._stored(front) if front and front.document else None
        return theme.frame_from(page, f"{self._site.origin}/")

    def _stored(self, file: ShownFile) -> Document:
        capture = file.capture
        body = self._store.blobs.document(file.document or "") or b""
        headers = decoded_headers(capture.headers)
        return document_of(
            body, capture.url, capture.media_type, headers, capture.encoding, capture.page_folder
        )

    def _routers(self, path: str, *, is_new: bool) -> Routers:
        """A router knows neither a sub-path nor our own pages. The not-found page is shown at any address."""
        if is_new:
            return Routers.FOREIGN
        if self._base.path != "/":
            return Routers.REMOVED
        return Routers.KEPT if path == NOT_FOUND_PAGE else Routers.GUARDED

    def _composed(self, document: Document, path: str, link_target_of: LinkTargetOf, head: str = "") -> bytes:
        edits = self._edits
        if documents.is_page(document.media_type):
            markup = head + forwarding_markup(self._plan, path)
            edits = replace(edits, head_html=markup, routers=self._routers(path, is_new=bool(head)))

        def published_target(url: str) -> str | None:
            in_mirror = link_target_of(url)
            return in_mirror and self._contents.link_target(in_mirror)

        relink = published_links(self._addresses, self._site, published_target)
        try:
            edited = self._forms.edited(document, self._addresses.of_file(path))
            body = self._leftovers.moved(
                compose(edited, path, relink, edits, self._hooks), document.media_type
            )
        except Exception as error:
            self.as_they_came.add(f"{path} ({unread.reason_for(error, 'rewriting')})")
            body = document.body
        return self._contents.tokens.out_of(body)
