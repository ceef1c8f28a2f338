"""What a form is for, told from its tags alone."""

from enum import StrEnum

from archiver.documents.html_scanner import Tag, scan
from archiver.regexes import regex

CART_CLASSES = frozenset({"cart", "variations_form", "cart-form", "add-to-cart", "product-form"})
CART_FIELDS = frozenset({"add-to-cart", "add_to_cart"})
CONTROLS = frozenset({"input", "button", "select", "textarea"})
TYPED_INPUTS = frozenset({"", "text", "email", "tel", "url", "number", "date", "password", "search"})
# These are searched for in the form's id, class, name and the last part of its action.
CHECKOUT = regex(r"checkout|coupon|(?<![a-z])(cart|basket)(?![a-z])|shipping.calc|track.order")
LOG_IN = regex(r"(?<![a-z])(log|sign).?(in|out)(form)?(?![a-z])|(lost|reset|forgot).?pass|user.pass")
COMMENT = regex(r"comments?.?(form|post)|(add|post|new).?comment")
REPLY_ADDRESS = regex(r"e.?mail|phone")


class FormKind(StrEnum):
    """What a form is for. A contact form is any that sends a visitor's details, as a sign-up does."""

    CONTACT = "contact"
    COMMENT = "comment"
    SEARCH = "search"
    LOG_IN = "log-in"
    CART = "cart"
    OTHER = "other"


def kind_of(form: Tag, inside: list[Tag]) -> FormKind:
    typed = typed_fields(inside)
    action = form.get("action").partition("?")[0].rstrip("/").rpartition("/")[2]
    # A page's own address says little: a contact form posts to it whatever the page is about.
    script = action if "." in action else ""
    words = " ".join((form.get("id"), form.get("class"), form.get("name"), script)).lower()
    if any(tag.get("name") == "__VIEWSTATE" for tag in inside):
        return FormKind.OTHER  # ASP.NET puts the whole page in one form
    if is_cart(form, inside) or CHECKOUT.search(words):
        return FormKind.CART
    if LOG_IN.search(words) or any(tag.get("type").lower() == "password" for tag in typed):
        return FormKind.LOG_IN
    has_message = any(tag.name == "textarea" for tag in typed)
    if has_message and COMMENT.search(words):
        return FormKind.COMMENT
    if any(
        REPLY_ADDRESS.search(f"{tag.get('type')} {tag.get('name')} {tag.get('id')}".lower()) for tag in typed
    ):
        return FormKind.CONTACT
    if not has_message and (search_field(form, inside) or "search" in words):
        return FormKind.SEARCH
    is_posted = form.get("method").lower() == "post"
    return FormKind.CONTACT if is_posted and (has_message or len(typed) > 1) else FormKind.OTHER


def kind_of_markup(form: str) -> FormKind:
    """For the markup of one form element."""
    tags = list(scan(form))
    return kind_of(tags[0], tags[1:]) if tags else FormKind.OTHER


def typed_fields(inside: list[Tag]) -> list[Tag]:
    """The fields that a visitor types into."""
    return [
        tag
        for tag in inside
        if tag.name == "textarea" or (tag.name == "input" and tag.get("type").lower() in TYPED_INPUTS)
    ]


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


def is_cart(form: Tag, inside: list[Tag]) -> bool:
    """Whether the form puts a product in a shop's cart."""
    return not CART_CLASSES.isdisjoint(form.words("class")) or any(
        tag.name in CONTROLS and tag.get("name") in CART_FIELDS for tag in inside
    )
