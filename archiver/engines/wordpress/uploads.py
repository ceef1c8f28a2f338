"""The media API, which lists uploads whether or not a page links to them."""

import json

from archiver.engines.engine import UploadPage
from archiver.model.records import Headers, header
from archiver.urls import join

PAGE_SIZE = 100  # the most that WordPress allows
# In the order of ids, so that an upload during the crawl moves no other to an earlier page.
QUERY = f"per_page={PAGE_SIZE}&orderby=id&order=asc&_fields=source_url,media_details&page="
# The first works with any permalinks, but some firewalls and page caches answer it themselves.
LISTS = (f"?rest_route=/wp/v2/media&{QUERY}", f"wp-json/wp/v2/media?{QUERY}")


def read_page(body: bytes, headers: Headers, url: str, number: int) -> UploadPage | None:
    try:
        items = json.loads(body)
    except (ValueError, RecursionError):
        return None
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        return None
    files = []
    for item in items:
        source, details = item.get("source_url"), item.get("media_details")
        if source and isinstance(source, str) and (file := join(url, source)):
            # WordPress shows a scaled or rotated copy of a large picture, and keeps the original beside it.
            original = details.get("original_image") if isinstance(details, dict) else None
            files += [file, join(file, f"./{original}") if original and isinstance(original, str) else None]
    # A page leaves out the uploads of drafts and private posts, so a short one need not be the last.
    total = header(headers, "x-wp-totalpages") or ""
    is_last = number >= int(total) if total.isdecimal() and len(total) < 10 else not items
    return UploadPage(tuple(filter(None, files)), is_last)
