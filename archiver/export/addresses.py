"""The address at which a host shows each file of an export."""

from functools import lru_cache
from urllib.parse import unquote

from archiver import pathmap
from archiver.export.base import Base
from archiver.export.contents import Contents
from archiver.export.hosts.host import StaticHost
from archiver.store.site_plan import PlannedName, SitePlan

REMEMBERED = 8192


class Addresses:
    """The addresses of one export. A page has its original one if the host can show it there."""

    def __init__(self, plan: SitePlan, base: Base, host: StaticHost, contents: Contents) -> None:
        self.plan, self.base, self._host, self._contents = plan, base, host, contents
        self._of_href = lru_cache(REMEMBERED)(self._look_up)

    def of(self, link_target: str) -> str:
        """The address for an href from the top of the export. Another site's URL stays as it is."""
        href, mark, fragment = link_target.partition("#")
        return link_target if "://" in href else self._of_href(href) + mark + fragment

    def of_file(self, path: str) -> str:
        return self.of(pathmap.href(path))

    def forget(self) -> None:
        """Call this when the plan's rules have changed."""
        self._of_href.cache_clear()

    def file_at(self, path: str) -> PlannedName | None:
        """The file that the host gives for a path without any rule or redirect."""
        name = self.base.file_at(path)
        hidden = self._host.hides_html_extension and not path.endswith("/")
        return self.plan.file(name) or (self.plan.file(f"{name}.html") if hidden else None)

    def would_hide_a_page(self, path: str) -> bool:
        """Whether a new file would compete with a page for its address, as `a.html` and `a/index.html` do."""
        is_front_page = path.endswith(f"/{pathmap.FRONT_PAGE}")
        name = path.removesuffix(f"/{pathmap.FRONT_PAGE}" if is_front_page else ".html")
        rival = f"{name}.html" if is_front_page else f"{name}/{pathmap.FRONT_PAGE}"
        return self._host.hides_html_extension and self.plan.file(rival) is not None

    def _look_up(self, href: str) -> str:
        if self._host.hides_html_extension and unquote(href) in self._contents.given_extension:
            return self.base.path + href.removesuffix(".html")
        address = self.base.address(href)
        # This spares a redirect, which Cloudflare's server fails to send for a name that is not Latin.
        if self._host.redirects_html_extension:
            address = address.removesuffix(".html")
        return self.plan.shown_at(self.base.path + href) or address
