"""Reading the text of many stored pages, on every core."""

import asyncio
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from itertools import islice
from threading import Thread
from typing import TypeVar

from archiver import documents
from archiver.documents import PageText
from archiver.errors import ArchiverError
from archiver.model.outcome import Capture
from archiver.offline import damage
from archiver.processing.pool import ProcessDied, ProcessPool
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
    """Each page's id, in order, with what `read`, a module's function, makes of its shown body."""
    waiting = iter(sorted(ids))
    calls: deque[tuple[str, Future[list[tuple[int, T]]]]] = deque()
    with damage.naming_damage(store), _running_pool() as (pool, loop):
        while True:
            while len(calls) < 3 * pool.count and (some := list(islice(waiting, PAGES_A_CALL))):
                if batch := contents(store, some):
                    if bodiless := [capture.url_id for capture in batch if not capture.packed]:
                        damage.refuse_damaged_originals(store, bodiless)
                    call = pool.run(sum(capture.size for capture in batch), _read_all, read, batch)
                    calls.append((batch[0].url, asyncio.run_coroutine_threadsafe(call, loop)))
            if not calls:
                return
            first_url, answer = calls.popleft()
            try:
                yield from answer.result()
            except ProcessDied:
                raise ArchiverError(
                    f"The process that was reading {first_url} and the pages after it died. "
                    "Free some memory and try again."
                ) from None


def _read_all(read: Callable[[Capture], T], batch: list[Capture]) -> list[tuple[int, T]]:
    return [(capture.url_id, read(capture)) for capture in batch]


@contextmanager
def _running_pool() -> Iterator[tuple[ProcessPool, asyncio.AbstractEventLoop]]:
    # In a thread of its own, because the caller's may be running a loop already.
    pool, loop = ProcessPool(), asyncio.new_event_loop()
    thread = Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield pool, loop
    finally:
        if not sys.is_finalizing():  # an iterator left open ends after its thread has been frozen
            asyncio.run_coroutine_threadsafe(_end_calls(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()


async def _end_calls() -> None:
    """Cancel the calls that nobody will read, and the tasks that keep the workers."""
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
