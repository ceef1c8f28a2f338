"""The page that stands in for a redirect where no server can send one."""

import json
import re
from html import escape
from urllib.parse import quote

from archiver.regexes import regex

SCHEME = regex(r"(?!(?:https?|ftp):)[a-z][a-z0-9+.-]*:", re.IGNORECASE)
PAGE = """<!DOCTYPE html>
<html><head><meta charset="utf-8"><title>Moved</title>
<link rel="canonical" href="{url}">
<script>location.replace({script_url})</script>
<meta http-equiv="refresh" content="0; url={url}">
</head><body><p>This page has moved to <a href="{url}">{url}</a>.</p></body></html>
"""


def forwarding_page(target: str) -> bytes:
    url = quote(target, safe="%/:?#[]@!$&()*+,;=~", errors="replace")
    if SCHEME.match(url):  # such as javascript:, which would run
        url = f"./{url}"
    script_url = json.dumps(url) + ("" if "#" in url else " + location.hash")
    return PAGE.format(url=escape(url), script_url=script_url).encode()
