"""WooCommerce, whose shop becomes a catalogue."""

import base64
import json
from collections.abc import Iterator
from contextlib import suppress

from archiver.documents.adapting import ScannedPage
from archiver.documents.html_scanner import Splice
from archiver.engines import edits
from archiver.engines.engine import generator, patterns
from archiver.engines.wordpress.plugins.plugin import Plugin, without_scripts
from archiver.model.records import Installation
from archiver.regexes import regex

FOLDER = "/plugins/woocommerce/assets/"
ORDERING = (
    ".ajax_add_to_cart, .add_to_cart_button[href*='add-to-cart='], .added_to_cart",
    # The button of an external product leads to another shop, and its form does not post.
    "form.cart[method=post] :is(.single_add_to_cart_button, .quantity)",
    ".wc-block-add-to-cart-with-options :is(.wp-block-woocommerce-product-button, .quantity)",
    ".wc-block-mini-cart, .wc-block-components-drawer__screen-overlay",
    ".widget_shopping_cart, .site-header-cart, .wp-block-woocommerce-customer-account",
)
SORTING = (
    ".woocommerce-ordering, .wp-block-woocommerce-catalog-sorting",
    ".widget_price_filter, .wp-block-woocommerce-product-filters, .wp-block-woocommerce-filter-wrapper",
)
# The cart, checkout and account pages may have any address, so they are known by their class.
CUSTOMER_PAGE = "woocommerce-cart", "woocommerce-checkout", "woocommerce-account"
CUSTOMER_CONTENT = (
    ".wp-block-woocommerce-cart, .wp-block-woocommerce-checkout",
    "div.woocommerce:has(.cart-empty, .woocommerce-cart-form, form.checkout)",
    "div.woocommerce:has(form.login, form.lost_reset_password)",
)
CUSTOMER_SCRIPTS = regex(rf"{FOLDER}|/password-strength-meter\.|/zxcvbn")
CLOSED = '<p class="archiver-note">This shop is archived. It takes no orders and has no accounts.</p>'
VARIATION_SCRIPT = regex(rf"{FOLDER}js/frontend/add-to-cart-variation\.")
BLOCK_STATE = "wp-script-module-data-@wordpress/interactivity"


class WooCommerce(Plugin):
    """The engine for WooCommerce, with classic templates or blocks."""

    name = "woocommerce"
    title = "WooCommerce"
    hints = ("woocommerce", "WooCommerce")
    evidence = regex(
        rf"{generator('WooCommerce')}|<(?:link|script)\b[^<>]*{FOLDER}|<body\b[^<>]*\bwoocommerce-no-js"
    )
    endpoints = patterns(
        {"cart": r"[?&]wc-(ajax|api)=", "sort": r"[?&]orderby=\w", "price filter": r"[?&](min|max)_price="}
    )
    server_scripts = regex(
        rf"{FOLDER}js/(?:frontend/(?:add-to-cart|cart-fragments|order-attribution|price-slider|geolocation)\."
        r"|sourcebuster/)"
        rf"|{FOLDER}client/blocks/(?:woocommerce/)?(?:mini-cart|customer-account|catalog-sorting)[.-]"
    )
    needs_server = ("the cart", "the checkout", "customers' accounts", "sorting products")

    def page_edits(self, page: ScannedPage, installation: Installation) -> Iterator[Splice]:
        if edits.body_classes(page).intersection(CUSTOMER_PAGE):
            yield from edits.without_elements(page, CUSTOMER_CONTENT, CLOSED)
            yield from without_scripts(page, CUSTOMER_SCRIPTS)
        yield from edits.without_elements(page, (*ORDERING, *SORTING))
        # A product with many variations leaves them out of its page, and asks the server after each choice.
        if any(tag.name == "form" and tag.get("data-product_variations") == "false" for tag in page.tags):
            yield from without_scripts(page, VARIATION_SCRIPT)
            yield from edits.without_elements(page, (".reset_variations",))
        yield from _with_fixed_cart(page)
        yield from super().page_edits(page, installation)


def _with_fixed_cart(page: ScannedPage) -> Iterator[Splice]:
    """Blocks ask the API for the cart until it answers. Give them the page's own empty cart as a data URL."""
    for tag in page.tags:
        if tag.name == "script" and tag.get("id") == BLOCK_STATE:
            with suppress(ValueError, LookupError, TypeError, RecursionError):  # no block here has a cart
                data = json.loads(page.text[tag.end : tag.content_end])
                shop = data["state"]["woocommerce"]
                cart = base64.b64encode(json.dumps(shop["cart"]).encode()).decode()
                # The path that the script appends becomes the fragment, which is ignored.
                shop["restUrl"] = f"data:application/json;base64,{cart}#"
                yield (
                    tag.end,
                    tag.content_end,
                    json.dumps(data, separators=(",", ":")).replace("<", r"\u003C"),
                )
