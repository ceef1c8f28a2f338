"""Saying which bodies an offline command lacks."""

from collections.abc import Sequence

from archiver.errors import MissingFilesError

NAMED = 10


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
        "`archiver --reuse-target-folder` fetches missing files that the site still has. "
        "Or add --allow-gaps to write the rest."
    )
