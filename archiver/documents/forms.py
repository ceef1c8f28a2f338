"""Forms that need the live site: finding them, switching them off, or pointing them at the copy's search."""

from collections.abc import Iterator
from html import escape
from urllib.parse import urlencode

from archiver.documents.attributes import ADAPTED_FORM
from archiver.documents.form_kinds import CONTROLS, FormKind, is_cart, kind_of, search_field, typed_fields
from archiver.documents.html_scanner import Splice, Tag, closing_tag
from archiver.documents.linker import Linker
from archiver.urls import split

SWITCHED_OFF = "This form is switched off in the archived copy."
COMMENTS_CLOSED = "Comments are closed."
NO_SEARCH = "Search is switched off"
NOTE_STYLE = (
    "box-sizing:border-box;width:100%;margin:.5em 0;padding:.5em 1em;background:#fff3cd;color:#000;"
    "font:16px/1.4 sans-serif"
)
# A handler in the markup is the form's first listener, so this one keeps the site's scripts from running.
STOP_SUBMITTING = "event.stopImmediatePropagation();return false"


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


def needs_server(form: Tag, inside: list[Tag], action: str, linker: Linker) -> bool:
    """Whether the form searches or posts to the site. One that posts to another site still works."""
    is_own = is_on_site(action, linker)
    field = search_field(form, inside)
    return bool(field and (is_own or field.get("name") == "s")) or (
        is_own and form.get("method").lower() == "post"
    )


def example_request(form: Tag, inside: list[Tag], action: str) -> str:
    """A URL that the form may ask for: with its hidden fields, and the last choice of each drop-down."""
    if form.get("method").lower() == "post":
        return action
    fields, drop_down = {}, ""
    for control in inside:
        if control.name == "select":
            drop_down = control.get("name")
        elif control.name == "option":
            fields[drop_down] = control.get("value")
        elif control.name == "input" and control.get("type").lower() == "hidden":
            fields[control.get("name")] = control.get("value")
    return f"{action.partition('?')[0]}?{urlencode(fields, errors='replace')}"


def is_on_site(url: str, linker: Linker) -> bool:
    return split(url).host.removeprefix("www.") == split(linker.base).host.removeprefix("www.")


def note(text: str) -> str:
    """A notice in or in place of a form."""
    return f'<p class="archiver-form-note" data-pagefind-ignore="" style="{NOTE_STYLE}">{escape(text)}</p>'


def switched_off(form: Tag, inside: list[Tag]) -> Iterator[Splice]:
    # Outside a dialog, the "dialog" method submits nothing, with or without scripts.
    changes = {"action": None, "method": "dialog", "onsubmit": STOP_SUBMITTING, ADAPTED_FORM: "off"}
    controls = [tag for tag in inside if tag.name in CONTROLS]
    kind, typed, notice = kind_of(form, inside), typed_fields(inside), ""
    if is_cart(form, inside):
        # Choosing a colour or a size shows its price and picture, which needs no server.
        controls = [control for control in controls if not _is_choice(control)]
    elif typed and kind is not FormKind.SEARCH:
        notice = note(COMMENTS_CLOSED if kind is FormKind.COMMENT else SWITCHED_OFF)
        changes |= {"style": f"{form.get('style')};opacity:.7".lstrip(";")}
    else:  # a search box or a lone button sits in a bar that has no room for a note
        changes |= {"style": f"{form.get('style')};opacity:.5".lstrip(";"), "title": SWITCHED_OFF}
    start, end, opening = form.edited(changes)
    yield start, end, opening + notice
    for control in controls:
        disabled: dict[str, str | None] = {"disabled": "disabled", "formaction": None}
        if control.get("type").lower() == "hidden" and "://" in control.get("value"):
            disabled["value"] = ""
        if kind is FormKind.SEARCH and control in typed[:1]:
            disabled["placeholder"] = NO_SEARCH
        yield control.edited(disabled)


def _is_choice(control: Tag) -> bool:
    """Whether it is a drop-down or a swatch, which may be a radio button or a button that submits nothing."""
    return control.name == "select" or control.get("type").lower() in ("radio", "checkbox", "button", "reset")


def searching_at(action: str, form: Tag, field: Tag, inside: list[Tag]) -> Iterator[Splice]:
    yield form.edited({"action": action, "method": "get", "onsubmit": None, ADAPTED_FORM: "search"})
    yield field.edited({"name": "s"})
    for control in inside:
        if control.name == "input" and control.get("type").lower() == "hidden":
            yield control.edited({"disabled": "disabled"})
