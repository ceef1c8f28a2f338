"""phpBB."""

from collections.abc import Iterator

from archiver.documents.adapting import ScannedPage
from archiver.documents.html_scanner import Tag
from archiver.engines import edits
from archiver.engines.engine import JOB, LOG_IN, Engine, patterns
from archiver.regexes import regex

POST = regex(r"/viewtopic\.php\?(?:.*&)?p=(\d+)")
TOPIC = regex(r"/viewtopic\.php\?(?:.*&)?t=(\d+)")
START = regex(r"[?&]start=(\d+)")
# Some versions put the usual order into the links to further pages, so sort keys are dropped, not skipped.
LISTING_KEYS = ("st", "sk", "sd", "start=0")
TOPIC_KEYS = (*LISTING_KEYS, "f", "hilit")


class PhpBB(Engine):
    """The engine for phpBB 3."""

    name = "phpbb"
    title = "phpBB"
    hints = ("phpbb", "phpBB")
    evidence = regex(
        r"""<body\b[^<>]*\bid=["']?phpbb["'\s>]|<meta name="copyright" content="[^"<>]*phpBB Group"""
    )
    endpoints = patterns(
        {
            JOB: r"/cron\.php(\?|$)|/cron/cron\.task\.",
            LOG_IN: r"/ucp\.php(?!\?mode=(terms|privacy))|/user/(forgot_password|delete_cookies)",
            "posting": r"/(posting|report|mcp)\.php|/post/\d+/report|/adm/index\.php",
            "search": r"/(search|viewonline)\.php",
            "contact": r"/memberlist\.php\?(.*&)?mode=(email|contact|searchuser)",
            "sort": r"/memberlist\.php\?(.*&)?(sk|sd|first_char)=",
            "view": r"[?&]view=(next|previous|print|unread|viewpoll)\b",
            "subscription": r"[?&]((un)?watch=(topic|forum)|bookmark=1|mark=(topics|forums))",
            "feed": r"/app\.php/feed/(topic|forum)/|/feed/(topic|forum)/\d|/feed\.php\?(.*&)?[tf]=",
        }
    )
    permalink = (POST, "p")
    needs_server = ("posting", "private messages", "the search box", "logging in")

    def aliases(self, page: ScannedPage) -> Iterator[tuple[Tag, str]]:
        yield from super().aliases(page)
        links = [(tag, url) for tag, url in page.links() if not self.endpoint(url)]
        yield from _last_posts(links)
        for tag, url in links:
            keys = (
                TOPIC_KEYS if "/viewtopic.php?" in url else LISTING_KEYS if "/viewforum.php?" in url else ()
            )
            if (plain := edits.without_keys(url, keys)) != url:
                yield tag, plain


def _last_posts(links: list[tuple[Tag, str]]) -> Iterator[tuple[Tag, str]]:
    """In a list of topics, the post that is linked after a title is on that topic's last page."""
    last_pages: dict[str, tuple[int, str]] = {}
    for _, url in links:
        if (topic := TOPIC.search(url)) and not POST.search(url):
            start = START.search(url)
            this_page = (int(start[1][:9]) if start else 0, edits.without_keys(url, TOPIC_KEYS))
            last_pages[topic[1]] = max(this_page, last_pages.get(topic[1], this_page))
    last_page = last_post = None
    for tag, url in links:
        if "topictitle" in tag.words("class"):
            topic = TOPIC.search(url)
            last_page, last_post = last_pages.get(topic[1]) if topic else None, None
        elif last_page and (post := POST.search(url)) and last_post in (None, post[1]):
            last_post = post[1]
            yield tag, f"{last_page[1]}#p{last_post}"
