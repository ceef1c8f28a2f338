"""What an engine knows of the addresses that its software answers without ever linking to them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from archiver.documents import Document


@dataclass(frozen=True, slots=True)
class UnlinkedAddresses:
    """The addresses that an export must keep working though no crawl meets them. All are below the home."""

    of_page: Callable[[Document], Iterable[str]]  # a page's further addresses
    groups: tuple[tuple[str, ...], ...]  # each for one resource; the first that is saved stands for the rest
    script: str  # the file that answers every query as the home itself does
