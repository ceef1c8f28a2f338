import pytest

from archiver.engines.wordpress import WordPress
from tests.lab.copies import asked, crawl
from tests.lab.site import menu


@pytest.mark.parametrize(
    "pattern",
    [
        *("*wp-json*", "wp-json", "/wp-json", "/blog/wp-json/wp/v2/*", "https://a.org/wp-json/*", "*oembed*"),
        *("*rest_route=*", "*?embed=true", "/xmlrpc.php", "/blog/wp-login*", "/wp-admin/*", "*share=*"),
        *("re:wp.json", r"re:^/blog/wp-json/wp/v2/pages/\d+$", "!*/wp-json/wp/v2/users*"),
    ],
)
def test_an_include_may_name_endpoints(pattern):
    assert WordPress().is_named_by(pattern)


@pytest.mark.parametrize(
    "pattern",
    [
        *(
            "/embedded/*",
            "embedded",
            "/embed/*",
            "/docs/*embed*",
            "re:^/embeds?/",
            "/docs/xmlrpc/*",
            "*timeshare=*",
        ),
        *("/wp-admin-tips/*", "/2020/wp-json-explained/", "/tag/wp-json/*", "*/wp-login-help*", "*", "*.php"),
    ],
)
def test_a_word_of_an_endpoint_does_not_name_it(pattern):
    assert not WordPress().is_named_by(pattern)


def test_such_an_include_narrows_the_crawl(serve, tmp_path):
    site = serve(menu({"/embedded/a": "a", "/b": "b"}))
    crawl(site, tmp_path, include="/embedded/*")
    assert asked(site) == ["/", "/embedded/a"]
