"""The `_headers` file, which Netlify and Cloudflare Pages read alike."""

from collections.abc import Iterator
from itertools import islice

from archiver.store.site_plan import Action, SitePlan

HEADERS_FILE = "_headers"


def media_type_lines(plan: SitePlan, most: int | None = None) -> Iterator[str]:
    typed = (r for r in plan.rules(for_host=True) if r.action in (Action.TYPE, Action.SERVE) and not r.query)
    for rule in islice(typed, most):
        yield rule.path
        yield f"  Content-Type: {rule.media_type}"
