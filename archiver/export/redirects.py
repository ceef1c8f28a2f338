"""`archiver export redirects`: the redirect rules without the site."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from archiver.errors import UsageError
from archiver.export.addresses import Addresses
from archiver.export.base import Base, chosen_base
from archiver.export.contents import Contents
from archiver.export.hosts import HOSTS
from archiver.export.hosts.host import StaticHost
from archiver.export.redirect_pages import Forwarder, forwarding_markup
from archiver.export.redirect_rules import RulePlanner, Tally
from archiver.export.redirect_tables import CsvTable, JsonTable
from archiver.offline.atomic import whole_file, whole_folder, write_lines
from archiver.offline.damage import archived_site
from archiver.offline.destinations import refuse_overlap
from archiver.store.folder import open_for_reading
from archiver.store.site_plan import SitePlan, temporary_plan

FORMATS: dict[str, type[StaticHost]] = {**HOSTS, "json": JsonTable, "csv": CsvTable}
FOLDER_FORMAT = "github"


@dataclass(frozen=True, slots=True)
class RedirectExport:
    """The result of `archiver export redirects`."""

    output: Path
    format: str
    rules: int
    left_out: int  # rules that the format cannot hold
    left_out_examples: tuple[str, ...]
    notices: tuple[str, ...]

    @property
    def exit_code(self) -> int:
        return 3 if self.left_out else 0


def export_redirects(
    folder: str | PathLike[str], *, format: str, output: str | PathLike[str], base_url: str | None = None
) -> RedirectExport:
    """Write the rules that keep old addresses working: a file or, for github, a folder of pages."""
    if format not in FORMATS:
        raise UsageError(f"--format cannot be {format!r}. Choose one of: {', '.join(FORMATS)}.")
    folder, output = Path(folder).expanduser(), Path(output).expanduser()
    with open_for_reading(folder) as store, store.db.transaction("DEFERRED"), temporary_plan() as plan:
        refuse_overlap(store, output)
        site = archived_site(store)
        base = chosen_base(base_url, site)
        host = FORMATS[format](base.path)
        contents = Contents(store, site)
        contents.claim(plan)
        addresses = Addresses(plan, base, host, contents)
        planner = RulePlanner(plan, base, host, addresses)
        planner.add_old_addresses(store, site, contents)
        notices, left_out = [*contents.notices(), *planner.notices()], Tally()
        if format == FOLDER_FORMAT:
            with whole_folder(output) as temporary:
                forwarder = Forwarder(plan, base, addresses, temporary)
                forwarder.write()
            count = forwarder.forwarded
            notices += [*forwarder.notices(), *_script_advice(forwarder, plan, base)]
        else:
            with whole_file(output) as temporary:
                write_lines(temporary, host.rule_lines(plan.rules(for_host=True)))
            count = sum(1 for _ in plan.redirects(for_host=True))
            for rule in plan.redirects(for_host=False):
                left_out.add(rule.source)
    return RedirectExport(output, format, count, left_out.count, tuple(left_out.first), tuple(notices))


def _script_advice(forwarder: Forwarder, plan: SitePlan, base: Base) -> Iterator[str]:
    for page in forwarder.scripted_pages.first:
        yield f"Add this to the head of {base.path}{page}: {forwarding_markup(plan, page)}"
    if unlisted := forwarder.scripted_pages.count - len(forwarder.scripted_pages.first):
        yield f"{unlisted:,} more pages need such a line. `archiver export site` adds them all."
