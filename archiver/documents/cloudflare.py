"""Undoes Cloudflare's hiding of e-mail addresses, which needs Cloudflare's servers to work."""

from html import escape

from archiver.documents.html_scanner import Splice, closing_tag, scan, script_removal, spliced
from archiver.regexes import regex

HIDDEN_LINK = regex(r"/cdn-cgi/l/email-protection#([0-9a-fA-F]+)")


def with_readable_addresses(text: str) -> str:
    if "/cdn-cgi/l/email-protection" not in text and "data-cfemail" not in text:
        return text
    splices: list[Splice] = []
    for tag in scan(text):
        if tag.name in ("a", "span") and (address := _revealed(tag.get("data-cfemail"))):
            start, end = closing_tag(text, tag.name, tag.end)
            if start == end:
                break
            splices.append((tag.start, end, escape(address)))
        elif tag.name == "a" and (hidden := HIDDEN_LINK.search(tag.get("href"))):
            splices.append(tag.edited({"href": f"mailto:{_revealed(hidden[1])}"}))
        elif tag.name == "script" and tag.get("src").endswith("/email-decode.min.js"):
            splices.append(script_removal(text, tag))
    return spliced(text, splices)


def _revealed(hidden: str) -> str:
    """The first byte is a key, with which each of the others is XORed."""
    try:
        key, *masked = bytes.fromhex(hidden)
    except ValueError:
        return ""
    return bytes(byte ^ key for byte in masked).decode(errors="replace")
