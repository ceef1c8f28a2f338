"""Joomla."""

from archiver.engines.engine import JOB, LOG_IN, Engine, generator, patterns
from archiver.regexes import regex

COMPONENT = r"(?:[?&]option=com_|/component/)"


class Joomla(Engine):
    """The engine for Joomla, with or without search-friendly URLs."""

    name = "joomla"
    title = "Joomla"
    hints = ("oomla",)
    evidence = regex(generator("Joomla!") + r"""|<script\b[^<>]*class=["']joomla-script-options""")
    endpoints = patterns(
        {
            JOB: r"[?&]plugin=RunScheduler|/plg_system_schedulerunner/js/",
            LOG_IN: rf"{COMPONENT}users?\b|[?&]view=(login|reset|remind|registration)\b"
            r"|/administrator/(\?|$)",
            "edit": r"[?&]task=(article\.(add|edit|vote)|edit|new|vote)\b",
            "mail": rf"{COMPONENT}mailto\b",
            "print": r"[?&]print=1\b",
            "search": rf"{COMPONENT}(search|finder)\b|[?&]format=opensearch",
            "sort": r"[?&]filter_order(_Dir)?=\w",
        }
    )
    alias_keys = ("limitstart=0", "start=0")
    needs_server = ("contact forms", "the search box", "logging in")
