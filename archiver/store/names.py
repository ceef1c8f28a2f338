"""The names that are taken in the target folder, and the URLs that wait for one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, select, tuple_

from archiver.db import Database, Record, among, listed
from archiver.model.records import State
from archiver.pathmap import fold, folders_of, href
from archiver.store.files import Kind, Written
from archiver.store.metadata import Metadata
from archiver.store.schema import captures, files, urls

NAMED_AT_ONCE = 500
QueuePosition = tuple[int, int, str]
FIRST_POSITION: QueuePosition = (-1, 0, "")
LAST_POSITION: QueuePosition = (2**62, 0, "")


class Unnamed(NamedTuple):
    """A saved URL that has no file yet."""

    id: int
    url: str
    roles: int
    link_target: str | None
    digest: str
    media_type: str
    is_packed: bool
    headers: str
    unnamed_in: int
    rank: int

    @property
    def position(self) -> QueuePosition:
        return self.unnamed_in, self.rank, self.url


@dataclass(slots=True)
class Name:
    """A path that is taken, and the URL that owns it."""

    id: int
    path: str
    kind: str
    owner_id: int | None = None
    owner_url: str | None = None
    owner_digest: str | None = None


_ORDER = tuple(urls.c["unnamed_in", "rank", "url"])
_UNNAMED = (
    select(
        *urls.c["id", "url", "roles", "link_target"],
        *captures.c["digest", "media_type", "is_packed", "headers"],
        *_ORDER[:2],
    )
    .join(captures, captures.c.id == urls.c.capture_id)
    .where(
        urls.c.unnamed_in.is_not(None), tuple_(*_ORDER) < tuple_(*map(bindparam, ("number", "rank", "url")))
    )
    .where(tuple_(*_ORDER) > tuple_(*map(bindparam, ("after_number", "after_rank", "after_url"))))
    .order_by(*_ORDER)
    .limit(NAMED_AT_ONCE)
)
_TAKEN = (
    select(*files.c["fold", "id", "path", "kind", "owner_id"], urls.c.url, captures.c.digest)
    .outerjoin(urls, urls.c.id == files.c.owner_id)
    .outerjoin(captures, captures.c.id == urls.c.capture_id)
    .where(files.c.fold.in_(among("folds")))
)
_KIND = select(files.c.kind).where(files.c.fold == bindparam("fold"), files.c.path == bindparam("path"))
_LAST_ID = select(func.max(files.c.id))
_FILE_COLUMNS = ("id", "path", "fold", "kind", "owner_id", "forward_to", "dirty_at")


def unnamed(db: Database, after: QueuePosition, before: QueuePosition) -> list[Unnamed]:
    """The next saved URLs that have no file, in naming order."""
    keys = ("after_number", "after_rank", "after_url", "number", "rank", "url")
    return [Unnamed(*row) for row in db.rows(_UNNAMED, **dict(zip(keys, (*after, *before), strict=True)))]


def overtaken(db: Database) -> list[tuple[str, int]]:
    """The queued URLs, with their roles, whose turn to be named comes before that of a saved one."""
    last = db.row(
        select(*_ORDER).where(urls.c.unnamed_in.is_not(None)).order_by(*(c.desc() for c in _ORDER)).limit(1)
    )
    if last is None:
        return []
    earlier = tuple_(urls.c.queued_for, urls.c.rank, urls.c.url) < tuple_(*last)
    queued = select(urls.c.url, urls.c.roles).where(
        urls.c.queued_for.is_not(None), earlier, urls.c.file_id.is_(None)
    )
    return [(url, roles) for url, roles in db.rows(queued)]


class Names:
    """A view of the names for one transaction. `save` writes what was added."""

    def __init__(self, db: Database, metadata: Metadata, likely_paths: Iterable[str] = ()) -> None:
        self._db = db
        self._sequence = metadata.next_sequence()
        self._last_id: int = db.value(_LAST_ID) or 0
        self._names: dict[str, Name | None] = {}
        self._new_files: list[tuple[object, ...]] = []
        self._given: list[dict[str, object]] = []
        self._load({name for path in map(fold, likely_paths) for name in (*folders_of(path), path)})

    def get(self, path: str) -> Name | None:
        """What holds this path, or one that a disk would take for it."""
        key = fold(path)
        if key not in self._names:
            self._load({key})
        return self._names[key]

    def add(self, path: str, kind: Kind, owner: Unnamed | None = None, forward_to: str | None = None) -> Name:
        self._last_id += 1
        name = Name(self._last_id, path, kind)
        if owner:
            name.owner_id, name.owner_url, name.owner_digest = owner.id, owner.url, owner.digest
        self._names[fold(path)] = name
        dirty_at = self._sequence if kind in (Kind.CONTENT, Kind.FORWARD) else None
        self._new_files.append((name.id, path, fold(path), kind.value, name.owner_id, forward_to, dirty_at))
        return name

    def give(self, url: Unnamed, name: Name) -> None:
        row: dict[str, object] = {"id": url.id, "file_id": name.id, "unnamed_in": None}
        if href(name.path) != url.link_target:
            row |= {"link_target": href(name.path), "moved_at": self._sequence}
        self._given.append(row)

    def take_back(self, name: Name, owner: Unnamed) -> Name:
        """Make a file that has no record a URL's own."""
        name.kind, name.owner_id, name.owner_url = Kind.CONTENT, owner.id, owner.url
        name.owner_digest = owner.digest
        row = {"id": name.id, "kind": Kind.CONTENT.value, "owner_id": owner.id, "dirty_at": self._sequence}
        self._db.update(files, [row])
        return name

    def withhold(self, url: Unnamed) -> None:
        """Leave a URL without a file, as if it had not been saved."""
        forgotten = dict.fromkeys(("unnamed_in", "capture_id", "link_target"))
        self._given.append({"id": url.id, "moved_at": self._sequence, **forgotten})

    def change_kind(self, name: Name, kind: Kind) -> None:
        name.kind = kind
        self._db.update(files, [{"id": name.id, "kind": kind.value}])

    def evict(self, name: Name) -> Sequence[Written]:
        """Free a name that only forwarding pages use, and give those pages."""
        key = fold(name.path)
        within = (files.c.fold == key) | files.c.fold.between(f"{key}/", f"{key}/\U0010ffff")
        pages = self._db.rows(select(*files.c[Written._fields]).where(within, files.c.digest.is_not(None)))
        self._db.run(delete(files).where(within))
        for cached in self._names:
            if cached == key or cached.startswith(f"{key}/"):
                self._names[cached] = None
        return [Written(*page) for page in pages]

    def save(self) -> None:
        self._db.insert_tuples(files, _FILE_COLUMNS, self._new_files)
        self._db.update(urls, self._given)

    def _load(self, folds: set[str]) -> None:
        if folds:
            self._names |= dict.fromkeys(folds)
            self._names |= {key: Name(*name) for key, *name in self._db.rows(_TAKEN, folds=listed(folds))}


