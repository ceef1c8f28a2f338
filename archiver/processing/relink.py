"""Relinking a document for its place in the mirror, and writing it under a temporary name."""

import hashlib
import os
from collections.abc import Callable

from archiver import pathmap
from archiver.documents import Relink
from archiver.model.outcome import Staged
from archiver.model.records import GUESSES, Reference, Role
from archiver.model.site import Site
from archiver.urls import split

# Gives a recorded URL's link target: an href from the top of the mirror, another URL, or None.
LinkTargetOf = Callable[[str], str | None]
FOLDER, GUESSED = Role.FOLDER.value, GUESSES.value


def local_links(path: str, site: Site, link_target_of: LinkTargetOf) -> Relink:
    """Relinks the references of the file at `path`: relatively to what is saved, and else to the live URL."""
    here = pathmap.href(path)

    def relink(reference: Reference) -> str | None:
        is_rooted = reference.may_be_rooted and not path.startswith(f"{pathmap.HOSTS_FOLDER}/")
        if not (reference.may_be_relative or is_rooted):
            return None
        url, role = site.canonical(reference.url), int(reference.role)
        if role & FOLDER:
            if split(url).host not in site.hosts:
                return None
            link_target = pathmap.href(pathmap.folder_path(url, own_host=site.owns(url)))
        elif (saved := link_target_of(url)) is None:
            return None if role & GUESSED else reference.url
        elif "://" in saved.partition("#")[0]:
            return saved
        else:
            link_target = saved
        return f"/{link_target}" if is_rooted else pathmap.relative(here, link_target)

    return relink


def stage(body: bytes, temporary: str, digest_on_disk: str | None) -> Staged | None:
    digest = hashlib.sha256(body).hexdigest()
    if digest == digest_on_disk:
        return None
    with open(temporary, "wb") as file:  # noqa: PTH123  # pathlib would double the cost of a small file
        file.write(body)
        file.flush()
        return Staged(digest, len(body), os.fstat(file.fileno()).st_mtime_ns)
