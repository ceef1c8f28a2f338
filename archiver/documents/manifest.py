"""References in web app manifests."""

from archiver.documents.html_scanner import spliced
from archiver.documents.js_strings import escape_like, unescape
from archiver.documents.linker import Linker
from archiver.model.records import Role
from archiver.regexes import regex

ROLES = {"src": Role.ASSET, "start_url": Role.MENTION, "url": Role.MENTION, "scope": Role.FOLDER}
MEMBER = regex(rf'"({"|".join(ROLES)})"\s*+:\s*+"((?:[^"\\]++|\\.)*+)"')


def relink_manifest(text: str, linker: Linker) -> str:
    splices = []
    for member in MEMBER.finditer(text):
        key, address = member[1], unescape(member[2])
        url = linker.link(address, ROLES[key], "manifest", key)
        if url and url != address:
            splices.append((*member.span(2), escape_like(member[2], url)))
    return spliced(text, splices)
