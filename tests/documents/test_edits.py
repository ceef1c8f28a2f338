import pytest

from archiver.documents import Edits, check_selector, read
from tests.documents.samples import SITE, document, rewritten

SEARCH = f'<form role=search action="{SITE}/"><input type=search name=s><button>Go</button></form>'


def test_search_forms_can_be_pointed_at_a_results_page() -> None:
    saved = rewritten(SEARCH.replace("name=s", "name=q"), edits=Edits(search_action="/search/"))
    assert 'method="get"' in saved
    assert 'action="/search/"><input type=search name=s><button>' in saved


def hidden_addresses(key: int) -> str:
    code = bytes([key, *(byte ^ key for byte in b"a@example.org")]).hex()
    return (
        f'<a href="/cdn-cgi/l/email-protection#{code}"><span data-cfemail="{code}">[hidden]</span></a>'
        '<script src="/cdn-cgi/scripts/5c/cloudflare-static/email-decode.min.js"></script>'
    )


def test_cloudflares_hidden_addresses_become_readable() -> None:
    assert rewritten(hidden_addresses(7)) == '<a href="mailto:a@example.org">a@example.org</a>'
    assert read(document(hidden_addresses(7))) == read(document(hidden_addresses(99)))


def test_selected_elements_are_removed() -> None:
    markup = "\r\n<div id=cookies>\r\n<div>x</div></div>\r\n<ul><li class=ad>a<li>b<li>c</ul><img><P>kept"
    assert (
        rewritten(markup, edits=Edits(remove=("#cookies", ".ad, img", "li:last-child")))
        == "\r\n\r\n<ul><li>b</ul><P>kept"
    )


def test_a_bad_selector_is_refused() -> None:
    with pytest.raises(ValueError, match=r"\w"):
        check_selector("div[")


@pytest.mark.parametrize("head", ["<head><title><body></title></head><body class=x>", "<title>T</title>"])
def test_the_banner_is_text_at_the_start_of_the_body(head: str) -> None:
    saved = rewritten(f"{head}<p>words", edits=Edits(banner="Saved <today>"))
    assert saved.startswith(f'{head}<div class="archiver-banner"')
    assert saved.endswith("Saved &lt;today&gt;</div><p>words")


def test_more_markup_goes_at_the_end_of_the_head_as_given() -> None:
    head = '<head><script>"</head>"</script>'
    saved = rewritten(f"{head}</head><body>", edits=Edits(head_html='<link href="/x">'))
    assert saved == f'{head}<link href="/x"></head><body>'
