"""The engines for WordPress's plugins, tried on imitations of their pages."""

import base64
import json
import re
from datetime import date, timedelta

import pytest

from archiver import Archive
from archiver.documents import Edits, rewrite
from archiver.engines import ENGINES
from archiver.model.records import Role
from tests.documents.samples import document, roles
from tests.lab.site import Reply, leaf, link, page

BLOG = '<link rel=stylesheet href="/wp-content/themes/t/style.css">'
SHOP = BLOG + '<meta name=generator content="WooCommerce 9.1">'
CALENDAR = BLOG + "<meta name=tec-api-version content=v1>"
WOO = "/wp-content/plugins/woocommerce/assets/js/frontend"
ICS = Reply(b"BEGIN:VCALENDAR\r\nEND:VCALENDAR\r\n", "text/calendar")


def written(head: str, body: str) -> str:
    """The body as it is written while the copy has none of its targets."""
    whole = rewrite(document(f"{head}<!--body-->{body}"), lambda reference: None, Edits(ENGINES))
    return whole.decode().partition("<!--body-->")[2]


@pytest.mark.parametrize(
    "markup",
    [
        '<a class="button add_to_cart_button" href="?add-to-cart=4">Buy</a>',
        "<button type=button class=ajax_add_to_cart><span>Buy</span></button>",
        "<div class=wc-block-mini-cart><div><button>0</button></div></div>",
        '<div class=wp-block-woocommerce-customer-account><a href="/konto/">Log in</a></div>',
        "<form class=woocommerce-ordering><select name=orderby><option value=price></select></form>",
        f'<script id=f-js src="{WOO}/cart-fragments.min.js"></script><script id=f-js-after>f()</script>',
        f'<script type=text/delayed data-src="{WOO}/add-to-cart.js?ver=9"></script>',
    ],
)
def test_ordering_and_sorting_are_taken_out_of_a_shop(markup):
    assert written(SHOP, f"<main>Jug{markup}Bowl</main>") == "<main>JugBowl</main>"
    assert [role for role in roles(SHOP + markup).values() if not role & Role.MENTION] == [Role.ASSET]


def test_a_blog_without_the_shop_keeps_such_markup():
    markup = "<button class=ajax_add_to_cart></button><a href='?orderby=date'></a>"
    assert written(BLOG, markup) == markup
    assert written(SHOP, markup) == "<a></a>"


@pytest.mark.parametrize(
    "markup",
    [
        '<a class="button add_to_cart_button" href="/product/mug/">Select options</a>',
        '<form class=cart action="https://books.example/"><button class=single_add_to_cart_button></form>',
        f'<script src="{WOO}/add-to-cart-variation.min.js"></script>',
        "<script id=wc-add-to-cart-js-extra>var wc_add_to_cart_params = {}</script>",
    ],
)
def test_what_needs_no_server_stays_in_a_shop(markup):
    assert written(SHOP, markup) == markup


def test_what_is_taken_out_stays_mentioned_so_that_pruning_keeps_an_older_archives_file():
    markup = '<div class=widget_shopping_cart><a href="/korb/"><img src="/bag.png"></a></div>'
    found = roles(SHOP + markup)
    assert found["/korb/"] == found["/bag.png"] == Role.MENTION | Role.IF_SAVED


@pytest.mark.parametrize(("variations", "keeps_script"), [("[]", True), ("false", False)])
def test_variations_stay_and_their_script_too_unless_it_would_ask_the_server(variations, keeps_script):
    saved = written(
        SHOP,
        f'<form class="variations_form cart" method=post data-product_variations="{variations}">'
        "<select name=size></select><p class=quantity><input></p><button class=single_add_to_cart_button>"
        f'</button></form><script src="{WOO}/add-to-cart-variation.js"></script>',
    )
    assert "<select name=size></select></form>" in saved
    assert ("<script" in saved) is keeps_script


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("cart", "<div class=wp-block-woocommerce-cart><div>Loading</div></div>"),
        ("account", "<div class=woocommerce><form class=login method=post><input></form></div>"),
    ],
)
def test_a_customers_page_says_that_the_shop_is_closed(kind, content):
    aside = "<div class=woocommerce>New jugs</div>"
    body = f'{content}{aside}<script src="{WOO}/checkout.js"></script>'
    saved = written(SHOP, f"<body class=woocommerce-{kind}>{body}")
    assert re.fullmatch(rf"<body[^>]*><p [^>]*>This shop is archived[^<]*</p>{aside}", saved)
    assert "archived." not in written(SHOP, f"<body class=page>{body}")


def test_blocks_get_their_cart_without_the_api():
    opening = '<script type=application/json id="wp-script-module-data-@wordpress/interactivity">'
    state = {"woocommerce": {"cart": {"items": []}, "restUrl": "/wp-json/"}, "other": "</script>é"}
    code = json.dumps({"state": state}).replace("<", r"\u003C")
    saved = written(SHOP, f"{opening}{code}</script>")
    assert saved.count("</script>") == 1
    now = json.loads(saved.removeprefix(opening).removesuffix("</script>"))["state"]
    cart = re.fullmatch("data:application/json;base64,(.*)#", now["woocommerce"]["restUrl"])[1]
    assert (json.loads(base64.b64decode(cart)), now["other"]) == ({"items": []}, "</script>é")
    for other in ('{"state":[]}', "{broken"):
        assert written(SHOP, f"{opening}{other}</script>") == f"{opening}{other}</script>"


