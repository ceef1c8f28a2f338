"""Files and pages that are named in XML which a script or a player reads, such as a gallery's list."""

import re
from functools import partial

from archiver.documents import guesses, named_values
from archiver.documents.feeds import TEXT_CONTENT
from archiver.documents.html import relink_xml_text
from archiver.documents.html_scanner import Splice, scan, spliced
from archiver.documents.linker import Linker
from archiver.model.records import Role
from archiver.regexes import regex

# These have references by a standard of their own.
FEED_ROOTS = regex(rb"rss|feed|rdf:RDF|urlset|sitemapindex|xsl:\w+|OpenSearchDescription")
LINK_NAME = regex(r"link|href|url", re.IGNORECASE)
FOLDER_NAME = regex(r"(?:path|dir|folder|base)\w*\Z", re.IGNORECASE)
MOST_FOLDERS = 4


def relink_xml_data(text: str, linker: Linker) -> str:
    folders: list[str] = []  # a gallery names its folders first, and then only its files' names

    def relink(name: str, written: str) -> str:
        address = written.strip()
        if not (guesses.is_address(address) or guesses.is_media_with_spaces(address, may_be_bare=True)):
            return written
        named_values.note(name, address, linker)
        if guesses.names_file(address):
            for folder in folders[-MOST_FOLDERS:] if not guesses.is_rooted(address) else ():
                linker.link(folder + address, Role.GUESS | Role.BESIDE)
            url = linker.relocate(address, Role.GUESS, "xml", name)
        elif _seems_a_page(name, address) and guesses.may_be_own(address, linker.origin):
            url = linker.relocate(address, Role.PAGE_GUESS, "xml", name)
        else:
            is_folder = FOLDER_NAME.search(name)
            folders.extend([address.removesuffix("/") + "/"] if is_folder else [])
            url = linker.relocate(address, Role.FOLDER) if is_folder and address.endswith("/") else None
        return written.replace(address, url) if url else written

    splices: list[Splice] = []
    for tag in scan(text, is_xml=True):
        if not tag.name[0].isalpha():
            continue
        values = {
            name: relink(name, value)
            for name, value in tag.attributes.items()
            if not name.startswith(("xmlns", "xsi:"))
        }
        if changes := {name: value for name, value in values.items() if value != tag.attributes[name]}:
            splices.append(tag.edited(changes))
        content = TEXT_CONTENT.match(text, tag.end)
        if content and ("." in content[0] or "/" in content[0]):
            splices.append((*content.span(), relink_xml_text(content[0], partial(relink, tag.name))))
    return spliced(text, splices)


def _seems_a_page(name: str, address: str) -> bool:
    is_link = LINK_NAME.search(name) and (guesses.names_page(address) or guesses.is_page_path(address))
    return bool(is_link) or guesses.names_static_page(address)
