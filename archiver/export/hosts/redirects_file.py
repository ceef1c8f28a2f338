"""What Netlify and Cloudflare Pages have in common."""

from collections.abc import Iterator
from itertools import islice

from archiver.export.hosts.host import StaticHost
from archiver.store.site_plan import Action, SitePlan


class RedirectsFileHost(StaticHost):
    """A host that reads redirects from `_redirects`, and media types from `_headers`."""

    rules_file = "_redirects"
    other_files = ("_headers",)
    hides_html_extension = True
    reads_top_folder_only = True
    most_header_rules: int | None = None

    def other_lines(self, name: str, plan: SitePlan) -> Iterator[str]:
        rules = plan.rules(for_host=True)
        typed = (rule for rule in rules if rule.action in (Action.TYPE, Action.SERVE) and not rule.query)
        for rule in islice(typed, self.most_header_rules):
            yield rule.path
            yield f"  Content-Type: {rule.media_type}"
