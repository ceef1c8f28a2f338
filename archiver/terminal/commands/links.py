from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, TypeVar

from archiver.errors import UsageError
from archiver.terminal.output import show, show_json, tell
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder, option

if TYPE_CHECKING:
    from archiver.export.records import Redirect
    from archiver.search.forms import Form
    from archiver.search.links import Branch, LinkRow, Target

T = TypeVar("T")
PAGES_SHOWN = 10
DEEPEST_INDENT = 40

To = Annotated[str | None, option("--to URL", "What links to this URL or path.")]
From = Annotated[str | None, option("--from URL", "What this URL or path links to.")]
Broken = Annotated[bool, option("--broken", "Dead and failed URLs, with the pages that link there.")]
Orphans = Annotated[bool, option("--orphans", "Saved pages to which no other page links.")]
External = Annotated[bool, option("--external", "URLs on other hosts, with their pages.")]
Redirects = Annotated[bool, option("--redirects", "Each redirect, and where it ends.")]
Tree = Annotated[bool, option("--tree", "How each page was reached.")]
Forms = Annotated[bool, option("--forms", "Each distinct form, with its pages.")]


def links(
    to: To = None,
    from_: From = None,
    broken: Broken = False,
    orphans: Orphans = False,
    external: External = False,
    redirects: Redirects = False,
    tree: Tree = False,
    forms: Forms = False,
    target_folder: TargetFolder = DEFAULT_FOLDER,
    json: Json = False,
) -> None:
    """List links: to or from a URL, broken, external, and more."""
    if sum((to is not None, from_ is not None, broken, orphans, external, redirects, tree, forms)) != 1:
        raise UsageError(
            "`archiver links` takes one of --to URL, --from URL, --broken, --orphans, --external, "
            "--redirects, --tree and --forms."
        )
    from archiver.search import links as graph

    def show_list(items: Sequence[T], lines: Callable[[T], Iterable[str]], when_empty: str) -> None:
        if json:
            show_json(items)
        elif not items:
            tell(when_empty)
        else:
            show(*(line for item in items for line in lines(item)))

    if to is not None:
        show_list(graph.links_to(target_folder, to), lambda link: [link.source], "No saved page links there.")
    elif from_ is not None:
        show_list(graph.links_from(target_folder, from_), _destination, "It has no links.")
    elif broken:
        show_list(graph.broken_links(target_folder), _broken, "No link is broken.")
    elif orphans:
        show_list(graph.orphans(target_folder), lambda page: [page.url], "There are no orphans.")
    elif external:
        show_list(graph.external_links(target_folder), _external, "No link leads to another host.")
    elif tree:
        show_list(graph.link_tree(target_folder), _branch, "No page is saved.")
    elif forms:
        from archiver.search.forms import site_forms

        show_list(site_forms(target_folder), _form, "No saved page has a form.")
    else:
        from archiver.export import records

        show_list(list(records.redirects(target_folder)), _redirect, "There are no redirects.")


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


def _form(form: Form) -> Iterator[str]:
    yield f"{form.kind} form  {form.selector}"
    if form.fields:
        yield f"  fields: {', '.join(form.fields)}"
    if form.other_site:
        yield f"  submits to {form.other_site}, which still works"
    if form.is_drawn_by_script:
        yield "  a script draws it, so it cannot be made to post"
    yield from (f"  on {page}" for page in form.pages[:PAGES_SHOWN])
    if len(form.pages) > PAGES_SHOWN:
        yield f"  and {len(form.pages) - PAGES_SHOWN:,} more, which --json lists"


def _redirect(redirect: Redirect) -> Iterator[str]:
    end = redirect.target or f"{redirect.location}  (never ends)"
    yield f"{redirect.status or '---'}  {redirect.url} -> {end}"


def _branch(branch: Branch) -> Iterator[str]:
    indent = "  " * min(branch.depth, DEEPEST_INDENT)
    depth = f"[{branch.depth}] " if branch.depth > DEEPEST_INDENT else ""
    note = "" if branch.parent or branch.is_start else "  (not reached by a link)"
    yield f"{indent}{depth}{branch.url}{note}"
