"""Writing a document's file in the pass that reads it, on the guess that every link gets its usual file."""

import itertools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from archiver import documents, pathmap
from archiver.documents import Document
from archiver.engines.engine import Engine
from archiver.model.outcome import SpeculativeFile
from archiver.model.records import PageInfo, Reference, Role
from archiver.model.site import Site
from archiver.processing.relink import local_links, stage

CORRECTIONS_KEPT = 64
IF_SAVED, TERM_FEED = Role.IF_SAVED.value, Role.TERM_FEED.value
_numbers = itertools.count()


@dataclass(frozen=True, slots=True)
class SpeculativeWriter:
    """A writer of pages whose links are not yet fetched. Its files are used if its guesses hold."""

    scratch: str  # a folder on the mirror's disk
    mapped_keys: tuple[str, ...]
    saves_all_feeds: bool
    # The link targets that were last guessed wrong. Otherwise one dead link in a menu would spoil every page.
    corrections: dict[str, str | None] = field(default_factory=dict)

    def holds(self, speculative: SpeculativeFile, link_targets: Mapping[str, str]) -> bool:
        """Whether a file's guessed link targets are the real ones. Wrong guesses correct later pages."""
        wrong = [
            url
            for url, link_target in speculative.link_targets.items()
            if link_targets.get(url) != link_target
        ]
        for url in wrong[:2]:
            self.corrections[url] = link_targets.get(url)
            if len(self.corrections) > CORRECTIONS_KEPT:
                del self.corrections[next(iter(self.corrections))]
        return not wrong

    def read(
        self, document: Document, site: Site, engines: tuple[Engine, ...]
    ) -> tuple[PageInfo, SpeculativeFile | None]:
        path = pathmap.file_path(
            document.url, document.media_type, own_host=True, mapped_keys=self.mapped_keys
        )
        assumed: dict[str, str | None] = {}

        def assume(url: str, link_target: str | None) -> str | None:
            """A page may name one URL in several roles. The first guess then stands for all of them."""
            return assumed.setdefault(url, self.corrections.get(url, link_target))

        def assume_usual(url: str) -> str | None:
            return assume(url, _usual_link_target(url, self.mapped_keys) if site.owns(url) else None)

        as_assumed = local_links(path, site, assume_usual)
        unsaved_roles = IF_SAVED if self.saves_all_feeds else IF_SAVED | TERM_FEED

        def relink(reference: Reference) -> str | None:
            if int(reference.role) & unsaved_roles:
                assume(site.canonical(reference.url), None)
            elif _is_like_a_shortlink(reference) and site.owns(url := site.canonical(reference.url)):
                assume(url, pathmap.href(path))
            return as_assumed(reference)

        info, body = documents.read_and_rewrite(document, relink, engines)
        if body is None:
            return info, None
        temporary = f"{self.scratch}{os.sep}draft-{os.getpid()}-{next(_numbers)}"
        staged = stage(body, temporary, None)
        return info, staged and SpeculativeFile(path, assumed, temporary, staged)


def _is_like_a_shortlink(reference: Reference) -> bool:
    """Whether it is probably another address of the page that names it."""
    return reference.tag == "link" and reference.role is Role.MENTION and "?" in reference.url


@lru_cache(maxsize=16_384)
def _usual_link_target(url: str, mapped_keys: tuple[str, ...]) -> str:
    return pathmap.expected_href(url, is_page_link=True, own_host=True, mapped_keys=mapped_keys)