def test_a_blocks_page_links_are_plain_links():
    directives = 'data-wp-on--click="core/query::actions.navigate" data-wp-watch="callbacks.prefetch"'
    assert written(BLOG, f'<a {directives} href="/page/2/">') == '<a href="/page/2/">'


@pytest.mark.parametrize(
    ("file", "more"),
    [
        ("contact-form-7/index.js", '<script id=google-recaptcha-js src="//captcha.example/a.js"></script>'),
        ("wpforms-lite/a.js", '<script src="/wp-content/plugins/wpforms-signatures/b.js"></script>'),
        ("fluentform/assets/js/form-submission.js", ""),
    ],
)
def test_a_contact_form_loses_its_scripts(file, more):
    scripts = f'<script src="/wp-content/plugins/{file}"></script>{more}'
    theme = '<script src="/wp-content/themes/t/menu.js"></script>'
    assert written(BLOG, scripts + theme) == theme


def view(kind, *targets, more=""):
    links = "".join(f'<a data-js=tribe-events-view-link href="{target}">go</a>' for target in targets)
    classes = f"tribe-events-c-view tribe-events-view--{kind}"
    return page(f'<div data-js=tribe-events-view class="{classes}">{links}{more}</div>', CALENDAR)


def day_view(request):
    """Every day has a next one, a list that starts with it, and an export."""
    day = re.search(r"\d{4}-\d\d-\d\d", request.target)[0]
    following = date.fromisoformat(day) + timedelta(1)
    export = f"<div class=tribe-events-c-ical>{link('?ical=1', 'export')}</div>"
    return view("day", f"/termine/{following}/", f"/termine/liste/?tribe-bar-date={day}", more=export)


def test_a_calendar_is_bounded_and_its_links_are_plain(serve, tmp_path):
    item = "<li class=tribe-events-c-subscribe-dropdown__list-item>{}</li>".format
    exports = (
        item(link("webcal://HOST/termine/?ical=1", "subscribe"))
        + item(link("/termine/?outlook-ical=1", "outlook"))
        + item(link("https://calendar.example/?cid=webcal%3A%2F%2FHOST", "service"))
    )
    of_term = '<script type=application/json>{"breadcrumbs":[{"label":"Termine"}]}</script>'
    routes = {
        "/": view("list", "/termine/monat/2030-05/", "/termine/kurse/", more=f"<ul>{exports}</ul>"),
        "/termine/monat/2030-05/": view("month", "/termine/2030-05-01/", "/termine/2030-05-02/"),
        "/termine/kurse/": view("list", "/termine/kurse/2030-05/", "/termine/kurse/seite/2/", more=of_term),
        "/termine/kurse/seite/2/": leaf("more"),
        "/termine/liste/": leaf("list"),
        "/termine/?ical=1": ICS,
        "/termine/2030-05-01/": day_view,
        "/termine/2030-05-02/": day_view,
    }
    site = serve(routes)
    summary = Archive(tmp_path).crawl(start_urls=[site.url])
    assert summary.engines == ("WordPress", "The Events Calendar")
    assert {target for target in site.asked if target.startswith("/termine")} == set(routes) - {"/"}

    front = (tmp_path / "index.html").read_text()
    assert re.findall(r'href="([^"]*)">to-', front) == ["termine/index@ical=1.ics"]
    first, second = ((tmp_path / f"termine/2030-05-0{day}/index.html").read_text() for day in (1, 2))
    assert re.findall(r'<a href="([^"]*)"', first) == ["../2030-05-02/index.html", "../liste/index.html"]
    assert "05-03" not in second
    assert "view-link" not in front + first + second


@pytest.mark.parametrize(
    ("query", "followed"),
    [
        ("month&tribe-bar-date=2030-05-01", "month&tribe-bar-date=2030-05-01"),
        ("month&tribe_event_display=past&eventDate=2030-05", "month&eventDate=2030-05"),
        ("list&paged=1&eventDate=2030-05-01&tribe_event_display=past", "list&tribe_event_display=past"),
        ("list&paged=2", "list&paged=2"),
    ],
)
def test_with_plain_permalinks_each_view_has_one_address(query, followed):
    found = roles(view("list", f"/?eventDisplay={query}").body.decode())
    assert [url for url, role in found.items() if role is Role.LINK] == [f"/?eventDisplay={followed}"]


def test_the_tab_for_a_months_first_day_is_not_followed():
    tab = "class=tribe-events-c-view-selector__list-item-link data-js=tribe-events-view-link"
    assert "href" not in written(CALENDAR, f'<a {tab} href="/events/2030-05-01/">Day</a>')


@pytest.mark.parametrize("is_on", [True, False])
def test_a_plugin_that_is_met_late_reads_no_sitemap_again_and_obeys_no_wordpress(serve, tmp_path, is_on):
    script = "/wp-content/plugins/wpforms/a.js"
    contact = page(f'<script src="{script}"></script>', BLOG)
    site = serve({"/": page(link("/contact/", "contact"), BLOG), "/contact/": contact})
    summary = Archive(tmp_path).crawl(start_urls=[site.url], wordpress=is_on)
    assert ("WPForms" in summary.engines) is is_on
    assert (site.asked["/sitemap.xml"], site.asked[script]) == (1, 0 if is_on else 1)
