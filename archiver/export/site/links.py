"""Where each reference leads in an exported site."""

from archiver import pathmap
from archiver.documents import Relink
from archiver.export.addresses import Addresses
from archiver.model.records import GUESSES, Reference, Role
from archiver.model.site import Site
from archiver.processing.relink import LinkTargetOf
from archiver.urls import split


def published_links(addresses: Addresses, site: Site, link_target_of: LinkTargetOf) -> Relink:
    """Relink for an exported site. Links start with /, so the not-found page works at any address."""
    base = addresses.base

    def address_for(reference: Reference) -> str | None:
        url = site.canonical(reference.url)
        if reference.tag == "atom:link" and split(url).host == split(site.live_origin).hostname:
            url = site.origin + split(url).target  # some software leaves the port out of a feed's own address
        if reference.role & Role.FOLDER:
            if split(url).host not in site.hosts:
                return None
            return base.path + pathmap.href(pathmap.folder_path(url, own_host=site.owns(url)))
        if link_target := link_target_of(url):
            return addresses.of(link_target)
        if reference.role & GUESSES:  # it may be no URL at all
            return None
        if reference.role & Role.IF_SAVED:
            return None
        if site.owns(url):  # not saved, and the old host is going away
            return base.path + split(reference.url).target.lstrip("/")
        return reference.url if reference.may_be_relative else None

    def relink(reference: Reference) -> str | None:
        address = address_for(reference)
        # Other sites read og:image and similar tags, and do not resolve them against the page.
        is_meta = (reference.tag, reference.attribute) == ("meta", "content")
        needs_origin = is_meta or not reference.may_be_relative
        return base.origin + address if address and needs_origin and address.startswith("/") else address

    return relink
