"""Telling the result of `archiver check --deployed`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from archiver.check.deployed import DeployedCheck

SHOWN = 50
ADVICE = (
    "Export again with this --base-url and the right --host, upload all of it, and see that the host reads "
    "the rules. Leave the old site on until this passes."
)


def deployed_lines(found: "DeployedCheck") -> Iterator[str]:
    for address in found.lost[:SHOWN]:
        yield from (address.url, f"  {address.seen}")
    if len(found.lost) > SHOWN:
        yield f"and {len(found.lost) - SHOWN:,} more, which --json lists"
    yield from found.notices
    if found.forwarded:
        yield f"Arriving only in a browser, through a forwarding page or script: {found.forwarded:,}"
    verdict = f"Old addresses that reach their content at {found.base_url}"
    yield f"{verdict}: {found.addresses - len(found.lost):,} of {found.addresses:,}"
    if found.lost:
        yield ADVICE
