import pickle

import pytest

from archiver import limits
from archiver.documents import Document, forwarding_page, page_text, read, rewrite
from archiver.model.records import PageInfo
from tests.documents.samples import HTML, SITE, URL, document, into_copy


def info(markup: str) -> PageInfo:
    return read(document(markup), with_fingerprint=True)


@pytest.mark.parametrize(
    "markup",
    [
        '<input type="hidden" value="@" name="_wpnonce">',
        '<input type=hidden name="__VIEWSTATE" value="@">',
        '<meta name="csrf-token" content="@">',
        '<script nonce="@">x = {"ajax_nonce":"@"}</script>',
        '<a href="/out?_wpnonce=@&amp;x=1">',
        "<p>words</p>\n<!-- Generated in 0.@ seconds -->",
        '<select id="wp-block-archives-63a@">',
    ],
)
def test_the_fingerprint_ignores_what_changes_by_itself(markup: str) -> None:
    first, second = (info(markup.replace("@", noise)) for noise in ("0123456789", "abcdef0123"))
    assert first.fingerprint == second.fingerprint


@pytest.mark.parametrize(
    "markup",
    [
        "<p>@</p>",
        "<p>token: @</p>",
        '<a href="/@">',
        '<p class="@">',
        '<meta name=description content="Token @">',
    ],
)
def test_the_fingerprint_shows_any_real_edit(markup: str) -> None:
    first, second = (info(markup.replace("@", edit)) for edit in ("before1", "after22"))
    assert first.fingerprint != second.fingerprint


@pytest.mark.parametrize("filler", ["", "menu " * 2000])
def test_calendar_pages_share_a_shape_but_not_a_text(filler: str) -> None:
    first, second = (
        info(f"{filler}<h1>Monday 9 May 2020</h1>"),
        info(f"{filler}<h1>Friday 10 June 2021</h1>"),
    )
    assert first.shape_hash == second.shape_hash
    assert first.text_hash != second.text_hash


def test_a_comics_pages_differ_by_their_images() -> None:
    assert info('<img src="1.png">Next').shape_hash != info('<img src="2.png">Next').shape_hash


def test_the_text_hash_ignores_markup_and_scripts() -> None:
    assert info("<p>a b</p><script>1</script>").text_hash == info("<a href=x>a\n b</a>").text_hash


def test_a_bot_check_is_told_from_a_page_with_a_captcha() -> None:
    assert info("<title>Just a moment...</title><script>_cf_chl_opt={}</script>").challenge == "Cloudflare"
    contact = '<title>Contact</title><div class="cf-turnstile g-recaptcha"></div>'
    assert info(f'{contact}<script src="/cdn-cgi/challenge-platform/x.js"></script>').challenge is None


def test_an_app_shell_has_scripts_and_little_else() -> None:
    shell = '<div id=app></div><script type=module src="/app.js"></script>'
    assert (info(shell).is_app_shell, info(shell).uses_modules) == (True, True)
    assert not info(shell + "words " * 100).is_app_shell


@pytest.mark.parametrize("markup", ["<div>" * 100_000, "<div/>" * 6_000, "<li><dd>" * 6_000], ids=len)
def test_a_deeply_nested_page_is_read_and_relinked_but_gets_no_tree(markup: str) -> None:
    page = document(markup + "<a href=/deep>words</a>")
    assert (read(page).unparsed, [found.url for found in read(page).references]) == (None, [f"{SITE}/deep"])
    assert b"href=/deep" not in rewrite(page, into_copy)
    assert page_text(page).text == ""


def test_nesting_behind_stray_end_tags_is_read_but_gets_no_tree() -> None:
    page = document("<div></x>" * 50_000 + "<a href=/deep>words</a>")
    assert len(read(page).references) == 1
    assert page_text(page).text == ""


def test_a_long_page_with_unclosed_tags_is_not_too_deep() -> None:
    assert page_text(document("<table>" + "<tr><td><font size=1><a name=x>x<br>" * 6_000)).text


