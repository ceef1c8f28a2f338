"""Making a form post to a form service as plain HTML, with no help from its plugin or its old server."""

import hashlib
import re
from collections.abc import Iterator
from html import escape

from turbohtml import Element

from archiver.documents import form_fields
from archiver.documents.attributes import ADAPTED_FORM
from archiver.documents.html_scanner import Splice
from archiver.documents.page_forms import FormPage, PageForm, removal, start_of
from archiver.regexes import regex

# A handler in the markup is an element's first listener, so these keep the site's scripts from taking over.
# The form checks itself, because validation libraries switch the browser's own check off.
ON_SUBMIT = "event.stopImmediatePropagation();return HTMLFormElement.prototype.reportValidity.call(this)"
ON_CLICK = "event.stopImmediatePropagation()"
NOT_NEEDED = (
    "input[type=hidden i], script, noscript, [data-sitekey], img[src*=captcha i], iframe[src*=captcha i]"
    ", :is([class*=captcha i], [class*=turnstile i]):not(:has(input:not([type=hidden i]), textarea, button))"
)
CAPTCHA_SCRIPTS = (
    "script:is([src*='/recaptcha/'], [src*='hcaptcha.com/'], [src*='challenges.cloudflare.com/turnstile'])"
)
SUBMIT_BUTTONS = "input:is([type=submit i], [type=image i]), button:not([type=button i], [type=reset i])"
BUTTON_ATTRIBUTES = ("name", "disabled", "aria-disabled", "formaction", "formmethod", "formnovalidate")
SAYS_SUBMIT = regex(r"submit|send", re.IGNORECASE)
HIDING_DECLARATION = regex(r"(display\s*:\s*none|visibility\s*:\s*hidden)[^;]*;?", re.IGNORECASE)


def form_name(form: PageForm) -> str:
    """A name that is the same on every page and differs between forms, as Netlify needs."""
    digest = hashlib.sha256("\n".join(form.names).encode(errors="replace")).hexdigest()
    return f"{form.kind}-{digest[:6]}"


def posting(page: FormPage, form: PageForm, action: str | None, path: str) -> Iterator[Splice]:
    """The changes that make a form post to `action` or, for None, to Netlify. `path` is the page's."""
    has_file = any(field.matches("[type=file i]") for field in form.fields)
    changes: dict[str, str | None] = {name: None for name in form.element.attrs if name.startswith("on")}
    changes |= {
        "action": action,
        "method": "post",
        "enctype": "multipart/form-data" if has_file else None,
        "accept-charset": "UTF-8",
        "target": None,
        "novalidate": None,
        "onsubmit": ON_SUBMIT,
        ADAPTED_FORM: "post",
    }
    if action is None:
        changes |= {"name": form_name(form), "data-netlify": "true"}
    start, end, opening = page.edited(form.element, changes)
    yield start, end, opening + _hidden("form-name", form_name(form)) + _hidden("form-page", path)
    unwanted = page.within(form, f"{NOT_NEEDED}, {page.selector('form_clutter')}")
    yield from map(removal, (*unwanted, *(_with_wrapping(trap) for trap in form.traps)))
    buttons = _submit_buttons(page, form)
    edits = _revealed(page, form, buttons)
    for field, name in form.fields.items():
        edits.setdefault(field, {}).update(_field_changes(page, field, name))
    for button in buttons:
        classes = (button.attr("class") or "").split()
        edits.setdefault(button, {}).update(
            {"type": "image" if button.matches("[type=image i]") else "submit", "onclick": ON_CLICK}
            | dict.fromkeys(BUTTON_ATTRIBUTES)
            # Style sheets such as Bootstrap's let no click through to a button of this class.
            | {"class": " ".join(each for each in classes if not each.endswith("disabled")) or None}
        )
    yield from (page.edited(element, each) for element, each in edits.items() if each)
    if not buttons:
        end_tag = page.text.rfind("</", form.start, form.end)
        yield end_tag, end_tag, f'<button type="submit" onclick="{ON_CLICK}">Send</button>'


def unneeded_scripts(page: FormPage, *, with_captcha: bool) -> Iterator[Splice]:
    """The form plugins' scripts, which would ask the old server for rules and tokens."""
    selectors = [page.selector("form_scripts"), *([CAPTCHA_SCRIPTS] if with_captcha else [])]
    return map(removal, page.tree.select(",".join(selectors)))


def _hidden(name: str, value: str) -> str:
    return f'<input type="hidden" name="{name}" value="{escape(value)}"/>'


def _with_wrapping(trap: Element) -> Element:
    """The largest element that holds the trap and no other control, so that its label goes too."""
    closed = (
        each for each in form_fields.wrappers(trap) if each.source_location and each.source_location.end_tag
    )
    return [trap, *closed][-1]


def _submit_buttons(page: FormPage, form: PageForm) -> list[Element]:
    clutter = page.selector("form_clutter")
    buttons = [
        each for each in form.controls if each.matches(form_fields.BUTTONS) and not each.closest(clutter)
    ]
    scripted = (each for each in buttons if SAYS_SUBMIT.search(each.html))
    return [each for each in buttons if each.matches(SUBMIT_BUTTONS)] or list(scripted)[-1:]


def _field_changes(page: FormPage, field: Element, name: str) -> dict[str, str | None]:
    changes: dict[str, str | None] = {} if name == field.attr("name") else {"name": name}
    is_group = field.matches("[type=checkbox i]") and name.endswith("[]")
    # A hidden field was asked for only after certain answers. Of a group of boxes, one is enough.
    if any(map(form_fields.is_concealed, form_fields.wrappers(field))) or (is_group and _has_siblings(field)):
        changes["required"] = None
    elif field.matches(f"[aria-required=true], {page.selector('required_fields')}"):
        changes["required"] = "required"
    return changes


def _has_siblings(box: Element) -> bool:
    form = box.closest("form")
    return (
        form is not None and sum(each.attr("name") == box.attr("name") for each in form.select("input")) > 1
    )


def _revealed(page: FormPage, form: PageForm, buttons: list[Element]) -> dict[Element, dict[str, str | None]]:
    """Show the later steps and the follow-up questions, which the plugin's script would have shown."""
    around = {each for control in (*form.fields, *buttons) for each in control.ancestors}
    wrapper = form.element.closest(page.selector("form_wrappers"))
    return {
        each: {"hidden": None, "style": HIDING_DECLARATION.sub("", each.attr("style") or "") or None}
        for each in (*around, *buttons)
        if isinstance(each, Element)
        and (start_of(each) > form.start or each == wrapper)
        and form_fields.is_concealed(each)
    }
