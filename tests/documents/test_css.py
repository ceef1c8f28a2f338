import pytest

from archiver.documents import rewrite
from archiver.documents.custom_properties import REGISTRATION, registered_name
from tests.documents.samples import CSS, document, fetched, rewritten


@pytest.mark.parametrize(
    "css",
    [
        "a{background:url(^)}",
        "a{background:URL( '^' )}",
        'a{background:\\75rl("^")}',
        '@import "^" screen;',
        "@import/* c */'^';",
        "@import url(^) layer(x);",
        'a{background:-webkit-image-set("^" 1x type("image/png"))}',
        'a{background:image-set(url(^) 1x, "^" 2x);content:"/not"}',
        "@media print{a{&:hover{cursor:url(^),auto}}}",
        '.it\\\'s{background:url(^)}a{content:"/*"}b{background:url(^)}',
        "@font-face{src:url(^#iefix) format('eot')}",
    ],
)
def test_a_reference_is_found_and_only_it_changes(css: str) -> None:
    assert fetched(css.replace("^", "/x"), CSS) == ["/x"]
    assert rewritten(css.replace("^", "/x"), CSS) == css.replace("^", "copy/x")


@pytest.mark.parametrize(
    "css",
    [
        "/* url(/x) */",
        'a{content:"url(/x)"}',
        "a{background:url(\"data:image/svg+xml,<svg fill='url(/x)'/>\")}",
        "a{clip-path:url(#x);background:url()}",
        "@namespace url(http://www.w3.org/1999/xhtml);",
        "a{background:myurl(/x)}",
        'url(url("/x")',
        "a{background:url(/two words)}",
    ],
)
def test_what_is_no_reference_is_left_alone(css: str) -> None:
    assert (fetched(css, CSS), rewritten(css, CSS)) == ([], css)


def test_escapes_are_read_and_written() -> None:
    css = "a{background:url(/c\\(1\\).png),url('/\\61 .png')}"
    assert fetched(css, CSS) == ["/c(1).png", "/a.png"]
    assert rewrite(document(css, CSS), lambda _: "(y)") == b"a{background:url(\\(y\\)),url('\\(y\\)')}"


@pytest.mark.parametrize(
    "css", ["a{b:url(^", "a{b:url( ^ ", "a{b:url('^", 'a{b:url("^"', '@import "^', 'a{b:image-set("^\\']
)
def test_the_end_of_the_input_closes_a_url_and_a_string(css: str) -> None:
    assert fetched(css.replace("^", "/x"), CSS) == ["/x"]
    assert rewritten(css.replace("^", "/x"), CSS) == css.replace("^", "copy/x")


def test_a_line_break_spoils_a_string_and_an_escaped_quote_does_not_close_one() -> None:
    assert fetched("a{b:url('/x\n)}c{d:url(/y)}", CSS) == ["/y"]
    assert fetched("a{b:url('/x\\'", CSS) == ["/x'"]


def test_a_custom_property_gets_its_url_through_a_registered_one() -> None:
    css = rewritten('a{b:url(/b);/* c */--x: url("data:a;b"), url( "/x" ) !important;d:url(/d)}', CSS)
    name = registered_name("/x")
    assert css == (
        f'a{{b:url(copy/b);{name}:url(copy/x);/* c */--x: url("data:a;b"), var({name}) !important;'
        f"d:url(copy/d)}}{REGISTRATION.format(name)}"
    )


def test_a_relative_url_in_a_custom_property_is_looked_for_beside_its_users() -> None:
    page = '<link rel=stylesheet href="/theme/s.css?v=1/2"><p style="--x:url(a.png)">'
    assert fetched(page)[1:] == ["/theme/a.png", "/dir/a.png"]
    assert rewritten(page).endswith('<p style="--x:url(a.png)">')
    assert fetched(f"{page}<style>p{{background:var(--x)}}</style>")[1:] == ["/dir/a.png"]