def test_unclosed_formatting_does_not_multiply() -> None:
    markup = "".join(f"<p><font size={number}>x" for number in range(1_500))
    assert page_text(document(markup)).text == "\n".join("x" * 1_500)


def test_a_page_too_large_is_saved_unparsed() -> None:
    page = Document(b" " * (limits.PARSED_BYTES + 1), URL, HTML)
    assert "larger" in (read(page).unparsed or "")
    assert rewrite(page, into_copy) is page.body


def test_a_reading_can_be_pickled() -> None:
    found = info("<title> A\n title </title><a href=x>")
    assert pickle.loads(pickle.dumps(found)) == found
    assert found.title == "A title"


def test_the_text_has_a_line_for_each_block_and_the_main_text_no_menus() -> None:
    text = page_text(
        document(
            '<title>T</title><meta name=Description content="D"><header>Site</header><script>code</script>'
            "<main><nav>Menu<form>Find</form></nav><h1>Head</h1><p>One <b>w</b>ord<br>two</main>"
        )
    )
    assert (text.title, text.description, text.main_text) == ("T", "D", "Head\nOne word\ntwo")
    assert text.text == "Site\nMenu\nFind\nHead\nOne word\ntwo"


def test_a_forwarding_page_leads_to_its_target_with_the_fragment() -> None:
    page = forwarding_page("../new/?a=1&b=2")
    assert {found.url for found in read(Document(page, URL, HTML)).references} == {f"{SITE}/new/?a=1&b=2"}
    assert b"location.hash" in page


@pytest.mark.parametrize("target", ['"></script><b>', "javascript:alert(1)", " javascript:alert(1)"])
def test_a_forwarding_pages_target_stays_text(target: str) -> None:
    page = forwarding_page(target)
    assert b"<b>" not in page
    assert b'"javascript:' not in page


@pytest.mark.parametrize(
    "markup",
    [
        '<div style="background:url(/@/a.png)">',
        '<video src="@.mp4">',
        '<iframe src="/embed/@"></iframe>',
        '<script>show("/strips/@.png")</script>',
        '<img alt="a > b" src="@.png">',
    ],
)
def test_a_gallerys_pages_differ_by_whatever_they_show(markup: str) -> None:
    assert info(markup.replace("@", "1")).shape_hash != info(markup.replace("@", "2")).shape_hash


def test_a_relative_background_is_the_same_under_a_growing_path() -> None:
    pages = (Document(b"<body background=a.png>", SITE + "/more" * n + "/", HTML) for n in (1, 2))
    assert len({read(page).text_hash for page in pages}) == 1


@pytest.mark.parametrize("markup", ["<title>@</title>", "<p>1 < 2 @</p>", "<!-->@<!-- -->", "<!-- --!>@"])
def test_the_text_hash_misses_nothing_that_a_reader_sees(markup: str) -> None:
    assert info(markup.replace("@", "one")).text_hash != info(markup.replace("@", "two")).text_hash


def test_month_names_in_tags_that_touch_are_still_dates() -> None:
    assert info("<a>May</a><a>July</a>").shape_hash == info("<a>June</a><a>August</a>").shape_hash


def test_an_icons_title_is_not_the_pages() -> None:
    assert info("<svg><title>a</title><title>b</title></svg><title>Page</title>").title == "Page"


def test_an_endless_entity_in_the_title_is_read() -> None:
    assert info(f"<title>&#{'1' * 5000};</title>").title == "\ufffd"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<a href=a>home</a><a href=b>about</a>", "home about"),
        ("<span class=a>Posted</span><span class=b>Travel</span>", "Posted Travel"),
        ("<span>on</span><time>1 May</time>", "on 1 May"),
        ("<a href=a>wo</a><a href=a>rd</a>", "word"),
        ("<span class=cap>T</span><span>he</span>", "The"),
        ("<span>Java</span><span>Script</span>", "JavaScript"),
        ("<code><span class=a>get</span><span class=b>Name</span></code>", "getName"),
    ],
)
def test_elements_that_touch_are_parted_unless_they_make_one_word(markup: str, text: str) -> None:
    assert page_text(document(markup)).text == text
