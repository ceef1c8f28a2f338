import json

import pytest
import turbohtml

from archiver import Archive, UsageError, cli, documents, engines
from archiver.documents import Document, Edits
from archiver.export.form_choices import FormChoice, Treatment, form_choices
from archiver.export.form_editor import FormEditor
from archiver.model.site import Site
from tests.lab.form_service import PLUGIN_FORM
from tests.lab.site import link, page

SITE = Site("https://a.test", "https://a.test", frozenset({"a.test"}))
SERVICE = "https://forms.test/f?a=1&b=2"
WORDPRESS = '<meta name="generator" content="WordPress 6.1">'
SEARCH = '<form id="find" action="/"><input name="s"></form>'
COMMENTS = (
    '<div id="respond" class="comment-respond"><h3>Leave a reply</h3><form method="post" '
    'action="/wp-comments-post.php"><textarea name="comment"></textarea><input name="email"></form></div>'
)
NO_CONTACT_FORMS = (
    SEARCH,
    '<form method="post" action="/find.php"><input type="search" name="q"><input name="year"></form>',
    '<form method="post"><input type="email" name="user"><input type="password" name="word"></form>',
    '<form method="post" class="lost_reset_password"><input type="email" name="user"></form>',
    '<form method="post" class="variations_form"><select name="size"></select><textarea></textarea></form>',
    '<form method="post" name="checkout"><input type="email" name="billing_email"></form>',
    '<form method="post" action="https://lists.test/join"><input type="email" name="email"></form>',
    '<form method="post" action="mailto:a@a.test"><textarea name="text"></textarea></form>',
    '<form method="post"><input type="hidden" name="__VIEWSTATE"><input name="email"></form>',
    '<form><textarea name="to-convert"></textarea></form>',
    '<form method="post"><input type="radio" name="vote"><input name="email" class="honeypot"></form>',
)


def exported(body, *choices, head="", encoding="utf-8"):
    """A page's tree after the editor and the engines, and the editor's notices."""
    editor = FormEditor(SITE, form_choices(choices, None))
    markup = f"<html><head>{head}</head><body>{body}</body></html>".encode(encoding)
    saved = Document(markup, "https://a.test/c/", "text/html", f"text/html; charset={encoding}")
    written = documents.rewrite(editor.edited(saved, "/c/"), lambda _: None, Edits(engines.known()))
    return turbohtml.parse(written.decode()), list(editor.notices())


def names(tree):
    return [field.attr("name") for field in tree.select("[name]:is(input, select, textarea, button)")]


@pytest.mark.parametrize("head", ["", WORDPRESS])
def test_a_contact_form_posts_without_its_nonce_honeypot_and_captcha(head):
    tree, notices = exported(PLUGIN_FORM.replace("\n", "\r\n"), SERVICE, head=head)
    form = tree.select_one("form")
    assert (form.attr("action"), form.attr("method"), form.attr("target")) == (SERVICE, "post", None)
    assert names(tree) == ["form-name", "form-page", "your-name", "email", "message"]
    assert [field.attr("name") for field in tree.select("[required]")] == ["your-name", "email"]
    assert tree.select("[disabled], .disabled, [data-sitekey], [style], .archiver-form-note") == []
    assert notices == []


def test_netlify_gets_a_name_for_each_distinct_form():
    other = '<form method="post"><textarea name="text"></textarea><input type="file" name="cv"></form>'
    tree, notices = exported(PLUGIN_FORM + PLUGIN_FORM.replace("f7", "f8") + other, "netlify")
    first, second, third = forms = tree.select("form[data-netlify=true][method=post]:not([action])")
    assert first.attr("name") == second.attr("name") != third.attr("name")
    assert all(form.select_one("[name=form-name]").attr("value") == form.attr("name") for form in forms)
    assert (first.attr("enctype"), third.attr("enctype")) == (None, "multipart/form-data")
    assert third.select_one("button[type=submit]").text == "Send"
    assert "Enable form detection" in notices[0]


@pytest.mark.parametrize(
    "trap",
    [
        '<p>If you are human, leave this field blank. <input name="a"></p>',
        '<p id="x"><input name="a"></p><style>b{} #y, #x{position:absolute;height:1px}</style>',
        '<p id="x"><input name="a"></p><script>add("#x {position: absolute; width: 1px!important}")</script>',
        '<p hidden><textarea name="a" autocomplete="off"></textarea></p>',
        '<p><img src="/captcha.php"> Type the letters <input name="captcha_code"></p>',
    ],
)
def test_traps_go_with_their_labels(trap):
    tree, _ = exported(f'<form method="post">{trap}<input name="email"><button></button></form>', SERVICE)
    assert names(tree)[2:] == ["email"]
    assert tree.select_one("form").remove("style").text == ""


def test_choices_are_named_after_their_question_and_one_is_enough():
    boxes = "".join(f'<label><input type=checkbox name="f[4][]" required>{each}</label>' for each in "ab")
    fields = f'<fieldset><legend>Topics</legend>{boxes}</fieldset><input id="email"><input id="email">'
    tree, _ = exported(f'<form>{fields}<input type="button" value="Send"></form>', SERVICE)
    assert names(tree)[2:] == ["topics[]", "topics[]", "email", "email-2"]
    assert tree.select("[required], [type=button]") == []


