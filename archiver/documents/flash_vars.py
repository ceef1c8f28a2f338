"""The files that a Flash player is told to load, in its FlashVars."""

from urllib.parse import quote, unquote

from archiver.documents import guesses
from archiver.documents.linker import Linker
from archiver.model.records import Role


def relink_flash_vars(query: str, linker: Linker, tag: str) -> str:
    def relink(pair: str) -> str:
        key, equals, written = pair.partition("=")
        value = unquote(written)
        separator = "|" if "|" in value else ","  # audio players take a list
        addresses = value.split(separator)
        urls = [_file(address.strip(), linker, tag) or address for address in addresses]
        return pair if urls == addresses else key + equals + quote(separator.join(urls), safe="/,|:@")

    return "&".join(map(relink, query.split("&")))


def _file(address: str, linker: Linker, tag: str) -> str | None:
    is_file = guesses.names_file(address) and (
        guesses.is_address(address) or guesses.is_media_with_spaces(address, may_be_bare=True)
    )
    return linker.relocate(address, Role.GUESS, tag, "flashvars") if is_file else None
