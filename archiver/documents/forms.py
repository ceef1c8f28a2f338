"""Forms that need the live site: finding them, switching them off, or pointing them at the copy's search."""

from collections.abc import Iterator
from urllib.parse import urlencode

from archiver.documents.attributes import ADAPTED_FORM
from archiver.documents.html_scanner import Splice, Tag, closing_tag
from archiver.documents.linker import Linker
from archiver.urls import split

CONTROLS = frozenset({"input", "button", "select", "textarea"})
SWITCHED_OFF = "This form is switched off in the archived copy."
# A handler in the markup is the form's first listener, so this one keeps the site's scripts from running.
STOP_SUBMITTING = "event.stopImmediatePropagation();return false"
CART_CLASSES = frozenset({"cart", "variations_form", "cart-form", "add-to-cart", "product-form"})
CART_FIELDS = frozenset({"add-to-cart", "add_to_cart"})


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
    if len(fields) == 1 and (form.get("role") == "search" or fields[0].get("name") == "q"):
        return fields[0]
    return None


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


def is_cart(form: Tag, inside: list[Tag]) -> bool:
    """Whether the form puts a product in a shop's cart."""
    return not CART_CLASSES.isdisjoint(form.words("class")) or any(
        tag.name in CONTROLS and tag.get("name") in CART_FIELDS for tag in inside
    )


def switched_off(form: Tag, inside: list[Tag]) -> Iterator[Splice]:
    # Outside a dialog, the "dialog" method submits nothing, with or without scripts.
    changes = {"action": None, "method": "dialog", "onsubmit": STOP_SUBMITTING, ADAPTED_FORM: "off"}
    controls = [tag for tag in inside if tag.name in CONTROLS]
    if is_cart(form, inside):
        # Choosing a colour or a size shows its price and picture, which needs no server.
        controls = [control for control in controls if not _is_choice(control)]
    else:
        changes |= {"style": f"{form.get('style')};opacity:.5".lstrip(";"), "title": SWITCHED_OFF}
    yield form.edited(changes)
    for control in controls:
        disabled: dict[str, str | None] = {"disabled": "disabled", "formaction": None}
        if control.get("type").lower() == "hidden" and "://" in control.get("value"):
            disabled["value"] = ""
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