def test_an_old_form_around_table_rows_in_another_encoding():
    rows = '<tr><td>Grüße<td><textarea name="text"></textarea><tr><td><input type=hidden name=recipient>'
    tree, _ = exported(
        f"<table><form method=POST action=/cgi-bin/mail>{rows}</form></table>", SERVICE, encoding="cp1252"
    )
    assert names(tree) == ["form-name", "form-page", "text"]
    assert (tree.select_one("form").attr("action"), tree.select_one("td").text) == (SERVICE, "Grüße")


@pytest.mark.parametrize("form", NO_CONTACT_FORMS)
def test_other_forms_are_no_contact_forms(form):
    tree, notices = exported(form, "remove")
    assert tree.select_one("form") is not None
    assert "changed nothing" in notices[0]


def test_a_selector_chooses_for_one_form():
    news = '<form id="news" action="https://lists.test/"><input type="email"></form>'
    choices = ("remove", "#enquiry=note:Write to <us> – ü", f"form[action='https://lists.test/']={SERVICE}")
    third = '<form method="post"><textarea></textarea></form>'
    tree, _ = exported(PLUGIN_FORM + news + third, *choices, encoding="ascii")
    assert [form.attr("action") for form in tree.select("form")] == [SERVICE]
    assert tree.select_one("#enquiry").text == "Write to <us> – ü"


def test_comments_are_closed():
    tree, _ = exported(COMMENTS, SERVICE, head=WORDPRESS)
    assert (tree.select_one("#respond").text, tree.select("form")) == ("Comments are closed.", [])


@pytest.mark.parametrize("head", ["", WORDPRESS])
def test_with_no_choice_forms_are_switched_off_and_say_so(head):
    tree, _ = exported(PLUGIN_FORM + COMMENTS, head=head)
    notes = [note.text for note in tree.select("form[method=dialog] > .archiver-form-note")]
    assert notes == ["This form is switched off in the archived copy.", "Comments are closed."]


def test_a_search_box_says_so_in_its_field():
    tree, _ = exported(SEARCH, head=WORDPRESS)
    assert (tree.select_one("input").attr("placeholder"), tree.select("p")) == ("Search is switched off", [])


def test_the_plugins_scripts_go_and_a_form_that_they_draw_is_named():
    scripts = (
        '<script src="/wp-content/plugins/wpforms-lite/a.js"></script><script src="/theme.js"></script>'
        '<script src="https://www.google.com/recaptcha/api.js"></script>'
    )
    tree, notices = exported(f'<div class="nf-form-cont"></div>{scripts}', SERVICE, head=WORDPRESS)
    assert [script.attr("src") for script in tree.select("script")] == ["/theme.js"]
    assert tree.select_one("body").text == "This form is no longer available."
    assert "cannot post and is now a note: /c/" in notices[0]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("https://f.test/?a=note", (None, Treatment.POST, "https://f.test/?a=note")),
        ('form[action="/a"]=/api/mail', ('form[action="/a"]', Treatment.POST, "/api/mail")),
        ("form:has([name=note]) = note", ("form:has([name=note])", Treatment.NOTE, "")),
    ],
)
def test_equals_signs_in_selectors_and_urls(typed, expected):
    assert form_choices([typed], None) == [FormChoice(*expected)]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (["forms.test/f"], "cannot be"),
        (["#a=javascript:x()"], "cannot be"),
        (["a[=note"], "cannot be"),
        (["https://me:word@forms.test/"], "no user or password"),
        (["note", "remove"], "Only one"),
        (["netlify"], "only on Netlify"),
    ],
)
def test_a_wrong_choice_is_refused(typed, cause):
    with pytest.raises(UsageError, match=cause):
        form_choices(typed, "nginx")


def test_each_distinct_form_is_listed_with_a_selector_that_the_export_takes(serve, tmp_path, capsys):
    other = '<form class="enquiry" method="post"><textarea name="text"></textarea></form>'
    site = serve(
        {
            "/": page(SEARCH + PLUGIN_FORM + link("/a", "a")),
            "/a": page(SEARCH + PLUGIN_FORM.replace("f7", "f8") + other),
        }
    )
    Archive(tmp_path / "copy").crawl(start_urls=[site.url])
    folder = ["--target-folder", str(tmp_path / "copy")]
    assert cli.run(["links", "--forms", "--json", *folder]) == 0
    listed = json.loads(capsys.readouterr().out)
    assert [(form["kind"], form["fields"], len(form["pages"])) for form in listed] == [
        ("contact", ["your-name", "email", "message"], 2),
        ("contact", ["text"], 1),
        ("search", ["s"], 2),
    ]
    options = ["--output", str(tmp_path / "out"), "--forms", f"{listed[0]['selector']}=remove", "--json"]
    assert cli.run(["export", "site", *options, *folder]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["forms"] == 2
    assert any("switched off; --forms makes it work: /a" in notice for notice in result["notices"])
