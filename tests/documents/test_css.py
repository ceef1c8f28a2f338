import pytest

from archiver.documents import rewrite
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
