"""Relinking a document for the server, where its address need not be in its file's folder."""

from archiver import pathmap
from archiver.documents import Relink
from archiver.mirror import references
from archiver.model.records import GUESSES, Reference, Role
from archiver.model.site import Site
from archiver.serve.catalogue import Catalogue, rooted
from archiver.urls import split


def for_original(catalogue: Catalogue, site: Site, origin: str) -> Relink:
    """Relink a document as the site sent it. Links start with /, so they still work after a pushState."""

    def relink(reference: Reference) -> str | None:
        url = site.canonical(reference.url)
        if reference.role & Role.FOLDER:
            address = _folder_address(site, url)
        else:
            address = catalogue.address(url)
            if address is None and reference.may_be_relative and not reference.role & GUESSES:
                return reference.url
        if address and address.startswith("/") and not reference.may_be_relative:
            return origin + address
        return address

    return relink


def for_written(catalogue: Catalogue, site: Site, origin: str) -> Relink:
    """Relink a file of the mirror. URLs that had to stay absolute on disk, as in scripts, become local."""
    as_original = for_original(catalogue, site, origin)

    def relink(reference: Reference) -> str | None:
        if not references.is_local(reference.url):
            return None if reference.may_be_relative else as_original(reference)
        if reference.may_be_relative and reference.url.startswith(references.TOP):
            return rooted("/" + reference.url.removeprefix(references.TOP))
        return None

    return relink


def _folder_address(site: Site, url: str) -> str | None:
    if site.owns(url):
        return rooted(split(url).path)
    if split(url).host in site.hosts:
        return "/" + pathmap.href(pathmap.folder_path(url, own_host=False))
    return None
