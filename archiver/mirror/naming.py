"""Giving saved URLs their files, so that no two resources share one on any disk."""

from collections.abc import Iterator
from itertools import count

from archiver import documents, pathmap
from archiver.documents.downloads import download_of
from archiver.mirror import unrecorded
from archiver.mirror.disk import Disk
from archiver.model.records import Role, decoded_headers, header
from archiver.model.site import Site
from archiver.plugins.hooks import HookFailed, Hooks
from archiver.scope.rules import PAGE_ROLES
from archiver.store.files import Kind
from archiver.store.names import (
    FIRST_POSITION,
    LAST_POSITION,
    NAMED_AT_ONCE,
    Name,
    Names,
    QueuePosition,
    Unnamed,
    count_unclaimed,
    is_unclaimed,
    link_to,
    overtaken,
    unnamed,
    unsaved,
)
from archiver.store.store import Store
from archiver.urls import split

FOLDERS = (Kind.FOLDER, Kind.FOREIGN_FOLDER, Kind.FORWARD_FOLDER)
UNRECORDED = (Kind.UNCLAIMED, Kind.FOREIGN)


class _Expected:
    """Paths that URLs will probably want."""

    def __init__(self) -> None:
        self._files: set[str] = set()
        self._folders: dict[str, str] = {}

    def add(self, path: str) -> None:
        self._files.add(pathmap.fold(path))
        self._folders |= {pathmap.fold(folder): folder for folder in pathmap.folders_of(path)}

    def clashes_with(self, path: str) -> bool:
        if pathmap.fold(path) in self._files or pathmap.fold(path) in self._folders:
            return True
        folders = ((pathmap.fold(folder), folder) for folder in pathmap.folders_of(path))
        return any(key in self._files or self._folders.get(key, folder) != folder for key, folder in folders)


