"""Relinking a document for its place in the mirror, and writing it under a temporary name."""

import hashlib
import os
from collections.abc import Callable

from archiver import pathmap
from archiver.documents import Relink
from archiver.model.outcome import Staged
from archiver.model.records import Reference, Role
from archiver.model.site import Site
from archiver.urls import split

# Gives a recorded URL's link target: an href from the top of the mirror, another URL, or None.
LinkTargetOf = Callable[[str], str | None]
FOLDER, GUESS = Role.FOLDER.value, Role.GUESS.value


def local_links(path: str, site: Site, link_target_of: LinkTargetOf) -> Relink:
    """Relinks the references of the file at `path`: relatively to what is saved, and else to the live URL."""
    here = pathmap.href(path)

    def relink(reference: Reference) -> str | None:
        if not reference.may_be_relative:
            return None
        url, role = site.canonical(reference.url), int(reference.role)
        if role & FOLDER:
            if split(url).host not in site.hosts:
                return None
            return pathmap.relative(here, pathmap.href(pathmap.folder_path(url, own_host=site.owns(url))))
        link_target = link_target_of(url)
        if link_target is None:
            return None if role & GUESS else reference.url
        return link_target if "://" in link_target.partition("#")[0] else pathmap.relative(here, link_target)

    return relink


def stage(body: bytes, temporary: str, digest_on_disk: str | None) -> Staged | None:
    digest = hashlib.sha256(body).hexdigest()
    if digest == digest_on_disk:
        return None
    with open(temporary, "wb") as file:  # noqa: PTH123  # pathlib would double the cost of a small file
        file.write(body)
        file.flush()
        return Staged(digest, len(body), os.fstat(file.fileno()).st_mtime_ns)
