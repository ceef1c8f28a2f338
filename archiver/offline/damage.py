"""The errors for an archive that is empty, or has lost bodies that a command needs."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from archiver.errors import FolderError, MissingFilesError, StateError
from archiver.model.compression import DamagedOriginal
from archiver.model.site import Site
from archiver.store import integrity, status
from archiver.store.store import Store

NAMED = 10


def archived_site(store: Store) -> Site:
    if store.metadata.site is None or not status.has_copies(store):
        raise FolderError(
            f"The archive in {store.folder} holds nothing yet. Go on with its crawl: --reuse-target-folder"
        )
    return store.metadata.site


def refuse_damaged_originals(store: Store, ids: Collection[int] | None = None) -> None:
    """Raise if the stored body of a document is missing or damaged. `ids` limits the check to those URLs."""
    if damaged := [url for _, url in integrity.damaged_documents(store.db, ids)]:
        raise StateError(
            f"The database in {store.folder} is damaged (it has lost the original of {named(damaged)}). "
            "`archiver --update` fetches that again, and `archiver repair` "
            "makes the archive usable without it."
        )


@contextmanager
def naming_damage(store: Store) -> Iterator[None]:
    """If a body fails its check, check them all and raise an error that names the damaged URLs."""
    try:
        yield
    except DamagedOriginal:
        refuse_damaged_originals(store)
        raise


def named(urls: Sequence[str]) -> str:
    more = f" and {len(urls) - NAMED:,} more" if len(urls) > NAMED else ""
    return ", ".join(urls[:NAMED]) + more


def dropped_error(urls: Sequence[str], run: int) -> MissingFilesError:
    return MissingFilesError(
        f"Nothing was written: --keep-versions has dropped what run {run} had of {named(urls)}. "
        "Choose a later run, or add --allow-gaps to write the rest."
    )


def lost_error(urls: Sequence[str]) -> MissingFilesError:
    return MissingFilesError(
        f"Nothing was written: the saved copy of {named(urls)} is missing or damaged. "
        "A crawl with --update fetches those that the site still has. "
        "Or add --allow-gaps to write the rest."
    )
