"""What `--forms` asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from archiver import documents
from archiver.errors import UsageError
from archiver.urls import typed_url

EXAMPLES = "Examples: --forms https://forms.example/f/1 --forms '#newsletter=remove'"


class Treatment(StrEnum):
    """What is done with a form."""

    POST = "post"
    NETLIFY = "netlify"
    NOTE = "note"
    REMOVE = "remove"


@dataclass(frozen=True, slots=True)
class FormChoice:
    """One `--forms`."""

    selector: str | None  # None for every contact form
    treatment: Treatment
    value: str = ""  # the URL to post to, or the note's text


def form_choices(typed: Sequence[str], host: str | None) -> list[FormChoice]:
    choices = [_choice(each.strip()) for each in ([typed] if isinstance(typed, str) else typed)]
    if sum(choice.selector is None for choice in choices) > 1:
        raise UsageError(f"Only one --forms can apply to all forms. Give the others a selector. {EXAMPLES}")
    if host not in (None, "netlify") and any(choice.treatment is Treatment.NETLIFY for choice in choices):
        raise UsageError(f"--forms netlify works only on Netlify, not on {host}. Give a form service's URL.")
    return choices


def _choice(typed: str) -> FormChoice:
    if choice := _treatment(None, typed):
        return choice
    # Both a selector and a URL may hold an equals sign, so each one is tried.
    for position in (at for at, character in enumerate(typed) if character == "="):
        selector = typed[:position].strip()
        if _is_selector(selector) and (choice := _treatment(selector, typed[position + 1 :].strip())):
            return choice
    raise UsageError(
        f"--forms cannot be {typed!r}. Give a URL, netlify, note, note:TEXT or remove, "
        f"with or without a CSS selector and = before it. {EXAMPLES}"
    )


def _is_selector(text: str) -> bool:
    try:
        documents.check_selector(text)
    except ValueError:
        return False
    # CSS closes what is left open, so half of `[a=b]` would pass.
    return text.count("[") == text.count("]") and text.count("(") == text.count(")")


def _treatment(selector: str | None, typed: str) -> FormChoice | None:
    if typed in (Treatment.NETLIFY, Treatment.NOTE, Treatment.REMOVE):
        return FormChoice(selector, Treatment(typed))
    if typed.startswith("note:"):
        return FormChoice(selector, Treatment.NOTE, typed.removeprefix("note:").strip())
    if typed.startswith("/") and not typed.startswith("//"):
        return FormChoice(selector, Treatment.POST, typed)
    if not typed.lower().startswith(("http://", "https://")):
        return None
    try:
        return FormChoice(selector, Treatment.POST, typed_url(typed))
    except ValueError:
        raise UsageError(
            f"--forms needs a web address with no user or password, as every page will show it. {EXAMPLES}"
        ) from None
