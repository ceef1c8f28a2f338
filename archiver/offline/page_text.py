"""Reading the text of many stored pages, on every core."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import TypeVar

from archiver import documents
from archiver.documents import PageText
from archiver.errors import ArchiverError
from archiver.model.outcome import Capture
from archiver.offline import damage
from archiver.processing.pool import ProcessDied, map_in_processes
from archiver.processing.rewrite import stored_document
from archiver.store.pages import contents
from archiver.store.store import Store

T = TypeVar("T")
PAGES_A_CALL = 16

# Is told how many pages are done, and how many there are.
Progress = Callable[[int, int], None]


def text_of(capture: Capture) -> PageText:
    return documents.page_text(stored_document(capture)) if capture.packed else PageText()


def read_each(
    store: Store, ids: Iterable[int], read: Callable[[Capture], T]
) -> Generator[tuple[int, T], None, None]:
    """Each page's id, in order, with the result of `read` for its capture. `read` must be picklable."""
    results = map_in_processes(partial(_read_all, read), _batches(store, sorted(ids)), _size)
    with damage.naming_damage(store), closing(results):
        try:
            for result in results:
                yield from result
        except ProcessDied as died:
            (batch,) = died.args
            raise ArchiverError(
                f"The process that was reading {batch[0].url} and the pages after it died. "
                "Free some memory and try again."
            ) from None


def _batches(store: Store, ids: list[int]) -> Iterator[list[Capture]]:
    for start in range(0, len(ids), PAGES_A_CALL):
        if batch := contents(store, ids[start : start + PAGES_A_CALL]):
            if bodiless := [capture.url_id for capture in batch if not capture.packed]:
                damage.refuse_damaged_originals(store, bodiless)
            yield batch


def _size(batch: list[Capture]) -> int:
    return sum(capture.size for capture in batch)


def _read_all(read: Callable[[Capture], T], batch: list[Capture]) -> list[tuple[int, T]]:
    return [(capture.url_id, read(capture)) for capture in batch]
