"""Putting the reports of all pages together, with each thing said once."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from archiver.check.model import PAGE, Why
from archiver.check.trials import Report
from archiver.model.checks import Check, FailedRequest, Fault, NeedKind, OtherHost, ServerNeed
from archiver.urls import split

T = TypeVar("T")
MOST_LISTED = 1000


def with_findings(check: Check, reports: Sequence[Report], earlier: Check | None) -> Check:
    """An offline check goes by the `earlier` one to tell which faults are the site's own."""
    findings = [finding for report in reports for finding in report.findings]
    known = {_subject(fault) for fault in earlier.site_faults} if earlier and check.offline else set()
    sites = [found.fault for found in findings if found.is_the_sites or _subject(found.fault) in known]
    misses = [
        (place, miss) for report in reports for place, miss in report.misses if miss.why is not Why.WANTED
    ]
    failed = (FailedRequest(miss.url, miss.request.page, place, miss.reason) for place, miss in misses)
    of_the_site = set(sites)
    return replace(
        check,
        faults=_distinct((found.fault for found in findings if found.fault not in of_the_site), _subject),
        site_faults=_distinct((replace(fault, remedy="") for fault in sites), _subject),
        needs_server=_needs(reports),
        other_hosts=_other_hosts(reports),
        failed_requests=_distinct(failed, lambda request: request.url),
        script_errors=_distinct(
            (e for report in reports for e in report.errors), lambda e: (e.message, e.place)
        ),
    )


def _subject(fault: Fault) -> Hashable:
    """A file that many pages lack is one fault."""
    return (fault.kind, fault.url) if fault.url else (fault.kind, fault.page, fault.place, fault.action)


def _needs(reports: Sequence[Report]) -> tuple[ServerNeed, ...]:
    needs: dict[str, ServerNeed] = {}
    for report in reports:
        needs = report.needs | needs
        for _, miss in report.misses:
            if miss.why is Why.NEEDS_SERVER:
                kind = NeedKind.SEARCH if miss.request.is_search else NeedKind.REQUEST
                needs.setdefault(miss.url.partition("?")[0], ServerNeed(kind, miss.url, report.page))
    return tuple(sorted(needs.values(), key=lambda need: (list(NeedKind).index(need.kind), need.url)))[
        :MOST_LISTED
    ]


def _other_hosts(reports: Sequence[Report]) -> tuple[OtherHost, ...]:
    pages_by_host: dict[str, dict[str, str]] = {}
    for report in reports:
        for _, miss in report.misses:
            if miss.why is Why.OTHER_HOST and miss.request.type != PAGE:
                pages_by_host.setdefault(split(miss.url).host, {}).setdefault(miss.url, report.page)
    hosts = (OtherHost(host, len(pages), *next(iter(pages.items()))) for host, pages in pages_by_host.items())
    return tuple(sorted(hosts, key=lambda host: (-host.files, host.host)))


def _distinct(items: Iterable[T], key: Callable[[T], Hashable]) -> tuple[T, ...]:
    first: dict[Hashable, T] = {}
    for item in items:
        first.setdefault(key(item), item)
    return tuple(first.values())[:MOST_LISTED]
