import pytest

from archiver import Archive
from archiver.documents import Edits, read, rewrite
from archiver.engines import ENGINES
from archiver.engines.wordpress import WordPress
from archiver.model.records import Role
from tests.documents.samples import SITE, document, fetched, packed, rewritten, roles
from tests.lab.browser import chromium
from tests.lab.site import js, leaf, link, page

BLOG = '<meta name=generator content="WordPress 6.5">'
SEARCH = f'<form role=search action="{SITE}/"><input type=search name=s><button>Go</button></form>'


def on_blog(markup: str, edits: Edits | None = None) -> str:
    return rewritten(BLOG + markup, edits=edits).replace(BLOG, "")


def with_nothing_saved(markup: str) -> str:
    written = rewrite(document(BLOG + markup), lambda reference: reference.url, Edits(ENGINES))
    return written.decode().partition(BLOG)[2]


def test_wordpress_is_recognised_by_its_own_files_not_by_a_borrowed_image() -> None:
    assert read(document('<script src="/wp-includes/js/a.js"></script>'), ENGINES).installations
    assert not read(document('<img src="//example.net/wp-content/a.png"> WordPress'), ENGINES).installations
    assert not read(document(BLOG)).installations


@pytest.mark.parametrize(
    "markup",
    [
        '<link rel="https://api.w.org/" href="/wp-json/">',
        '<link rel=alternate type="application/json" href="/index.php?rest_route=/wp/v2/posts/1">',
        '<link rel=alternate type="text/xml+oembed" href="/wp-json/oembed/1.0/embed?url=x">',
        '<link rel=EditURI href="/xmlrpc.php?rsd"><link rel=pingback href="/xmlrpc.php">',
        '<link rel=wlwmanifest href="/wp-includes/wlwmanifest.xml">',
        '<script>window._wpemojiSettings = {"source":"/wp-includes/js/wp-emoji-release.min.js"}</script>',
    ],
)
def test_machinery_is_removed_and_never_fetched(markup: str) -> None:
    assert (fetched(BLOG + markup), on_blog(markup)) == ([], "")
    assert on_blog(markup, Edits()) != ""


def test_the_shortlink_is_reported_and_not_fetched() -> None:
    markup = f'{BLOG}<link rel=shortlink href="/?p=15">'
    assert (read(document(markup), ENGINES).shortlink, fetched(markup)) == (f"{SITE}/?p=15", [])


def test_only_the_feeds_of_posts_and_terms_are_marked() -> None:
    feeds = ["/blog/feed/", "/blog/comments/feed/", "/blog/tag/a/feed/"]
    links = "".join(f'<link rel=alternate type="application/rss+xml" href="{feed}">' for feed in feeds)
    assert [roles(BLOG + links)[feed] for feed in feeds] == [Role.LINK, Role.LINK, Role.LINK | Role.TERM_FEED]


def test_the_blogs_own_log_in_links_are_unlinked() -> None:
    other = '<a href="https://example.net/wp-login.php">Theirs</a>'
    assert (
        with_nothing_saved(f'<a class=x href="/wp-admin/">Admin</a>{other}') == f"<a class=x>Admin</a>{other}"
    )


def test_reply_links_point_at_the_comment() -> None:
    reply = '<a href="/post/?replytocom=5#respond" data-commentid="5">'
    assert on_blog(f'<li id="comment-5">{reply}') == '<li id="comment-5"><a href="#comment-5">'
    assert on_blog(reply) == '<a href="copy/post/#comment-5">'


@pytest.mark.parametrize(
    "form",
    [
        SEARCH,
        '<form method=post action="/wp-comments-post.php"><textarea></textarea><input type=submit></form>',
        '<form method=post action="/wp-login.php?action=postpass"><input name=post_password><input></form>',
    ],
)
def test_forms_that_need_the_server_are_switched_off(form: str) -> None:
    saved = on_blog(f"{form}<input>")
    assert "action=" not in saved
    assert "dialog" in saved
    assert saved.count('disabled="disabled"') == 2


@pytest.mark.parametrize(
    ("form", "field"),
    [("<form method=post class=cart>", ""), ("<form method=post>", "<input type=hidden name=add-to-cart>")],
)
def test_a_products_choices_stay_usable_but_it_cannot_be_ordered(form: str, field: str) -> None:
    choices = "<select name=size></select><input type=radio name=colour><button type=button>Oak</button>"
    saved = on_blog(f"{form}{choices}<input type=number><button>Buy</button>{field}</form>")
    assert f'{choices}<input disabled="disabled" type=number><button disabled="disabled">Buy' in saved
    assert "dialog" in saved
    assert "opacity" not in saved


@pytest.mark.outside
def test_a_switched_off_form_runs_none_of_the_sites_submit_handlers() -> None:
    markup = (
        "<form method=post onsubmit='ran++'><input name=email></form><script>var ran = 0;"
        "for (const at of [document, document.forms[0]])"
        " at.addEventListener('submit', event => { ran++; event.preventDefault() })</script>"
    )
    submit = "document.forms[0].requestSubmit(), ran"
    with chromium() as browser:
        for shown, handlers_run in ((markup, 3), (on_blog(markup), 0)):
            tab = browser.new_page()
            tab.set_content(shown)
            assert tab.evaluate(submit) == handlers_run


