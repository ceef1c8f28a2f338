"""What every host has in common."""

from collections.abc import Iterable, Iterator

from archiver.store.site_plan import HostRule, SitePlan

NOT_FOUND_PAGE = "404.html"


class StaticHost:
    """Any static host. It holds no rules, so forwarding pages do all the work."""

    rules_file: str | None = None
    other_files: tuple[str, ...] = ()
    most_rules: int | None = None
    most_files: int | None = None
    largest_file: int | None = None
    most_bytes: int | None = None
    reads_top_folder_only = False  # its rules count only at the top of the published folder
    hides_html_extension = False  # it gives `a.html` for `/a`
    redirects_html_extension = False  # it sends `/a.html` to `/a`, unless a rule says otherwise
    ignores_final_slash = False  # in its rules
    always_adds_slash = False  # to a folder's name, whatever the rules say

    def __init__(self, base_path: str) -> None:
        self.base_path = base_path

    def can_hold(self, rule: HostRule) -> bool:
        return False

    def skips(self, path: str) -> bool:
        """Whether the host's own way of publishing a folder leaves this file out."""
        return False

    def rule_lines(self, rules: Iterable[HostRule]) -> Iterator[str]:
        return iter(())

    def site_lines(self) -> Iterator[str]:
        """What the rules file holds besides rules, when it is part of an exported site."""
        return iter(())

    def other_lines(self, name: str, plan: SitePlan) -> Iterator[str]:
        """The text of one of `other_files`."""
        return iter(())
