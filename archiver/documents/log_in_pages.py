"""Recognises the page that a site shows in place of what only its members may see."""

import re

from archiver.documents.charset import decode
from archiver.documents.form_kinds import LOG_IN
from archiver.documents.html_scanner import scan
from archiver.documents.model import Document
from archiver.documents.page import has_element, page_text
from archiver.regexes import regex
from archiver.urls import split

# Public pages have their log-in boxes in these parts.
SURROUNDINGS = ("aside", "nav", "header", "footer", "dialog", "[role=complementary]", "#sidebar", ".sidebar")
OWN_PASSWORD = "input[type=password i]" + "".join(f":not({part} *)" for part in SURROUNDINGS)
# A member who is logged in may be shown a form that changes the password.
# Written apart, the words must stand alone, or /blog-outreach would be one.
LOG_OUT_ADDRESS = regex(r"(log|sign)out|(?<![a-z-])(log|sign)[-_]out(?![a-z-])", re.IGNORECASE)
TARGETS = {"a": "href", "form": "action"}
# These pages ask for a password of their own accord.
PASSWORD_SETTING = regex(r"(?<![a-z])(register|sign.?up|password)(?![a-z])[^/]*/?$")
ACCOUNT_HELP = regex(r"passw|forgot|regist|sign.?up|privacy|terms")
LONGEST_TEXT = 250
LONGEST_TEXT_IF_NAMED = 800  # when the title or the address says "log in"


def is_log_in_page(page: Document) -> bool:
    """Whether the page asks for a password and says little else.

    Some sites ask for the name first. Their page counts if it has a form, and its address says "log in".
    """
    asks = has_element(page, OWN_PASSWORD) or (
        is_log_in_address(page.url) and has_element(page, "form[method=post i] input")
    )
    if not asks or has_log_out_link(page):
        return False
    words = page_text(page)
    is_named = is_log_in_address(page.url) or LOG_IN.search(words.title.lower())
    return len(words.main_text) <= (LONGEST_TEXT_IF_NAMED if is_named else LONGEST_TEXT)


def has_log_out_link(page: Document) -> bool:
    """A button that logs out counts too."""
    tags = (tag for tag in scan(decode(page)) if tag.name in TARGETS)
    return any(LOG_OUT_ADDRESS.search(tag.get(TARGETS[tag.name])) for tag in tags)


def is_log_in_address(url: str) -> bool:
    return bool(LOG_IN.search(split(url).target.lower()))


def is_meant_for_a_form(url: str) -> bool:
    """Whether a password field is to be expected there, as on the pages to log in or to register."""
    return is_log_in_address(url) or bool(PASSWORD_SETTING.search(split(url).target.lower()))


def is_account_address(url: str) -> bool:
    """Whether it is one of the pages that go with a log-in form, such as the one for a lost password."""
    return is_log_in_address(url) or bool(ACCOUNT_HELP.search(split(url).target.lower()))