def test_the_choices_of_other_forms_are_switched_off() -> None:
    assert "<select disabled" in on_blog("<form method=post><select name=topic></select></form>")


@pytest.mark.parametrize(
    ("path", "is_main"),
    [
        ("/blog/fr/feed/", True),
        ("/blog/pt-br/comments/feed/", True),
        ("/blog/language/nl/feed/atom/", True),
        ("/blog/fr/tag/vin/feed/", False),
        ("/blog/tag/fr/feed/", False),
        ("/blog/tea/feed/", False),
    ],
)
def test_each_language_has_main_feeds(path: str, is_main: bool) -> None:
    markup = f'{BLOG}<link rel="https://api.w.org/" href="/blog/wp-json/"><a href="{path}">'
    assert (roles(markup)[path] is Role.LINK) is is_main


def test_what_a_page_loads_from_admin_ajax_is_saved_but_not_what_it_links_to(serve, tmp_path) -> None:
    script, vote = (f"/wp-admin/admin-ajax.php?v=2&action={action}" for action in ("menu_js", "vote"))
    front = page(f'<script src="{script}"></script>{link(vote, "vote")}', BLOG)
    site = serve({"/": front, script: js("menu()"), vote: leaf("voted")})
    Archive(tmp_path).crawl(start_urls=[site.url])
    assert [file.read_text() for file in tmp_path.glob("wp-admin/*.js")] == ["menu()"]
    assert not site.asked[vote]


def test_a_form_for_another_site_still_works() -> None:
    form = '<form method=post action="https://letters.example/join"><input name=email></form>'
    assert on_blog(form) == form


@pytest.mark.parametrize(
    "action", [f'location.href = "{SITE}/?cat=" + menu.value', "menu.parentNode.submit()"]
)
def test_the_category_drop_down_gets_urls_for_choices(action: str) -> None:
    markup = (
        '<select name=cat id=cat><option value="-1">Choose<option value="3">Travel</select>'
        f'<script>var menu = document.getElementById("cat"); menu.onchange = () => {action}</script>'
    )
    saved = on_blog(markup)
    assert fetched(BLOG + markup) == ["/?cat=3"]
    assert '<option value="-1">Choose<option value="copy/?cat=3">' in saved
    assert "location.href=this.value" in saved
    assert "<script>" not in saved


def test_a_locked_post_is_reported_but_not_a_list_that_shows_it() -> None:
    form = "<form><input name=post_password></form>"
    assert WordPress().is_locked(document(f'<body class="single">{form}'))
    assert not WordPress().is_locked(document(f'<body class="home blog">{form}'))


def test_a_posts_feed_is_announced_only_if_it_was_saved() -> None:
    own, post = (
        f'<link rel=alternate type="application/rss+xml" href="{SITE}{of}/feed/">' for of in ("", "/p")
    )
    assert "copy/p/feed/" in on_blog(own + post)
    assert (
        rewrite(document(BLOG + own + post), lambda found: found.url, Edits(ENGINES))
        .decode()
        .endswith(BLOG + own)
    )


def test_a_script_that_only_tests_for_the_emoji_loader_stays() -> None:
    script = "<script>if (window._wpemojiSettings == null) start()</script>"
    assert on_blog(script) == script


def test_a_script_that_only_reads_the_address_drives_no_drop_down() -> None:
    markup = '<select name=cat id=cat></select><script>location.href.includes("cat")</script>'
    assert on_blog(markup) == markup


def test_cart_links_are_unlinked() -> None:
    assert with_nothing_saved('<a href="/shop/?add-to-cart=7">') == "<a>"


@pytest.mark.parametrize("path", ["/tag/trackback/", "/category/feed/", "/tag/wp-json/page/2/"])
def test_a_term_may_be_named_like_machinery(path: str) -> None:
    assert WordPress().endpoint(SITE + path) is None
    assert roles(f'{BLOG}<a href="{path}">') == {path: Role.LINK}


@pytest.mark.parametrize(
    ("handler", "script"),
    [('onchange="this.form.submit()"', ""), ("id=cat", packed('get("cat").onchange = () => form.submit()'))],
)
def test_a_drop_down_may_be_driven_by_a_handler_or_a_packed_script(handler: str, script: str) -> None:
    saved = on_blog(f'<select name=cat {handler}><option value="3">Tea</select>{script}')
    assert saved.endswith('<option value="copy/?cat=3">Tea</select>')
    assert "location.href=this.value" in saved


@pytest.mark.parametrize(
    ("target", "kind"),
    [
        ("/wp-json/wp/v2/posts/1", "api"),
        ("/index.php?rest_route=/", "api"),
        ("/wp-json/oembed/1.0/embed?url=x", "oembed"),
        ("/xmlrpc.php?rsd", "xmlrpc"),
        ("/wp-login.php?action=lostpassword", "login"),
        ("/wp-admin/", "admin"),
        ("/post/?share=twitter", "share"),
        ("/wp-admin/css/forms.css", None),
        ("/2020/wp-json-explained/", None),
        ("/wp-content/uploads/a.png", None),
    ],
)
def test_wordpress_machinery_is_told_from_content(target, kind):
    assert WordPress().endpoint("https://a.org" + target) == kind
