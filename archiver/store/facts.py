"""Single values that an archive remembers, and the clock that orders its changes."""

import json
from dataclasses import asdict
from enum import StrEnum
from typing import Any

from sqlalchemy import select

from archiver.db import Database
from archiver.model.site import Site
from archiver.store.schema import facts


class Fact(StrEnum):
    SETTINGS = "settings"
    SECRETS = "secrets"  # the names of the options, never their values
    PLUGINS = "plugins"
    SITE = "site"
    ENTRY = "entry"  # the first start URL
    FOLDERS = "folders"
    IS_WORDPRESS = "is_wordpress"
    BLOGS = "blogs"  # the paths of the site's WordPress blogs
    EDITS = "edits"  # what `rebuild` was told to remove and add
    SITEMAPS_DUE = "sitemaps_due"  # runs left in which to try them
    SITEMAPS_RUN = "sitemaps_run"  # the last run that read them all
    RULES_CHANGED = "rules_changed"  # skipped URLs are to be judged again
    READING_CHANGED = "reading_changed"  # stored documents are to be read again
    UNSETTLED = "unsettled"  # redirects, forwarding pages and links are to be worked out again
    WRITING_SINCE = "writing_since"  # set while a process writes, so it outlasts a kill
    OPENINGS = "openings"


class Facts:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._values = {name: json.loads(value) for name, value in db.rows(select(facts))}
        self._tick = 0

    def get(self, fact: Fact, default: Any = None) -> Any:
        value = self._values.get(fact)
        return default if value is None else value

    def set(self, fact: Fact, value: object) -> None:
        encoded = json.dumps(value, default=sorted)
        if json.loads(encoded) != self._values.get(fact):
            self._db.insert(facts, [{"name": fact.value, "value": encoded}], on_clash="REPLACE")
            self._values[fact] = json.loads(encoded)

    def tick(self) -> int:
        """A number above every one given before, by any process."""
        if not self._tick:
            self.set(Fact.OPENINGS, self.get(Fact.OPENINGS, 0) + 1)
            self._tick = self.get(Fact.OPENINGS) << 32
        self._tick += 1
        return self._tick

    @property
    def site(self) -> Site | None:
        saved = self.get(Fact.SITE)
        if saved is None:
            return None
        return Site(
            origin=saved["origin"],
            live_origin=saved["live_origin"],
            names=frozenset(saved["names"]),
            separate=tuple(saved["separate"]),
            dead_names=frozenset(saved["dead_names"]),
            ignored_keys=tuple(saved["ignored_keys"]),
            drops_replies=saved["drops_replies"],
        )

    @site.setter
    def site(self, site: Site) -> None:
        self.set(Fact.SITE, asdict(site))
