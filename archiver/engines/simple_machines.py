"""Simple Machines Forum."""

from collections.abc import Iterator

from archiver.documents.adapting import ScannedPage
from archiver.documents.html_scanner import Splice
from archiver.engines.engine import JOB, LOG_IN, Engine, patterns
from archiver.model.records import Installation
from archiver.regexes import regex

JOB_TIMER = regex(r"window\.setTimeout\(triggerCron, \d+\);")


class SimpleMachines(Engine):
    """The engine for Simple Machines Forum, which parts its query keys with semicolons."""

    name = "simple-machines"
    title = "Simple Machines"
    hints = ("smf_scripturl",)
    evidence = regex(r"""[\s;>]var smf_scripturl ?= ?["']""")
    endpoints = patterns(
        {
            JOB: r"/cron\.php(\?|$)|[?&;]scheduled=",
            LOG_IN: r"[?&;]action=(login|logout|register|signup|reminder|activate)",
            "posting": r"[?&;]action=(post|quotefast|reporttm|emailuser|sendtopic|vote|likes|pm)2?\b",
            "action": r"[?&;]action=(admin|moderate|search2?|printpage|recent|unread\w*|who|stats|markasread"
            r"|notify\w*|calendar|collapse|theme|verificationcode|helpadmin|findmember|jsoption|xmlhttp)\b",
            "profile": r"[?&;]action=profile\b.*[;&](area|sa)=(?!summary)",
            "feed": r"[?&;]action=\.xml.*[;&](board|topic|u)=",
            "sort": r"[?&;]sort=",
            "view": r"[?&;](prev_next=|(all|wap2?|imode|viewresults)([;&]|$))",
        }
    )
    alias_keys = ("topicseen", "boardseen")
    permalink = (regex(r"(?:topic[=,]\d+\.msg|[?&;]msg=)(\d+)"), "msg")
    needs_server = ("posting", "private messages", "the calendar", "the search box", "logging in")

    def page_edits(self, page: ScannedPage, installation: Installation) -> Iterator[Splice]:
        yield from super().page_edits(page, installation)
        for script in (tag for tag in page.tags if tag.name == "script"):
            if timer := JOB_TIMER.search(page.text, script.end, script.content_end):
                yield *timer.span(), ""
