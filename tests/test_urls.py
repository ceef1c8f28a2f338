import pytest

from archiver.model.site import Site
from archiver.scope.patterns import UrlPatterns, has_words, matching_host

SITE = Site("https://www.a.org", "https://www.a.org", frozenset({"a.org", "www.a.org"}), ("https://b.a.org",))


@pytest.mark.parametrize(
    ("written", "recorded"),
    [
        ("http://a.org/x", "https://www.a.org/x"),
        ("https://www.a.org/%7eme/%c3%a9", "https://www.a.org/~me/%C3%A9"),
        ("https://www.a.org/a%2Fb", "https://www.a.org/a%2Fb"),
        ("https://www.a.org/?utm_source=x&id=1&fbclid=y", "https://www.a.org/?id=1"),
        ("https://www.a.org/a;jsessionid=12?PHPSESSID=3", "https://www.a.org/a"),
        ("https://www.a.org/?sid=42", "https://www.a.org/?sid=42"),
        ("https://www.a.org/?sid=0123456789abcdef0123456789abcdef", "https://www.a.org/"),
        ("https://www.a.org/post/?replytocom=5", "https://www.a.org/post/"),
        ("http://b.a.org/x", "https://b.a.org/x"),
        ("http://user:secret@c.org/x", "http://c.org/x"),
        ("https://www.a.org.c.org/", "https://www.a.org.c.org/"),
    ],
)
def test_each_url_has_one_recorded_spelling(written, recorded):
    assert SITE.canonical(written) == recorded
    assert SITE.canonical(recorded) == recorded


def test_a_url_is_requested_as_written_on_the_preferred_name():
    link = SITE.link("http://a.org/%7eme?utm_source=x", 1)
    assert SITE.request_url(link.url, link.written) == "https://www.a.org/%7eme"
    assert SITE.other_name(link.written) == "http://a.org/%7eme"


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("*.zip", "/a/b.zip?x=1", "/a.zip.html"),
        ("/docs/*", "/docs/a/b", "/old/docs/a"),
        ("/docs", "/docs/a", "/docs2"),
        ("docs/*", "/old/docs/a", "/mydocs/a"),
        ("*?print=*", "/a?print=1", "/a"),
        ("https://a.org/x*", "/xy", "/y"),
        ("private", "/my-private-page", "/public"),
        ("/café/*", "/caf%C3%A9/a", "/cafe/a"),
        (r"re:^/\d{4}/", "/2020/a", "/a/2020/"),
    ],
)
def test_patterns_match_as_people_expect(pattern, matching, other):
    patterns = UrlPatterns([pattern])
    assert patterns.match("https://a.org" + matching) == pattern
    assert patterns.match("https://a.org" + other) is None


def test_an_exception_outranks_the_pattern_in_either_order():
    for given in (["*.zip", "!*/keep.zip"], ["!*/keep.zip", "*.zip"]):
        assert UrlPatterns(given).match("https://a.org/keep.zip") is None
        assert UrlPatterns(given).match("https://a.org/other.zip") == "*.zip"


def test_a_host_pattern_matches_with_or_without_the_port():
    assert matching_host("cdn.a.org:81", ["*.a.org"]) == "*.a.org"
    assert matching_host("a.org:81", ["a.org:82"]) is None


def test_words_are_matched_over_line_breaks_and_case():
    assert has_words("The SEA\n level", ["sea level"])
    assert not has_words("The sea level", ["re:sea$"])
    assert not has_words("The sea level", ["sea", "!level"])


@pytest.mark.parametrize(
    ("query", "kept"), [("PHPSESSID=1f;topic=7.0", "topic=7.0"), ("SESSIONKEY=" + "a1" * 16 + "&p=2", "p=2")]
)
def test_a_session_goes_and_the_page_stays(query, kept):
    assert SITE.canonical(f"https://a.org/?{query}") == f"https://www.a.org/?{kept}"
