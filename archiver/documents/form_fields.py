"""A form's fields: which are there to catch robots, and what each is called."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

import turbohtml
from turbohtml import Element

from archiver.regexes import regex

BUTTONS = "button, input:is([type=submit i], [type=image i], [type=button i], [type=reset i])"
FIELDS = f":is(input, select, textarea):not([type=hidden i], {BUTTONS})"
CHOICES = "[type=checkbox i], [type=radio i]"
TRAP_NAME = regex(
    r"honey.?pot|captcha|turnstile|gotcha|bot.?field|anti.?spam|(?<![a-z])hp(?![a-z])", re.IGNORECASE
)
TRAP_LABEL = regex(r"leave this (field )?(blank|empty)|(should be|be) left (unchanged|blank)", re.IGNORECASE)
CONCEALING = regex(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?<![\w-])(left|top)\s*:\s*-\d{3}"
    r"|(?<![\w-])(height|width)\s*:\s*[01](px)?\s*(!|;|$)",
    re.IGNORECASE,
)
# A style rule that takes elements out of the page's flow, with its selectors.
ABSOLUTE_RULE = regex(r"(?:\A|(?<=[{}]))([^{}]*+)\{(?=[^{}]*position\s*:\s*absolute)([^{}]*+)\}")
OWN_ID = regex(r"""(?:^|["',;])\s*+#([\w-]++)\s*+(?=,|$)""")
# Such as `item_meta[7]`, `input_1.3` or `g12-name`: names that say nothing to whoever gets the message.
OPAQUE_NAME = regex(r"\[[^\]]|[_.-]\d|^[a-z]?\d|^$")
LONGEST_NAME = 40


def concealed_ids(tree: turbohtml.Document) -> set[str]:
    """The ids of the elements that the page's own style rules put out of sight. A script may add those."""
    rules = (rule for code in tree.select("style, form script") for rule in ABSOLUTE_RULE.findall(code.text))
    return {name for names, body in rules if CONCEALING.search(body) for name in OWN_ID.findall(names)}


def is_concealed(element: Element) -> bool:
    return "hidden" in element.attrs or bool(CONCEALING.search(element.attr("style") or ""))


def wrappers(field: Element) -> Iterator[Element]:
    """The field, and the elements around it that hold no other control, from the inside out."""
    yield field
    for around in field.ancestors:
        if not isinstance(around, Element) or around.tag == "form" or around.select_one("form"):
            return
        if len(around.select(f"{FIELDS}, {BUTTONS}")) > 1:
            return
        yield around


def is_trap(field: Element, out_of_sight: set[str]) -> bool:
    """Whether the field is a honeypot, which only robots fill in, or asks for a captcha's answer."""
    around = list(wrappers(field))
    names = " ".join(each.attr(name) or "" for each in around for name in ("name", "id", "class"))
    if TRAP_NAME.search(names) or TRAP_LABEL.search(around[-1].text):
        return True
    if field.matches("select, [type=file i], [type=radio i]"):  # scripts hide these to draw their own
        return False
    if any(each.attr("id") in out_of_sight for each in around):
        return True
    # A field that is hidden until an earlier answer calls for it can still be reached with the keyboard.
    is_avoided = field.matches(
        "[tabindex='-1'], [autocomplete=off i], [aria-hidden=true], [aria-hidden=true] *"
    )
    return is_avoided and any(map(is_concealed, around))


def sent_names(fields: Sequence[Element], tree: turbohtml.Document) -> list[str]:
    """The name under which each field is sent: its own, or its label's words if its own says nothing."""
    labels = {label.attr("for"): label for label in reversed(tree.select("label[for]"))}
    written = [field.attr("name") or "" for field in fields]
    chosen = {name: name for name in written if not OPAQUE_NAME.search(name)}
    taken, names = set(chosen), []
    for field, name in zip(fields, written, strict=True):
        if not name or name not in chosen:  # the choices of one question share a name
            words = "email" if field.matches("[type=email i]") else _label(field, labels)
            stem = (
                "-".join(re.findall(r"[^\W_]+", words.lower()))[:LONGEST_NAME].strip("-") or name or "field"
            )
            ending = "[]" if name.endswith("[]") and stem != name else ""
            candidates = (f"{stem}-{n}{ending}" if n > 1 else stem + ending for n in count(1))
            chosen[name] = next(each for each in candidates if each not in taken)
            taken.add(chosen[name])
        names.append(chosen[name])
    return names


def _label(field: Element, labels: dict[str | None, Element]) -> str:
    own = labels.get(field.attr("id")) or field.closest("label")
    if field.matches(CHOICES) and (question := _question(field, own)):
        return question.text
    text = own.text.replace(field.text, "") if own else ""  # a label may hold a drop-down's options
    return text.strip() or field.attr("aria-label") or field.attr("placeholder") or field.attr("id") or ""


def _question(choice: Element, own: Element | None) -> Element | None:
    """The heading of a group of choices: the nearest legend or label that is no choice's own."""
    for around in choice.ancestors:
        if not isinstance(around, Element) or around.tag == "form":
            break
        if any(each.attr("name") != choice.attr("name") for each in around.select(FIELDS)):
            break
        ids = {each.attr("id") for each in around.select(CHOICES)} - {None}
        first = around.select_one("legend, label:not(:has(input))")
        if first and first != own and first.attr("for") not in ids:
            return first
    return None
