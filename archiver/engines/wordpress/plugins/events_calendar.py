"""The Events Calendar.

It has a view of every day, month and list position, for each category and tag, and two exports of each.
The copy has the lists, the whole calendar's months, the days that those link to, and undated exports.
"""

from collections.abc import Iterator

from archiver.documents.adapting import ScannedPage
from archiver.documents.forms import is_on_site
from archiver.documents.html_scanner import Splice, Tag
from archiver.engines import edits
from archiver.engines.wordpress.plugins.plugin import Plugin
from archiver.model.records import Installation, Role
from archiver.regexes import regex
from archiver.urls import split

VIEW, VIEW_LINK = "tribe-events-view", "tribe-events-view-link"
DATE_PICKER = "tribe-events-top-bar-datepicker-button"
TAB = "tribe-events-c-view-selector__list-item-link"
# With plain permalinks the query holds the date of a month or a day. A list's date only says where it starts.
GRID = regex(r"[?&]eventDisplay=(month|day)\b")
GRID_ALIAS_KEYS = ("tribe_event_display=past",)
LIST_ALIAS_KEYS = ("tribe-bar-date", "eventDate", "paged=1", "page=1")
INERT = {"href": None, "aria-disabled": "true", "style": "opacity:.4;cursor:default"}
DATE = regex(r"[/=]\d{4}-\d\d(-\d\d)?(?=[/&?]|$)")
OF_A_TERM = '"breadcrumbs":[{'  # in the settings of a view that shows one category or tag
EXPORTS = ".tribe-events-c-subscribe-dropdown__container, .tribe-events-c-ical, link[type='text/calendar']"
NEEDING_SERVER = (
    ".tribe-events-c-events-bar__search-container, .tribe-events-c-events-bar__search-button",
    ".tribe-events-c-top-bar__datepicker-button > svg",
    # These have Google or Microsoft fetch the live feed, or repeat the plain export.
    ".tribe-events-c-subscribe-dropdown__list-item:has(a[href*='=webcal'], a[href*='outlook-ical='])",
)


class EventsCalendar(Plugin):
    """The engine for The Events Calendar. Its words in URLs are translated, so it goes by the markup."""

    name = "the-events-calendar"
    title = "The Events Calendar"
    hints = ("tec-api-version", "/the-events-calendar/")
    evidence = regex(
        r"""<meta\b[^<>]*name=["']?tec-api-version|<(?:link|script)\b[^<>]*/plugins/the-events-calendar/"""
    )
    needs_server = ("searching for events", "the date picker")

    def page_edits(self, page: ScannedPage, installation: Installation) -> Iterator[Splice]:
        if "tribe-events-c-" not in page.text:
            return
        is_day = any(f"{VIEW}--day" in tag.words("class") for tag in page.tags if tag.get("data-js") == VIEW)
        is_dated = is_day or DATE.search(page.linker.base)
        yield from edits.without_elements(page, (*NEEDING_SERVER, EXPORTS) if is_dated else NEEDING_SERVER)
        # A term's months and days repeat the calendar's, and from one day to the next there is no end.
        follows_dates = not is_day and OF_A_TERM not in page.text
        for tag in page.tags:
            if tag.get("data-js") == VIEW_LINK:
                yield _plain_link(page, tag, follows_dates)
            elif tag.get("data-js") == VIEW:
                yield tag.edited({"data-view-manage-url": "0"})  # or going back would ask the server
            elif tag.get("data-js") == DATE_PICKER:
                yield tag.edited({"disabled": "disabled"})
            elif tag.name == "a" and tag.get("href").startswith("webcal://"):
                url = split(page.linker.base).scheme + tag.get("href").removeprefix("webcal")
                if page.linker.resolve(url) and is_on_site(url, page.linker):
                    yield tag.edited({"href": url})


def _plain_link(page: ScannedPage, link: Tag, follows_dates: bool) -> Splice:
    """A link that the browser follows itself, where a script would ask the API for the view."""
    changes: dict[str, str | None] = {"data-js": None}
    url = page.target(link) or ""
    plain = edits.without_keys(url, GRID_ALIAS_KEYS if GRID.search(url) else LIST_ALIAS_KEYS)
    # The tabs of a month offer its first day, which seldom has an event.
    is_followed = not DATE.search(plain) or (follows_dates and TAB not in link.words("class"))
    if (plain != url or not is_followed) and not page.is_saved(url, Role.MENTION, link.name):
        is_kept = is_followed or page.is_saved(plain, Role.MENTION, link.name)
        changes |= {"href": plain} if is_kept else INERT
    return link.edited(changes)
