"""A small site with every kind of old address, for the tests of exported sites."""

from pathlib import Path

from archiver.archive import Archive
from tests.lab.site import Reply, Route, css, js, leaf, link, moved, page, png, serving

FEED = b"""<?xml version="1.0"?><rss version="2.0"><channel><link>http://HOST/</link>
<item><link>http://HOST/post/</link><guid>http://HOST/?p=1</guid></item></channel></rss>"""
STYLE = '<link rel="stylesheet" href="/s.css?ver=1">'
SEARCH_FORM = '<form role="search" action="/"><input type="search" name="q"></form>'
POST_HEAD = """<title>A post</title><link rel="canonical" href="http://HOST/post/">
<meta property="og:image" content="http://HOST/a.png">
<script type="application/ld+json">{"url":"http:\\/\\/HOST\\/post\\/"}</script>
<script src="/s.js"></script>"""
POST = f"""<nav>menuword</nav><div id="cookies">Accept?</div>{SEARCH_FORM}
<main>ok-post heron &lt;img src=x onerror=alert(1)&gt; <img src="../a.png">
<a href="http://HOST/missing/">dead</a>
<a href="https://share.example/?u=http%3A%2F%2FHOST%2Fpost%2F">share</a>
<a href="https://web.example/2019/http://HOST/">as it was</a></main>"""

# Each old address, and the text that it must lead to.
OLD_ADDRESSES = {
    "/post/": "ok-post",
    "/about": "ok-about",
    "/old/": "ok-post",
    "/old": "ok-post",
    "/OLD/": "ok-about",
    "/today": "ok-about",
    "/?p=1": "ok-post",
    "/?cat=1": "ok-cat1",
    "/?cat=1&paged=2": "ok-cat2",
    "/?cat=12": "ok-cat12",
    "/?tag=caf%c3%a9": "ok-tag",
    "/?q=a+b%26c": "ok-spaced",
    "/?q=$host;}%22%0Areturn": "ok-hostile-query",
    "/index.html?v=2": "ok-second",
    "/view.php": "ok-view",
    "/view.php?id=7": "ok-seven",
    "/File:Cat.jpg": "ok-cat-page",
    "/caf%C3%A9%201/": "ok-cafe",
    "/caf%E9/": "ok-latin",
    "/a$host;%7D%22%20%5C%251(*": "ok-hostile-path",
    "/no%231%2541/": "ok-numbered",
    "/to-odd": "ok-cafe",
    "/x;=cmd": "ok-post",
}


def routes() -> dict[str, Route]:
    known: dict[str, Route] = {address: leaf(text[3:]) for address, text in OLD_ADDRESSES.items()}
    known |= {
        "/post/": page(POST, POST_HEAD),
        **dict.fromkeys(("/old/", "/old", "/?p=1", "/x;=cmd"), moved("/post/")),
        "/OLD/": moved("/about"),
        "/today": moved("/about", 302),
        "/to-odd": moved("/caf%C3%A9%201/"),
        "/index.html": moved("/"),
        "/away": moved("https://elsewhere.example/$uri;x?a=%22b"),
        "/feed/": Reply(FEED, "application/rss+xml"),
        "/?feed=rss2": Reply(FEED + b" ", "application/rss+xml"),
    }
    links = "".join(link(address.replace("&", "&amp;"), "there") for address in known)
    return known | {
        "/": page(f"<header>Our site</header>{SEARCH_FORM}<main>ok-front {links}</main>", STYLE),
        "/a.png": png("picture"),
        "/s.css?ver=1": css("body { background: url(a.png) }"),
        "/s.js": js('const picture = "http://HOST/a.png", post = (id) => "http://HOST/?p=" + id;'),
        "/robots.txt": Reply(b"User-agent: *\nDisallow: /private/\nSitemap: http://HOST/x.xml", "text/plain"),
        "*": Reply(page("<main>ok-not-found <img src='/a.png'></main>").body, status=404),
    }


def archived(folder: Path, site: dict[str, Route] | None = None, **options: object) -> str:
    """Archive a site, switch it off, and give the host that it had."""
    with serving(site or routes()) as running:
        Archive(folder).crawl(start_urls=[running.url], **options)
    return running.host


def files_in(folder: Path) -> dict[str, bytes]:
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
