"""The names, rules and notes of one site export, in a temporary database so that memory stays flat."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from sqlalchemy import Boolean, Column, Integer, MetaData, Table, Text, bindparam, insert, select, update

from archiver.db import Database
from archiver.db_errors import clear_errors
from archiver.pathmap import FRONT_PAGE, fold, folders_of


class Action(StrEnum):
    """The kind of a `HostRule`."""

    MOVED = "moved"
    FOUND = "found"  # a temporary redirect
    SERVE = "serve"  # respond with the target's file, as feed readers expect
    TYPE = "type"  # give the file at this path its media type
    SEARCH = "search"  # hand any value of `s` to the search page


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
        return {Action.MOVED: 301, Action.FOUND: 302, Action.SEARCH: 302}.get(Action(self.action), 200)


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
)
_notes = Table("notes", _metadata, Column("name", Text, primary_key=True), Column("value", Text))

_NAME = select(*_names.c[PlannedName._fields]).where(_names.c.fold == bindparam("fold"))
_NOTE = select(_notes.c.value).where(_notes.c.name == bindparam("name"))
_ADD_NOTE = insert(_notes).prefix_with("OR IGNORE")
# A rule for one search outranks the search page, which outranks `?cat=1` in `?s=word&cat=1`.
SEARCH_PRECEDENCE = 10_000


class SitePlan:
    """The file names that an export has taken, its redirect rules, and notes by topic."""

    def __init__(self, db: Database) -> None:
        self._db = db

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
        key = f"{rule.location}?{'&'.join(sorted(rule.pairs))}"
        precedence = len(rule.pairs)
        if rule.action == Action.SEARCH:
            precedence = SEARCH_PRECEDENCE
        elif any(pair.startswith("s=") for pair in rule.pairs):
            precedence += SEARCH_PRECEDENCE
        row = (key, rule.location, rule.page, precedence, is_for_host, *rule)
        self._db.insert_tuples(_rules, _rules.c.keys()[1:], [row], on_clash="IGNORE")

    def limit_host_rules(self, most_for_host: int | None) -> None:
        """Leave to forwarding pages the rules that exceed the host's limit.

        Likewise a rule without a query, if it would redirect before a script could look at the query.
        """
        take = update(_rules).values(is_for_host=False)
        is_redirect = _rules.c.action != Action.TYPE
        scripted = select(_rules.c.location).where(~_rules.c.is_for_host, _rules.c.query != "")
        self._db.run(take.where(is_redirect, _rules.c.query == "", _rules.c.location.in_(scripted)))
        if most_for_host is not None:
            # Feeds come first: their readers cannot follow a forwarding page.
            ranked = select(_rules.c.id).where(_rules.c.is_for_host, is_redirect)
            ranked = ranked.order_by(_rules.c.action != Action.SERVE, _rules.c.id)
            self._db.run(take.where(_rules.c.id.in_(ranked.offset(most_for_host))))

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
        return bool(self._db.run(_ADD_NOTE, name=f"{topic} {name}", value=value))

    def noted(self, topic: str, name: str) -> str | None:
        value: str | None = self._db.value(_NOTE, name=f"{topic} {name}")
        return value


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
