"""The names, rules and notes of one site export, in a temporary database so that memory stays flat."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from itertools import combinations
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from sqlalchemy import (
    Boolean,
    Column,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    bindparam,
    delete,
    insert,
    select,
    update,
)

from archiver.db import Database
from archiver.db_errors import clear_errors
from archiver.pathmap import FRONT_PAGE, fold, folders_of


class Action(StrEnum):
    """The kind of a `HostRule`."""

    MOVED = "moved"
    FOUND = "found"  # a temporary redirect
    SERVE = "serve"  # respond with the target's file, as feed readers expect
    SHOW = "show"  # respond with the target's file, so that a page keeps its address
    PASS = "pass"  # redirect with the request's query, for the target's own rules to judge
    SLASH = "slash"  # the same, from the target's path with or without its final slash; only for the host
    TYPE = "type"  # give the file at this path its media type
    SEARCH = "search"  # hand any value of `s` to the search page


_STATUSES: dict[str, int] = {
    **dict.fromkeys((Action.MOVED, Action.PASS, Action.SLASH), 301),
    **dict.fromkeys((Action.FOUND, Action.SEARCH), 302),
}


class HostRule(NamedTuple):
    """A rule that tells a host what to do with an old address. A request must have every pair of `query`."""

    path: str  # percent-encoded, from the top of the new host
    query: str
    target: str
    action: str = Action.MOVED
    media_type: str = ""

    @property
    def source(self) -> str:
        return f"{self.path}?{self.query}" if self.query else self.path

    @property
    def pairs(self) -> list[str]:
        return [pair for pair in self.query.split("&") if pair]

    @property
    def location(self) -> str:
        """The path as a server compares it: decoded, and with doubled slashes merged."""
        return re.sub("//+", "/", unquote(self.path, "latin-1"))

    @property
    def page(self) -> str:
        """The key shared by paths for which a host serves one file, such as /a and /a/index.html."""
        return self.location.removesuffix(f"/{FRONT_PAGE}").rstrip("/")

    @property
    def status(self) -> int:
        return _STATUSES.get(self.action, 200)


class PlannedName(NamedTuple):
    path: str
    is_folder: bool
    is_page: bool


_metadata = MetaData()
_names = Table(
    "names",
    _metadata,
    Column("fold", Text, primary_key=True),
    Column("path", Text),
    Column("is_folder", Boolean),
    Column("is_page", Boolean),
)
_rules = Table(
    "rules",
    _metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, unique=True),
    Column("location", Text),
    Column("page", Text),
    Column("precedence", Integer),
    Column("is_for_host", Boolean),
    *(Column(name, Text) for name in HostRule._fields),
    Index("rules_by_target", "target", "action"),
)
_notes = Table("notes", _metadata, Column("name", Text, primary_key=True), Column("value", Text))

_NAME = select(*_names.c[PlannedName._fields]).where(_names.c.fold == bindparam("fold"))
_NOTE = select(_notes.c.value).where(_notes.c.name == bindparam("name"))
_ADD_NOTE = insert(_notes).prefix_with("OR IGNORE")
_SHOWN_AT = (
    select(*_rules.c[HostRule._fields])
    .where(_rules.c.target == bindparam("file"), _rules.c.action == Action.SHOW, _rules.c.is_for_host)
    .order_by(_rules.c.id)
)
_TAKE_FROM_HOST = update(_rules).where(_rules.c.action != Action.TYPE).values(is_for_host=False)
_TAKE_ONE = _TAKE_FROM_HOST.where(_rules.c.key == bindparam("wanted"))
MOST_PAIRS = 4  # of a rule that is tested for matching another rule's requests
# A rule for one search outranks the search page, which outranks `?cat=1` in `?s=word&cat=1`.
SEARCH_PRECEDENCE = 10_000


class SitePlan:
    """The file names that an export has taken, its redirect rules, and notes by topic."""

    def __init__(self, db: Database) -> None:
        self._db = db
        # These spare most sites a query for each page.
        self._shows_pages = False
        self._topics: set[str] = set()

    def holder(self, path: str) -> PlannedName | None:
        """The file or folder that has this name, ignoring case."""
        row = self._db.row(_NAME, fold=fold(path))
        return PlannedName(*row) if row else None

    def file(self, path: str) -> PlannedName | None:
        name = self.holder(path)
        return name if name and name.path == path and not name.is_folder else None

    def is_free(self, path: str) -> bool:
        folders = ((folder, self.holder(folder)) for folder in folders_of(path))
        fits = all(not name or (name.is_folder and name.path == folder) for folder, name in folders)
        return fits and not self.holder(path)

    def claim(self, path: str, *, is_page: bool = False) -> None:
        rows = [(fold(folder), folder, True, False) for folder in folders_of(path)]
        rows.append((fold(path), path, False, is_page))
        self._db.insert_tuples(_names, ("fold", *PlannedName._fields), rows, on_clash="IGNORE")

    def add(self, rule: HostRule, *, is_for_host: bool) -> None:
        """Add a rule, unless there is one for that address already."""
        self._shows_pages |= rule.action == Action.SHOW
        key = _key(rule.location, rule.pairs)
        precedence = len(rule.pairs)
        if rule.action == Action.SEARCH:
            precedence = SEARCH_PRECEDENCE
        elif any(pair.startswith("s=") for pair in rule.pairs):
            precedence += SEARCH_PRECEDENCE
        row = (key, rule.location, rule.page, precedence, is_for_host, *rule)
        self._db.insert_tuples(_rules, _rules.c.keys()[1:], [row], on_clash="IGNORE")

    def limit_host_rules(self, most_for_host: int | None) -> None:
        """Leave to forwarding pages the rules that exceed the host's limit."""
        if most_for_host is not None:
            # Feeds come first: their readers cannot follow a forwarding page.
            is_extra = _rules.c.action.in_((Action.SHOW, Action.SLASH))
            ranked = select(_rules.c.id).where(_rules.c.is_for_host, _rules.c.action != Action.TYPE)
            ranked = ranked.order_by(_rules.c.media_type == "", is_extra, _rules.c.id)
            self._db.run(_TAKE_FROM_HOST.where(_rules.c.id.in_(ranked.offset(most_for_host))))
            self._db.run(delete(_rules).where(~_rules.c.is_for_host, _rules.c.action == Action.SLASH))

    def take_hiding_rules(self) -> None:
        """Leave to scripts each rule that has some of the pairs of a scripted one, or none.

        The host would give it that one's requests before a script could look at their query.
        """
        held = select(_rules.c.location).where(_rules.c.is_for_host)
        scripted = select(*_rules.c["id", "location", "query"]).where(
            ~_rules.c.is_for_host, _rules.c.query != "", _rules.c.location.in_(held)
        )
        for page in self._db.pages(scripted):
            for _, location, query in page:
                for size in range(MOST_PAIRS + 1):
                    for pairs in combinations(query.split("&")[: MOST_PAIRS * 3], size):
                        self._db.run(_TAKE_ONE, wanted=_key(location, pairs))

    def held_paths(self) -> Iterator[tuple[str, str, bool]]:
        """Each path that the host has rules for, a feed's type or '', and whether one needs no query.

        Rules may be added meanwhile.
        """
        held = select(*_rules.c["id", "path", "media_type"], _rules.c.query == "").where(
            _rules.c.is_for_host, _rules.c.action.not_in((Action.TYPE, Action.SLASH))
        )
        return ((path, kind, is_whole) for page in self._db.pages(held) for _, path, kind, is_whole in page)

    def shown_at(self, file: str) -> str | None:
        """The address at which a rule of the host shows a file, which is given by its own address."""
        row = self._db.row(_SHOWN_AT, file=file) if self._shows_pages else None
        return HostRule(*row).source if row else None

    def rules(self, *, for_host: bool) -> Iterator[HostRule]:
        """In the order in which to try them, grouped by location for the host and by page for forwarding."""
        rows = select(*_rules.c[HostRule._fields]).where(_rules.c.is_for_host == for_host)
        group = _rules.c.location if for_host else _rules.c.page
        ordered = rows.order_by(group, _rules.c.precedence.desc(), _rules.c.id)
        return (HostRule(*row) for row in self._db.stream(ordered))

    def redirects(self, *, for_host: bool) -> Iterator[HostRule]:
        """Like `rules`, without those that only set a media type."""
        return (rule for rule in self.rules(for_host=for_host) if rule.action != Action.TYPE)

    def note(self, topic: str, name: str, value: str = "") -> bool:
        """Remember a value. False if the name has one already."""
        self._topics.add(topic)
        return bool(self._db.run(_ADD_NOTE, name=f"{topic} {name}", value=value))

    def noted(self, topic: str, name: str) -> str | None:
        value: str | None = self._db.value(_NOTE, name=f"{topic} {name}") if topic in self._topics else None
        return value


def _key(location: str, pairs: Iterable[str]) -> str:
    return f"{location}?{'&'.join(sorted(pairs))}"


@contextmanager
def temporary_plan() -> Iterator[SitePlan]:
    with (
        tempfile.TemporaryDirectory(prefix="archiver-") as name,
        closing(_new_database(Path(name))) as db,
        db.transaction(),
    ):
        yield SitePlan(db)


def _new_database(folder: Path) -> Database:
    with clear_errors(folder):
        db = Database(folder / "plan.db", writable=True)
        _metadata.create_all(db.connection)
        return db
