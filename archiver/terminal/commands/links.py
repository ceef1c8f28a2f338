from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from archiver.errors import UsageError
from archiver.terminal.output import show, show_json, tell
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder

if TYPE_CHECKING:
    from archiver.export.records import Redirect
    from archiver.search.links import Branch, LinkRow, Orphan, Target

T = TypeVar("T")
PAGES_SHOWN = 10
DEEPEST_INDENT = 40

To = Annotated[str | None, typer.Option("--to", metavar="URL", help="What links to this URL or path.")]
From = Annotated[str | None, typer.Option("--from", metavar="URL", help="What this URL or path links to.")]
Broken = Annotated[
    bool, typer.Option("--broken", help="Dead and failed URLs, with the pages that link there.")
]
Orphans = Annotated[bool, typer.Option("--orphans", help="Saved pages to which no other page links.")]
External = Annotated[bool, typer.Option("--external", help="URLs on other hosts, with their pages.")]
Redirects = Annotated[bool, typer.Option("--redirects", help="Each redirect, and where it ends.")]
Tree = Annotated[bool, typer.Option("--tree", help="How each page was reached.")]


def links(
    to: To = None,
    from_: From = None,
    broken: Broken = False,
    orphans: Orphans = False,
    external: External = False,
    redirects: Redirects = False,
    tree: Tree = False,
    target_folder: TargetFolder = DEFAULT_FOLDER,
    json: Json = False,
) -> None:
    """List links: to or from a URL, broken, external, and more."""
    if sum((to is not None, from_ is not None, broken, orphans, external, redirects, tree)) != 1:
        raise UsageError(
            "`archiver links` takes one of --to URL, --from URL, --broken, --orphans, --external, "
            "--redirects and --tree."
        )
    from archiver.search import links as graph

    def answer(items: Sequence[T], lines: Callable[[T], Iterator[str]], when_empty: str) -> None:
        if json:
            show_json(items)
        elif not items:
            tell(when_empty)
        else:
            show(*(line for item in items for line in lines(item)))

    if to is not None:
        answer(graph.links_to(target_folder, to), _source, "No saved page links there.")
    elif from_ is not None:
        answer(graph.links_from(target_folder, from_), _destination, "It has no links.")
    elif broken:
        answer(graph.broken_links(target_folder), _broken, "No link is broken.")
    elif orphans:
        answer(graph.orphans(target_folder), _orphan, "There are no orphans.")
    elif external:
        answer(graph.external_links(target_folder), _external, "No link leads to another host.")
    elif tree:
        answer(graph.link_tree(target_folder), _branch, "No page is saved.")
    else:
        from archiver.export import records

        answer(list(records.redirects(target_folder)), _redirect, "There are no redirects.")


def _source(link: LinkRow) -> Iterator[str]:
    yield link.source


def _destination(link: LinkRow) -> Iterator[str]:
    yield f"{link.kind:<5}  {link.state:<7}  {link.target}"


def _broken(target: Target) -> Iterator[str]:
    yield f"{target.url}  ({target.state}: {target.reason or target.status})"
    yield from _pages(target)


def _external(target: Target) -> Iterator[str]:
    yield target.url
    yield from _pages(target)


def _pages(target: Target) -> Iterator[str]:
    yield from (f"  on {page}" for page in target.linked_from[:PAGES_SHOWN])
    if not target.link_count:
        yield "  on no saved page"
    if target.link_count > PAGES_SHOWN:
        yield f"  and {target.link_count - PAGES_SHOWN:,} more, which --to and --json list"


def _orphan(page: Orphan) -> Iterator[str]:
    yield page.url


def _redirect(redirect: Redirect) -> Iterator[str]:
    end = redirect.target or f"{redirect.location}  (never ends)"
    yield f"{redirect.status or '---'}  {redirect.url} -> {end}"


def _branch(branch: Branch) -> Iterator[str]:
    indent = "  " * min(branch.depth, DEEPEST_INDENT)
    depth = f"[{branch.depth}] " if branch.depth > DEEPEST_INDENT else ""
    note = "" if branch.parent or branch.is_start else "  (not reached by a link)"
    yield f"{indent}{depth}{branch.url}{note}"
