"""An odd site, and what a good copy of it shows.

Marks in a site's bytes say what a good copy shows:

    ok-NAME     is seen by a reader who opens the front page and follows the links
    to-NAME     as a link's text: that link ends on whatever shows ok-NAME
    disk-NAME   is somewhere in the copy, linked or not
    never-NAME  is nowhere in the copy

HOST in a body or header becomes the site's address, ALIAS a second name for it, OTHER another site.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tests.lab.site import NOT_FOUND, Reply, Request, Route, Running, page, serving

REQUEST_CAP = 3000  # ends a crawl that has fallen into a trap


@dataclass(frozen=True)
class Site:
    routes: dict[str, Route]  # "*" answers whatever no other route does
    shows: tuple[str, ...] = ()  # text or marks to be seen, beyond the ok- marks in plain replies
    untouched: tuple[str, ...] = ()  # no request's target contains one of these
    most_requests: int = 100
    needs_server: bool = False  # browsers refuse this feature on file:// pages
    browsable: bool = True  # False where the live site fails or never ends in a browser


@contextmanager
def playing(site: Site) -> Iterator[tuple[Running, Running]]:
    """Serve the site, and the other site that a copier must leave alone."""
    routes = Running(site.routes)

    def answer(request: Request) -> Reply:
        route = routes.route(request.target) if len(here.requests) <= REQUEST_CAP else NOT_FOUND
        return route if isinstance(route, Reply) else route(request)

    with serving({"*": answer}) as here, serving({"*": page("never-other-site")}, "127.0.0.2") as other:
        here.names |= {"ALIAS": f"localhost:{here.port}", "OTHER": other.host}
        yield here, other
