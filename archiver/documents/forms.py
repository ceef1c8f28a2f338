"""Forms and drop-downs that need a live WordPress: switched off, or made to work without it."""

import re
from collections.abc import Iterator

from archiver import wordpress
from archiver.documents.attributes import SETTLED_FORM
from archiver.documents.html_scanner import Splice, Tag, closing_tag, script_removal
from archiver.documents.linker import Linker
from archiver.documents.packed_scripts import unpacked
from archiver.urls import split

CONTROLS = frozenset({"input", "button", "select", "textarea"})
SWITCHED_OFF = "This form is switched off in the archived copy."
SCRIPT_HOME = re.compile(r"""["'](https?://[^"'?\s]+?)/?\?""")
GO_TO_CHOICE = "if(this.value&&this.value!='-1'&&this.value!='0')location.href=this.value"
# Code that goes to the choice itself has URLs for choices already.
BUILDS_URL = re.compile(r"location\.href\s*+=(?!=|\s*this\.)|\.submit\(\)")
MOST_DROP_DOWNS = 50


def elements(text: str, tags: list[Tag], name: str) -> Iterator[tuple[Tag, list[Tag]]]:
    """Each element of a kind that does not nest, with the tags inside it."""
    element, inside, end = None, list[Tag](), 0
    for tag in tags:
        if element and tag.start < end:
            inside.append(tag)
            continue
        if element:
            yield element, inside
        element, inside = (tag if tag.name == name else None), []
        if element:
            end = closing_tag(text, name, tag.end)[0]
    if element:
        yield element, inside


def search_field(form: Tag, inside: list[Tag]) -> Tag | None:
    fields = [
        tag for tag in inside if tag.name == "input" and tag.get("type").lower() in ("", "text", "search")
    ]
    for field in fields:
        if field.get("name") == "s" or field.get("type").lower() == "search":
            return field
    return (
        fields[0]
        if len(fields) == 1 and (form.get("role") == "search" or fields[0].get("name") == "q")
        else None
    )


def needs_server(form: Tag, inside: list[Tag], linker: Linker) -> bool:
    """Whether the form submits to the blog. One for another site, such as a newsletter's, still works."""
    action = linker.resolve(form.get("action").partition("#")[0]) or linker.base
    if wordpress.machinery(action):
        return True
    is_own = is_on_site(action, linker)
    field = search_field(form, inside)
    return bool(field and (is_own or field.get("name") == "s")) or (
        is_own and form.get("method").lower() == "post"
    )


def is_on_site(url: str, linker: Linker) -> bool:
    return split(url).host.removeprefix("www.") == split(linker.base).host.removeprefix("www.")


def switched_off(form: Tag, inside: list[Tag]) -> Iterator[Splice]:
    # Outside a dialog, the "dialog" method submits nothing, with or without scripts.
    style = f"{form.get('style')};opacity:.5".lstrip(";")
    yield form.edited(
        {"action": None, "method": "dialog", "style": style, "title": SWITCHED_OFF, SETTLED_FORM: "off"}
    )
    for control in inside:
        if control.name in CONTROLS:
            changes: dict[str, str | None] = {"disabled": "disabled", "formaction": None}
            if control.get("type").lower() == "hidden" and "://" in control.get("value"):
                changes["value"] = ""
            yield control.edited(changes)


def searching_at(action: str, form: Tag, field: Tag, inside: list[Tag]) -> Iterator[Splice]:
    yield form.edited({"action": action, "method": "get", "onsubmit": None, SETTLED_FORM: "search"})
    yield field.edited({"name": "s"})
    for control in inside:
        if control.name == "input" and control.get("type").lower() == "hidden":
            yield control.edited({"disabled": "disabled"})


def category_drop_downs(text: str, tags: list[Tag], home: str) -> Iterator[Splice]:
    """Their script builds `?cat=N` from the choice. Give each choice its URL instead."""
    candidates = [
        (select, inside)
        for select, inside in elements(text, tags, "select")
        if select.get("name") in ("cat", "category_name") or "postform" in select.words("class")
    ]
    for select, inside in candidates[:MOST_DROP_DOWNS]:
        script = next((tag for tag in tags if tag.name == "script" and _drives(text, tag, select)), None)
        code = _code(text, script) if script else select.get("onchange")
        if not _navigates(code):
            continue
        named_home = SCRIPT_HOME.search(code)
        prefix = f"{named_home[1] + '/' if named_home else home}?{select.get('name')}="
        if script:
            yield script_removal(text, script)
        yield select.edited({"onchange": GO_TO_CHOICE})
        for option in inside:
            if option.name == "option" and option.get("value") not in ("", "-1", "0"):
                yield option.edited({"value": prefix + option.get("value")})


def _drives(text: str, script: Tag, select: Tag) -> bool:
    code = _code(text, script) if select.get("id") else ""
    names_select = any(f"{quote}{select.get('id')}{quote}" in code for quote in "\"'")
    return names_select and len(code) < 3000 and _navigates(code)


def _code(text: str, script: Tag) -> str:
    return text[script.end : script.content_end] or unpacked(script.get("src") or script.get("data-src"))


def _navigates(code: str) -> bool:
    return bool(BUILDS_URL.search(code))
