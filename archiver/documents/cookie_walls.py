"""Recognises a bot check that has no vendor's mark: a bare page whose script sets a cookie and reloads."""

import re

from archiver.documents.html_scanner import scan
from archiver.regexes import regex
from archiver.urls import join, split

LONGEST_TEXT = 400
MOST_LINKS = 2
SETS_COOKIE = regex(r"""document(?:\.cookie|\[["']cookie["']\])\s*=(?!=)""")
RELOADS = regex(r"\.reload\s*\(|history\.go\s*\(\s*0?\s*\)")
GOES_TO = regex(r"\blocation(?:(?:\.href|\.search)?\s*=(?!=)|\.(?:replace|assign)\s*\()\s*([^;\n]{1,300})")
LITERAL = regex(r"""["'`]([^"'`]*)""")
OWN_ADDRESS = regex(r"location(?:\.(?:href|pathname|toString)|(?![.\w]))|document\.URL")
COUNTS_ATTEMPTS = regex(r"/\?\w+=[1-3]")
REFRESH_TARGET = regex(r"""[\d.\s]*[;,]?\s*(?:url\s*=\s*)?["']?([^"']*)""", re.IGNORECASE)
# The reader decides, as in a cookie banner or an age check.
WAITS_FOR_READER = regex(
    r"""<(?:button|select)\b|\bon(?:click|change|submit)\b|["'](?:click|change|submit)["']|\.click\(|javascript:(?!\s)""",
    re.IGNORECASE,
)
CHOOSES_LANGUAGE = regex(
    r"""["'`?&](?:\w+[_-])?(?:lang(?:uage)?|locale|lng|hl|i18n)(?:[_-]\w+)?["'`=]""", re.I
)
FUNCTION = regex(r"function\s+([\w$]+)\s*\([^()]*\)\s*\{[^{}]*\Z")


def is_cookie_wall(markup: str, url: str, text: str, links: int) -> bool:
    """Whether a page has nothing to show, and only asks for itself again with a cookie that it computed."""
    words = " ".join(text.split())
    if links > MOST_LINKS or len(words) > LONGEST_TEXT or "cookie" not in markup:
        return False
    tags = list(scan(markup))
    scripts = [markup[tag.end : tag.content_end] for tag in tags if tag.name == "script"]
    code = "\n".join([*scripts, *(tag.get("onload") for tag in tags)])
    setting = SETS_COOKIE.search(code)
    if not setting or WAITS_FOR_READER.search(markup) or CHOOSES_LANGUAGE.search(code):
        return False
    earlier = code[: setting.start()]
    # A page that looks for its cookie first expects to be shown with it too, so its text is content.
    if words and "document.cookie" in earlier:
        return False
    if (function := FUNCTION.search(earlier[-1000:])) and markup.count(function[1]) == 1:
        return False  # nothing on the page calls it
    refreshes = (tag.get("content") for tag in tags if tag.get("http-equiv").lower() == "refresh")
    return (
        bool(RELOADS.search(code))
        or any(_leads_back(expression, code, url) for expression in GOES_TO.findall(code))
        or any(_is_same_page(REFRESH_TARGET.findall(content)[0], url) for content in refreshes)
    )


def _leads_back(expression: str, code: str, url: str) -> bool:
    if name := re.fullmatch(r"([\w$]+)[\s)}]*", expression):
        value = re.search(rf"(?<![\w$.]){re.escape(name[1])}\s*=\s*([^;\n]{{1,300}})", code)
        expression = value[1] if value else expression
    if literal := LITERAL.match(expression):
        # A path that is only the start of a sum may go on to anywhere.
        is_whole = "?" in literal[1] or not expression[literal.end() + 1 :].lstrip().startswith("+")
        return is_whole and _is_same_page(literal[1], url)
    return bool(OWN_ADDRESS.search(expression)) and not re.search(r"""\.replace\(|["'][\w-]*/""", expression)


def _is_same_page(reference: str, url: str) -> bool:
    target = join(url, reference.replace("\\/", "/"))
    if target is None or split(target).hostname.removeprefix("www.") != split(url).hostname.removeprefix(
        "www."
    ):
        return False
    return split(target).path == split(url).path or bool(COUNTS_ATTEMPTS.fullmatch(split(target).target))
