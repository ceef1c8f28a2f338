"""Short ways to read and rewrite a document of the site `example.org`."""

import base64

from archiver.documents import Document, Edits, read, rewrite
from archiver.engines import ENGINES
from archiver.model.records import Reference, Role

SITE = "http://example.org"
URL = f"{SITE}/dir/page"
META = '<meta charset="utf-8">'
HTML, CSS, SCRIPT = "text/html", "text/css", "text/javascript"


def document(text: str, media_type: str = HTML, **fields: str) -> Document:
    return Document(((META if media_type == HTML else "") + text).encode(), URL, media_type, **fields)


def into_copy(reference: Reference) -> str | None:
    """Relink as a mirror does that has saved all of the site in `copy/`."""
    if not reference.may_be_relative:
        return None
    return reference.url.replace(SITE, "copy", 1)


def roles(text: str, media_type: str = HTML) -> dict[str, Role]:
    return {
        found.url.removeprefix(SITE): found.role
        for found in read(document(text, media_type), ENGINES).references
    }


def fetched(text: str, media_type: str = HTML) -> list[str]:
    return [url for url, role in roles(text, media_type).items() if role not in (Role.MENTION, Role.FOLDER)]


def rewritten(text: str, media_type: str = HTML, edits: Edits | None = None) -> str:
    return (
        rewrite(document(text, media_type), into_copy, edits or Edits(ENGINES)).decode().replace(META, "", 1)
    )


def inline(code: str) -> str:
    return f"<script>{code}</script>"


def packed(code: str) -> str:
    return f'<script src="data:text/javascript;base64,{base64.b64encode(code.encode()).decode()}"></script>'
