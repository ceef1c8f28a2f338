"""Drupal."""

import re

from archiver.engines.engine import JOB, LOG_IN, Engine, generator, patterns
from archiver.regexes import regex

ROUTE = r"(?:^[^?]*/|[?&]q=)"  # without clean URLs, the path is in the query
END = r"(?:[/?&]|$)"


class Drupal(Engine):
    """The engine for Drupal 7 and later."""

    name = "drupal"
    title = "Drupal"
    hints = ("Drupal", "drupal")
    evidence = regex(
        generator("Drupal")
        + r"""|<script\b[^<>]*(?:data-drupal-selector=|/misc/drupal\.js)"""
        + r"|^jQuery\.extend\(Drupal\.settings,",
        re.MULTILINE,
    )
    endpoints = patterns(
        {
            JOB: rf"/cron\.php(\?|$)|{ROUTE}(cron/[\w-]{{40,}}|poormanscron/)|/statistics/statistics\.php",
            LOG_IN: rf"{ROUTE}user/(login|logout|register|password){END}",
            "edit": rf"{ROUTE}(node/add|(node|comment)/\d+/(edit|delete)){END}",
            "history": rf"{ROUTE}node/\d+/revisions{END}",
            "reply": rf"{ROUTE}(comment/reply/|filter/tips{END}|flag/(un)?flag/)",
            "admin": rf"{ROUTE}admin/(config|content|structure|people|modules|reports){END}",
            "search": rf"{ROUTE}search/(node|user){END}",
            # A sorted table has both keys. The keys of a view's own form also appear in its pager.
            "sort": r"^(?=.*[?&]order=).*[?&]sort=(asc|desc)\b",
        }
    )
    alias_keys = ("destination", "page=0")
    permalink = (regex(rf"{ROUTE}comment/(\d+)$"), "comment-")
    needs_server = ("new comments", "forms", "the search box", "logging in")
