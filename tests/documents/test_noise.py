import time
from datetime import UTC, datetime

import pytest

from archiver.documents import Document, differ_only_in_noise
from tests.documents.samples import HTML, URL

UNIQIDS = ("65a1f3c2b9d04", "0c77e01ab3f52")
UUIDS = ("3f2b8c1e-9d4a-4c6b-8e2f-1a7b5c9d0e3f", "a81d4e07-52c3-4f19-b6a0-7e3c2d8f9b14")
HEXES = ("9f3a1c7e", "04be62d1")
NUMBERS = ("9", "12")
EPOCHS = ("1700000017", "1700086461")
TIMES = ("2024-03-01T10:15:07Z", "2024-03-02T10:15:31Z")
EVENINGS = ("2024-03-01T19:30:00Z", "2024-03-08T19:30:00Z")
TOKENS = ("0123456789", "abcdef0123")


def is_noise(template, values, media_type=HTML):
    first, second = (Document(template.replace("@", value).encode(), URL, media_type) for value in values)
    return differ_only_in_noise(first, second)


@pytest.mark.parametrize(
    ("template", "values"),
    [
        ('<input type="hidden" value="@" name="_wpnonce">', TOKENS),
        ('<input type=hidden name="__VIEWSTATE" value="@">', TOKENS),
        ('<meta name="csrf-token" content="@">', TOKENS),
        ('<script nonce="@">x = {"ajax_nonce":"@", "token":"@"}</script>', TOKENS),
        ('<a href="/out?_wpnonce=@&amp;x=1">', TOKENS),
        ('<a href="/a?PHPSESSID=@@">', TOKENS),
        ("<p>words</p>\n<!-- Generated in 0.@ seconds -->", NUMBERS),
        ('<label for="q_@">Q</label><input id="q_@"><script>x = {"imageId":"@"}</script>', UNIQIDS),
        ('<div class="gallery-@" data-instance="@"></div><style>.gallery-@{top:0}</style>', UNIQIDS),
        ('<script>x = {"requestId":"@"}; track("@")</script>', UUIDS),
        ('<div id="@" data-uid="@">', HEXES),
        ('<a href="#tab-@" aria-controls="tab-@">T</a><p id="tab-@"><script>$("#tab-@")</script>', NUMBERS),
        ('<p id="m@"><style>#m@{top:0}</style><script>show("m@")</script>', NUMBERS),
        ('<script>x = {"nonceTimestamp":"@000000000", ts: @000}</script>', EPOCHS),
        ('<body data-rendered="@"><script>var serverTime = "@"</script>', TIMES),
        ('<meta name="generated" content="@">', TIMES),
        ('<input type=hidden name="form_time" value="@">', EPOCHS),
        (
            '<link rel=stylesheet href=s.css?ver=@><img src=a.png?@><script src="a.js?x=1&amp;_=@"></script>',
            EPOCHS,
        ),
    ],
)
def test_what_each_response_makes_anew_is_noise(template, values):
    assert is_noise(template, values)


def test_the_present_time_is_noise_under_any_key_but_an_events():
    seconds = (time.time() // 60 * 60 - 86_399, time.time() // 60 * 60 + 1)
    values = [datetime.fromtimestamp(second, UTC).isoformat() for second in seconds]
    assert is_noise('<script>x = {"at":"@"}</script>', values)
    assert not is_noise('<script>x = {"startsAt":"@"}</script>', values)


@pytest.mark.parametrize(
    ("template", "values"),
    [
        ("<p>@</p>", UUIDS),
        ("<p>Updated @</p>", TIMES),
        ('<p id="n-@">@</p>', NUMBERS),
        ('<textarea><p id="a@"></textarea>', NUMBERS),
        ('<img alt="@" src=a.png>', UUIDS),
        ('<input value="@">', UUIDS),
        ('<a href="/order/@">x</a>', UUIDS),
        ('<a href="/log.json?t=@">x</a>', EPOCHS),
        ('<a href="#part-@">x</a>', NUMBERS),
        ('<iframe src="https://b.org/embed/@"></iframe>', UUIDS),
        ('<img id="i@" src="/up/@.jpg">', UNIQIDS),
        ('<img src="/chart.php?t=@">', EPOCHS),
        ('<img src="/a.png?id=@">', EPOCHS),
        ('<script src="/a.js?v=@"></script>', NUMBERS),
        ('<script>x = {"imageId":"@.jpg"}</script>', UNIQIDS),
        ('<script>x = {"videoId":"@"}</script>', UUIDS),
        ('<script>x = {12:"@"}</script>', HEXES),
        ('<p id="@"><script>x = {"price":@}</script>', NUMBERS),
        ("<script><!--\nvar price = @;\n//--></script>", NUMBERS),
        ('<script>x = {"price":@}</script>', EPOCHS),
        ('<script>x = {"book":"isbn-@"}</script>', ("9780141036144", "9780199535569")),
        ('<script>x = {"session":"@"}</script>', ("Keynote1", "Workshop2")),
        ('<script>x = {"sessionDate":"@"}</script>', EVENINGS),
        ('<script>x = {"time":"@"}</script>', EVENINGS),
        ('<script>x = {"date":"@"}</script>', TIMES),
        ('<script>x = {"timestamp":@}</script>', ("2900000017", "2900086461")),
        ('<script type="application/ld+json">{"startDate":"@"}</script>', TIMES),
        ('<div class="col-@">', NUMBERS),
        ("<style>p{color:#@}</style>", HEXES),
    ],
)
def test_a_real_change_is_no_noise(template, values):
    assert not is_noise(template, values)


@pytest.mark.parametrize(
    ("template", "values", "media_type", "expected"),
    [
        ("/* Generated @ */\np{top:0}", ("Mon Jan 1 10:00:00", "Tue Feb 20 9:00:01"), "text/css", True),
        ("run();\n// built at @\n", TIMES, "text/javascript", True),
        ('var generatedAt = "@";', TIMES, "text/javascript", True),
        ('var opening = "@";', EVENINGS, "text/javascript", False),
        ('load("//a.org/@/a.js")', EPOCHS, "text/javascript", False),
        ('var buildId = "@";', HEXES, "text/javascript", False),
        ("/* Generated 10:00 */p{top:@px}", NUMBERS, "text/css", False),
        ("<feed><updated>@</updated></feed>", TIMES, "application/atom+xml", False),
    ],
)
def test_a_file_may_differ_in_when_it_was_generated(template, values, media_type, expected):
    assert is_noise(template, values, media_type) is expected
