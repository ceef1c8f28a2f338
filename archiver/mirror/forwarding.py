"""Small pages at the paths of URLs that redirect, wherever real content leaves the name free."""

from archiver import pathmap
from archiver.mediatypes import HTML
from archiver.mirror.naming import FOLDERS, Naming
from archiver.model.records import Role
from archiver.model.site import Site
from archiver.scope.rules import PAGE_ROLES
from archiver.store import forwards
from archiver.store.files import Kind
from archiver.store.metadata import Key
from archiver.store.names import Names
from archiver.store.store import Store
from archiver.urls import split

FORWARDED_ROLES = PAGE_ROLES | Role.MENTION.value


def plan_forwarding_pages(store: Store, naming: Naming, site: Site) -> None:
    wanted: dict[str, str] = {}  # the link target that each path forwards to
    for url, roles, link_target, old_path in forwards.redirected(store.db):
        is_page = roles & FORWARDED_ROLES and pathmap.expected_type(url, is_page_link=True) == HTML
        if is_page and split(url).host in site.hosts:
            wanted.setdefault(old_path or naming.usual_path(url, HTML), link_target)
    if entry := forwards.link_target_of(store.db, store.metadata.get(Key.ENTRY, "")):
        wanted[pathmap.FRONT_PAGE] = entry
    with store.db.transaction():
        names = Names(store.db, store.metadata, wanted)
        targets: dict[int, str] = {}
        for path, link_target in wanted.items():
            here = pathmap.href(path)
            if here == link_target.partition("#")[0] or not path.endswith((".html", ".htm")):
                continue
            holder = names.get(path)
            if holder and holder.path == path:
                naming.take_back_forwarding_page(names, holder)
            if holder is None and _make_folders(names, path):
                holder = names.add(path, Kind.ABSENT)
            if holder and holder.path == path and holder.kind in (Kind.FORWARD, Kind.ABSENT):
                targets[holder.id] = (
                    link_target if "://" in link_target else pathmap.relative(here, link_target)
                )
        names.save()
        forwards.retarget(store.db, store.metadata, targets)


def _make_folders(names: Names, path: str) -> bool:
    """False if something else holds the name of one of a path's folders."""
    folders = pathmap.folders_of(path)
    holders = [names.get(folder) for folder in folders]
    if any(
        h and (h.path != folder or h.kind not in FOLDERS) for folder, h in zip(folders, holders, strict=True)
    ):
        return False
    for folder, holder in zip(folders, holders, strict=True):
        if holder is None:
            names.add(folder, Kind.FORWARD_FOLDER)
    return True
