"""Forms that only ask for one choice from a drop-down. Each choice is a link, so each gets its URL."""

import re
from collections.abc import Iterator
from urllib.parse import quote_plus

from archiver.documents import forms, guesses
from archiver.documents.attributes import ADAPTED_FORM
from archiver.documents.form_kinds import CONTROLS
from archiver.documents.html_scanner import Splice, Tag, closing_tag, unescape
from archiver.documents.linker import Linker
from archiver.regexes import regex

# These only rearrange a page, and would multiply every list of the site.
REARRANGES = regex(
    r"sort|order|limit|per_?-?page|page_?size|^(?:count|show|view|display|layout|mode)$|currency|theme|skin|style",
    re.IGNORECASE,
)
OPTION = regex(r"""(<option\b(?:[^<>"']|"[^"]*"|'[^']*')*+>)([^<]*+)""", re.IGNORECASE)
NO_CHOICE = ("", "-1")
GO = "if({0}&&{0}!='-1')location.href={0}"
MOST_CHOICES = 1000


def choice_edits(text: str, tags: list[Tag], linker: Linker) -> list[Splice]:
    found = forms.elements(text, tags, "form")
    return [edit for form, inside in found for edit in _edits(text, form, inside, linker)]


def _edits(text: str, form: Tag, inside: list[Tag], linker: Linker) -> Iterator[Splice]:
    controls = [tag for tag in inside if tag.name in CONTROLS]
    asking = [
        tag
        for tag in controls
        if tag.name != "button" and _type(tag) not in ("hidden", "submit", "image", "button")
    ]
    if len(asking) != 1 or form.get("method").lower() not in ("", "get") or ADAPTED_FORM in form.attributes:
        return
    select = asking[0]
    name, address = select.get("name"), form.get("action").partition("#")[0]
    action = linker.resolve(address) if address else linker.base
    if select.name != "select" or not name or "multiple" in select.attributes or REARRANGES.search(name):
        return
    on_change, has_button = select.get("onchange"), any(_type(tag) in ("submit", "image") for tag in controls)
    # Otherwise a script reads the choice, and needs its value as it is.
    if "submit" not in on_change and (on_change or form.get("onsubmit") or not (address or has_button)):
        return
    choices = list(_choices(text, select))
    is_menu = any(guesses.is_rooted(value) or guesses.names_page(value) for _, value in choices)
    if is_menu or not 0 < len(choices) <= MOST_CHOICES or not action or not forms.is_on_site(action, linker):
        return
    sent = [tag for tag in controls if tag.get("name") and (tag is select or _type(tag) == "hidden")]
    sent += [tag for tag in controls if tag.get("name") and _type(tag) == "submit"][:1]
    # Outside a dialog, the "dialog" method submits nothing, so the site's own call of `submit` is harmless.
    on_submit = GO.format("this.querySelector('select').value")
    yield form.edited({"action": None, "method": "dialog", "onsubmit": on_submit, ADAPTED_FORM: "links"})
    if on_change or not has_button:
        yield select.edited({"onchange": GO.format("this.value")})
    for option, value in choices:
        fields = [(tag.get("name"), value if tag is select else tag.get("value")) for tag in sent]
        query = "&".join(f"{_escaped(key)}={_escaped(text)}" for key, text in fields)
        yield option.edited({"value": f"{action.partition('?')[0]}?{query}"})


def _escaped(text: str) -> str:
    """What is not ASCII is left to the linker, which puts it into the page's encoding as a browser does."""
    return "".join(quote_plus(letter) if letter.isascii() else letter for letter in text)


def _type(control: Tag) -> str:
    return control.get("type").lower() or ("submit" if control.name == "button" else "")


def _choices(text: str, select: Tag) -> Iterator[tuple[Tag, str]]:
    """An option with no value sends its text. The scanner passes over such tags."""
    for found in OPTION.finditer(text, select.end, closing_tag(text, "select", select.end)[0]):
        option = Tag("option", found[1], *found.span(1), is_xml=False)
        value = option.attributes.get("value", " ".join(unescape(found[2]).split()))
        if value not in NO_CHOICE and "disabled" not in option.attributes:
            yield option, value
