"""Whether an --include pattern asks for WordPress's endpoints, or only has a word of theirs in it."""

import re

from archiver.engines.wordpress.urls import TERM_PAGE, endpoint
from archiver.regexes import regex
from archiver.scope.patterns import UrlPatterns

ORIGIN = "https://example.org"
ENDPOINT_WORDS = regex(r"wp.{1,3}(json|login|admin)|rest_route|embed|xmlrpc|share=")
EXAMPLES = (
    *("/wp-json/", "/wp-json/wp/v2/posts/1", "/wp-json/oembed/1.0/embed?url=1", "/?rest_route=/"),
    *("/a/?embed=true", "/xmlrpc.php", "/wp-login.php", "/wp-admin/", "/a/?share=email"),
)
# What a star may stand for, before and after the text that a pattern spells out.
OPENINGS = ("", "/", "/?")
ENDINGS = ("", ".php", "true", "=/")


def names_endpoints(include: str) -> bool:
    pattern = include.removeprefix("!")
    if not ENDPOINT_WORDS.search(pattern):
        return False
    patterns = UrlPatterns([pattern])
    return any(patterns.match(ORIGIN + example) for example in EXAMPLES) or any(
        map(_spells_an_endpoint, _globs(pattern))
    )


def _globs(pattern: str) -> list[str]:
    """The pattern with stars as its only wildcard. For a regular expression that is a rough match."""
    if not pattern.startswith("re:"):
        return [pattern if pattern.startswith("/") or "*" in pattern or "://" in pattern else f"*{pattern}*"]
    starred = re.sub(r"\.[*+]|\\[dw][*+]?|\[[^\]]*\][*+]?", "*", pattern.removeprefix("re:"))
    return ["*" + re.sub(r"[\\^$]", "", choice) + "*" for choice in re.split(r"[|()]", starred)]


def _spells_an_endpoint(glob: str) -> bool:
    target = re.sub(r"^[^/]*://[^/]*", "", glob)
    stem = target.rstrip("*")
    if TERM_PAGE.search(stem):
        return False
    spellings = (
        stem.replace("*", opening) + ending
        for opening in OPENINGS
        for ending in (ENDINGS if stem != target else [""])
    )
    return any(endpoint(f"{ORIGIN}/{spelling.lstrip('/')}") for spelling in spellings)