class Naming:
    """The rules that give each saved URL a free path, and resolve clashes in a fixed order."""

    def __init__(
        self, store: Store, disk: Disk, site: Site, mapped_keys: tuple[str, ...], hooks: Hooks
    ) -> None:
        self._store, self._disk, self._site = store, disk, site
        self._mapped_keys, self._hooks = mapped_keys, hooks
        self.has_taken_files_back = False
        self.look_for_unclaimed_files()

    def name_until(self, watermark: QueuePosition, expected: _Expected | None = None) -> None:
        """Name, in their order, the saved URLs before a position in the queue."""
        store, after = self._store, FIRST_POSITION
        while waiting := unnamed(store.db, after, watermark):
            with store.db.transaction():
                paths = [self._wanted_path(url) for url in waiting]
                names = Names(store.db, store.metadata, filter(None, paths))
                for url, path in zip(waiting, paths, strict=True):
                    if path is None:
                        names.withhold(url)
                    elif expected and expected.clashes_with(path):
                        expected.add(path)
                    else:
                        names.give(url, self._file_for(names, url, path))
                names.save()
            if len(waiting) < NAMED_AT_ONCE:
                return
            after = waiting[-1].position

    def name_out_of_turn(self) -> None:
        """When a run stops, name what it saved, except where an earlier, queued URL may clash."""
        expected = _Expected()
        for url, roles in overtaken(self._store.db):
            expected.add(self.usual_path(url, pathmap.expected_type(url, bool(roles & PAGE_ROLES))))
        self.name_until(LAST_POSITION, expected)

    def usual_path(self, url: str, media_type: str, *, keeps_name: bool = False) -> str:
        own_host = self._site.owns(url)
        return pathmap.file_path(
            url, media_type, own_host=own_host, mapped_keys=self._mapped_keys, keeps_name=keeps_name
        )

    def look_for_unclaimed_files(self) -> None:
        self._has_unclaimed_files = count_unclaimed(self._store.db) > 0

    def unclaimed_path(self, url: str, roles: int, media_type: str | None = None) -> str | None:
        """The path of the file without a record that a URL probably had."""
        if not self._has_unclaimed_files:
            return None
        media_type = media_type or pathmap.expected_type(url, bool(roles & PAGE_ROLES))
        path = self.usual_path(url, media_type, keeps_name=bool(roles & Role.BESIDE.value))
        folder, slash, name = path.rpartition("/")
        paths = (folder + slash + pathmap.with_suffix(name, url), path)
        return next((path for path in paths if is_unclaimed(self._store.db, path)), None)

    def link_to_unclaimed_files(self) -> None:
        """Keep the links to a file without a record, although the site did not give its URL this time."""
        for batch in unsaved(self._store.db) if self._has_unclaimed_files else ():
            paths = {key: self.unclaimed_path(url, roles) for key, url, roles in batch}
            link_to(self._store.db, self._store.metadata, {key: path for key, path in paths.items() if path})

    def take_back_forwarding_page(self, names: Names, holder: Name) -> None:
        """Record an unknown file that is a forwarding page. Any other page may be the last good copy."""
        if holder.kind in UNRECORDED and unrecorded.is_forwarding_page(self._disk.folder / holder.path):
            names.change_kind(holder, Kind.ABSENT)

    def _wanted_path(self, url: Unnamed) -> str | None:
        if name := _download_name(url):
            path = pathmap.download_path(url.url, url.media_type, name, own_host=self._site.owns(url.url))
        else:
            path = self.usual_path(url.url, url.media_type, keeps_name=bool(url.roles & Role.BESIDE.value))
        if "save_name" not in self._hooks:
            return path
        try:
            chosen = self._hooks.transform(
                "save_name", "path", url=url.url, path=path, media_type=url.media_type
            )
        except HookFailed as failure:
            self._store.files.fail(url.id, str(failure))
            return None
        return pathmap.confined(chosen, url.url) if chosen and chosen != path else path

    def _file_for(self, names: Names, url: Unnamed, path: str) -> Name:
        *folders, last = path.split("/")
        place = ""
        for folder in folders:
            place = self._folder(names, place, folder) + "/"
        # A suffix is made from the URL, so a file that has it is this URL's, whoever has the plain name.
        suffixed = (
            names.get(place + pathmap.with_suffix(last, url.url)) if self._has_unclaimed_files else None
        )
        if suffixed and suffixed.kind == Kind.UNCLAIMED:
            return self._take_back(names, suffixed, url)
        for candidate in _candidates(place, last, url.url):
            holder = names.get(candidate)
            if holder and holder.path == candidate and self._was_written_for(holder, url):
                return self._take_back(names, holder, url)
            if holder and _reserves_nothing(holder):
                holder = self._evict(names, holder)
            if holder is None:
                return names.add(candidate, Kind.CONTENT, url)
            if holder.path == candidate and holder.owner_id == url.id and holder.kind == Kind.ABSENT:
                return holder  # the URL has its earlier type again, so it gets its earlier name back
            if holder.path == candidate and _can_share(holder, url):
                return holder
        raise AssertionError("the candidates never end")

    def _was_written_for(self, holder: Name, url: Unnamed) -> bool:
        return holder.kind == Kind.UNCLAIMED or (
            holder.kind == Kind.FOREIGN and unrecorded.is_copy_of(self._store, holder.path, url)
        )

    def _take_back(self, names: Names, holder: Name, url: Unnamed) -> Name:
        self.has_taken_files_back = True
        return names.take_back(holder, url)

    def _folder(self, names: Names, place: str, folder: str) -> str:
        for candidate in _candidates(place, folder, place + folder):
            holder = names.get(candidate)
            if holder and holder.path == candidate and holder.kind in FOLDERS:
                if holder.kind != Kind.FOLDER:
                    names.change_kind(holder, Kind.FOLDER)
                return candidate
            if holder and _reserves_nothing(holder):
                holder = self._evict(names, holder)
            if holder is None:
                return names.add(candidate, Kind.FOLDER).path
        raise AssertionError("the candidates never end")

    def _evict(self, names: Names, holder: Name) -> Name | None:
        """Remove the forwarding pages at a name that content wants. The name then has no holder."""
        for page in names.evict(holder):
            self._disk.make_way(page)
            self._disk.remove(page.path)
        return names.get(holder.path)


def _download_name(url: Unnamed) -> str | None:
    """The name that the server gives to a file which a reader would save."""
    if url.roles & Role.BESIDE.value or "disposition" not in url.headers.lower():
        return None
    download = download_of(header(decoded_headers(url.headers), "content-disposition"))
    if download is None:
        return None
    parts = split(url.url)
    if documents.is_page(url.media_type):
        is_saved = download.is_attachment and parts.target != "/"
    else:
        # A file that pages only load keeps a good name of its own, because scripts may rely on it.
        has_own_name = bool(pathmap.expected_type(url.url, is_page_link=False))
        is_saved = bool(url.roles & PAGE_ROLES) or (download.is_attachment and not has_own_name)
    return download.name if is_saved else None


def _candidates(place: str, name: str, source: str) -> Iterator[str]:
    yield place + name
    for attempt in count():
        yield place + pathmap.with_suffix(name, source, attempt)


def _reserves_nothing(holder: Name) -> bool:
    return holder.owner_id is None and holder.kind in (Kind.FORWARD, Kind.FORWARD_FOLDER, Kind.ABSENT)


def _can_share(holder: Name, url: Unnamed) -> bool:
    """Equal bodies share a file, unless their relative references lead to different places."""
    if holder.kind != Kind.CONTENT or holder.owner_digest != url.digest or holder.owner_url is None:
        return False
    ours, theirs = split(url.url), split(holder.owner_url)
    return not url.is_packed or ours.path.rpartition("/")[0] == theirs.path.rpartition("/")[0]
