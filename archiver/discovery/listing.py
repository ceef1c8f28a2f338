"""Taking what the sitemaps list into the store, and remembering whether they were all read."""

from collections.abc import Callable

from archiver.discovery.sitemaps import Pages, Sitemaps
from archiver.manners import Manners
from archiver.model.site import Site
from archiver.processing.pool import ProcessPool
from archiver.store.facts import Fact
from archiver.store.planning import Planning
from archiver.store.runs import Run
from archiver.store.store import Store
from archiver.urls import split

NOTICES_SHOWN = 10


class Listing:
    def __init__(
        self,
        store: Store,
        site: Site,
        planning: Planning,
        manners: Manners,
        pool: ProcessPool,
        notice: Callable[[str], None],
    ) -> None:
        self._store, self._site, self._planning = store, site, planning
        self._manners, self._pool, self._notice = manners, pool, notice
        self._blogs_tried: list[str] | None = None

    @property
    def is_due(self) -> bool:
        """True once in a run, and again if a pass has found a blog in a folder of its own."""
        facts = self._store.facts
        return bool(facts.get(Fact.SITEMAPS_DUE)) and self._blogs_tried != facts.get(Fact.BLOGS, [])

    async def read(self, run: Run, number: int) -> None:
        """Queue what is new for the pass `number`."""
        facts, has_listed = self._store.facts, False
        self._blogs_tried = facts.get(Fact.BLOGS, [])

        def take(pages: Pages) -> None:
            nonlocal has_listed
            has_listed = True
            with self._store.db.transaction():
                self._planning.take_sitemap(pages, run, number)

        sitemaps = Sitemaps(self._site, self._manners, self._pool, take)
        if not self._site.origin.startswith("ftp:"):
            await sitemaps.read(
                split(facts.get(Fact.ENTRY)).path.rpartition("/")[0], facts.get(Fact.BLOGS, [])
            )
        for text in (*sitemaps.notices[:NOTICES_SHOWN], *sitemaps.failures[:NOTICES_SHOWN]):
            self._notice(text)
        with self._store.db.transaction():
            facts.set(Fact.SITEMAPS_DUE, facts.get(Fact.SITEMAPS_DUE) - 1 if sitemaps.failures else 0)
            # What earlier runs found listed stays safe from --prune until whole sitemaps say otherwise.
            if (has_listed and not sitemaps.failures) or not facts.get(Fact.SITEMAPS_RUN):
                facts.set(Fact.SITEMAPS_RUN, run.id)
