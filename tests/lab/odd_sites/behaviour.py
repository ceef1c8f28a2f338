"""Sites that redirect, fail, forbid or never end."""

import gzip
import random

from tests.lab.odd_sites.case import Site
from tests.lab.site import Reply, Request, leaf, link, moved, page, png

ZIPPED = gzip.compress(page("<p>" + "words " * 9000 + "ok-whole").body, 0)
VOCABULARY = [a + b + c for a in "bdgkmprt" for b in ("a", "ei", "o", "u") for c in "lnsx"]
GZIP = {"Content-Encoding": "gzip"}


def needs_cookie(request: Request) -> Reply:
    if "seen=1" in request.headers.get("Cookie", ""):
        return leaf("inside")
    return moved("/inside/", 302, **{"Set-Cookie": "seen=1; Path=/"})


def next_day(request: Request) -> Reply:
    day = request.target.rpartition("=")[2]
    if not day.isdecimal():
        return Reply(status=404)
    return page(f'No events on day {day}. <a href="/events/?day={int(day) + 1}">next</a>')


def wiki_page(request: Request) -> Reply:
    """One of 1,600 pages that share a path and each say something new."""
    name = request.target.rpartition("=")[2]
    if not name.isdecimal():
        return Reply(status=404)
    number = int(name)
    text = " ".join(random.Random(number).choices(VOCABULARY, k=40))
    children = range(number * 3 + 1, min(number * 3 + 4, 1600))
    return page(text + "".join(f'<a href="index.php?id={child}">more</a>' for child in children))


CASES = {
    # WordPress
    "wordpress-copies": Site(
        {
            "/": page(
                link("/post/", "post")
                + link("/post/?replytocom=5#respond", "post")
                + link("/post/?utm_source=feed", "post"),
                '<meta name=generator content="WordPress 6.5">'
                '<link rel="https://api.w.org/" href="http://HOST/wp-json/">'
                '<link rel=EditURI href="http://HOST/xmlrpc.php?rsd">'
                '<link rel=alternate type="application/json+oembed" href="/wp-json/oembed/1.0/embed?url=x">',
            ),
            "/post/": leaf("post"),
            "/post/?replytocom=5": leaf("post"),
            "/post/?utm_source=feed": leaf("post"),
        },
        untouched=("replytocom", "utm_source", "wp-json", "xmlrpc"),
    ),
    # Redirects and hosts
    "redirect-chain": Site(
        {
            "/": page(link("/old/a", "new") + '<img src="/old.png">'),
            "/old/a": moved("b", 302),
            "/old/b": moved("http://HOST/new/deep/", 308),
            "/new/deep/": page('ok-new <img src="x.png">'),
            "/new/deep/x.png": png("beside"),
            "/old.png": moved("/media/new.png"),
            "/media/new.png": png("picture"),
        }
    ),
    "redirect-slash": Site(
        {
            "/": page(link("/a/", "a") + link("/b", "b")),
            "/a/": moved("/a"),
            "/a": leaf("a"),
            "/b": moved("/b/"),
            "/b/": leaf("b"),
        }
    ),
    "front-page-redirects": Site({"/": moved("/en/home", 302), "/en/home": leaf("home")}),
    "redirects-to-nowhere": Site(
        {
            "/": page('<a href="/a">a</a><a href="/c">c</a><a href="/d">d</a>' + link("/z", "z")),
            "/a": moved("/b"),
            "/b": moved("/a"),
            "/c": moved("http://HOST:bad/"),
            "/d": moved("mailto:a@example.org"),
            "/z": leaf("z"),
        }
    ),
    "other-sites-left-alone": Site(
        {
            "/": page('ok-front <a href="http://OTHER/x">x</a> <a href="/go">go</a>'),
            "/go": moved("http://OTHER/y"),
        }
    ),
    "second-hostname": Site(
        {
            "/": page(link("http://ALIAS/a/", "a") + link("/a/", "a") + '<img src="//ALIAS/p.png">'),
            "/a/": leaf("a"),
            "/p.png": png("p"),
        }
    ),
    "cookie-gate": Site(
        {"/": page(link("/inside/", "inside")), "/inside/": needs_cookie}, shows=("ok-inside",)
    ),
    # Traps, rules and failures
    "growing-paths": Site(
        {
            "/robots.txt": Reply(status=404),
            "*": page('<a href="more/">more</a>'),
            "/": page('ok-front <a href="x/">x</a>'),
        },
        most_requests=60,
    ),
    "endless-calendar": Site(
        {"/": page('<a href="/events/?day=1">events</a>' + link("/z", "z")), "/z": leaf("z"), "*": next_day},
        most_requests=1500,
    ),
    "large-site-on-one-path": Site(
        {
            "/": page('<a href="/index.php?id=0">wiki</a>'),
            "/index.php?id=1599": page("disk-last"),
            "*": wiki_page,
        },
        most_requests=1700,
    ),
    "robots-and-sitemap": Site(
        {
            "/": page('<a href="/private/a">a</a>' + link("/private/open", "open")),
            "/robots.txt": Reply(
                b"\xef\xbb\xbfuser-agent: *\r\nDISALLOW: /private/\r\nAllow: /private/open\r\n"
                b"Sitemap: http://HOST/map.xml\r\n",
                "text/plain",
            ),
            "/map.xml": Reply(
                b'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
                b"<url><loc>http://HOST/orphan/</loc></url></urlset>",
                "application/xml",
            ),
            "/private/open": leaf("open"),
            "/orphan/": page("disk-orphan"),
        },
        untouched=("/private/a",),
    ),
    "throttled-once": Site(
        {
            "/": page(link("/a", "a")),
            "/a": lambda r: (
                leaf("a")
                if r.earlier
                else Reply(b"never-slow-down", status=429, headers={"Retry-After": "1"})
            ),
        },
        browsable=False,
    ),
    "gzip-cut-short-once": Site(
        {
            "/": page(link("/a", "whole")),
            "/a": lambda r: Reply(ZIPPED if r.earlier else ZIPPED[:9000], headers=GZIP),
        },
        browsable=False,
    ),
    "broken-links": Site(
        {
            "/": page(
                '<a href="/gone">g</a><a href="/500">e</a><a href="http://[bad">b</a>' + link("/z", "z")
            ),
            "/500": Reply(b"never-server-error", status=500),
            "/z": leaf("z"),
        }
    ),
}