def forget_foreign(db: Database) -> set[str]:
    """Free the names of others' files and folders, and give their paths."""
    is_foreign = files.c.kind.in_((Kind.FOREIGN, Kind.FOREIGN_FOLDER))
    paths = {path for (path,) in db.stream(select(files.c.path).where(is_foreign))}
    db.run(delete(files).where(is_foreign))
    return paths


def is_known(db: Database, path: str) -> bool:
    return db.row(_KIND, fold=fold(path), path=path) is not None


def is_unclaimed(db: Database, path: str) -> bool:
    return bool(db.value(_KIND, fold=fold(path), path=path) == Kind.UNCLAIMED)


def count_unclaimed(db: Database) -> int:
    return int(db.value(select(func.count()).where(files.c.kind == Kind.UNCLAIMED)))


def unsaved(db: Database) -> Iterator[Sequence[Record]]:
    """The id, URL and roles of each URL that is wanted but has neither a copy nor a redirect, in batches."""
    lacking = (urls.c.capture_id.is_(None), urls.c.redirect_id.is_(None), urls.c.state != State.SKIPPED)
    return db.pages(select(*urls.c["id", "url", "roles"]).where(*lacking))


def link_to(db: Database, metadata: Metadata, paths: Mapping[int, str]) -> None:
    """Have the links to each of these URL ids lead to a path."""
    sequence = metadata.next_sequence()
    db.update(urls, ({"id": k, "link_target": href(path), "moved_at": sequence} for k, path in paths.items()))
