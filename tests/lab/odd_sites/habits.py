"""Sites with the habits of old hand-written pages and of current site software."""

from tests.lab.odd_sites.case import Site
from tests.lab.site import Reply, Request, css, js, leaf, link, page, png, say

BOX = "<style>div{width:9px;height:9px}</style>"
HLS = "application/vnd.apple.mpegurl"
ENTRIES = "".join(f"<font size=2>entry {i}<br>" for i in range(5100))
BLOG = '<meta name="generator" content="WordPress 7.1"><link rel="https://api.w.org/" href="http://HOST/wp-json/">'
NS = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


def media(name: str, type: str) -> Reply:
    return Reply(b"\0\1\2\3" * 20 + f" disk-{name} ".encode(), type)


def only_from_own_pages(request: Request) -> Reply:
    if request.headers.get("Referer", "").startswith(f"http://{request.headers['Host']}/"):
        return png()
    return Reply(b"Forbidden", status=403)


def in_chosen_language(name: str, more: str = ""):
    def answer(request: Request) -> Reply:
        return page(("Bonjour " if "lang=fr" in request.headers.get("Cookie", "") else f"ok-{name} ") + more)

    return answer


def page_or_record(request: Request) -> Reply:
    if "text/html" in request.headers.get("Accept", ""):
        return page("ok-record " + link("/records/8", "next"))
    return Reply(b'{"id": 7}', "application/json", headers={"Vary": "Accept"})


def board() -> dict:
    """Eight topics of ten posts. Each post has its own address, and buttons that only ask for a log-in."""
    routes = {
        "/": page("".join(link(f"./viewtopic.php?t={t}", f"topic{t}") for t in range(8))),
        "*": Reply(page("Log in to do that.").body),
        "/robots.txt": Reply(status=404),
    }
    for topic in range(8):
        posts = range(topic * 10, topic * 10 + 10)
        text = f"ok-topic{topic} " + "".join(
            f'<div id="p{p}"><a href="./viewtopic.php?p={p}#p{p}">Post</a> Words of post {p}. '
            f'<a href="./posting.php?mode=quote&amp;p={p}">Quote</a></div>'
            for p in posts
        )
        head = f'<link rel="canonical" href="http://HOST/viewtopic.php?t={topic}">'
        reply = Reply(f'<!DOCTYPE html><head>{head}</head><body id="phpbb">{text}</body>'.encode())
        routes |= {f"/viewtopic.php?t={topic}": reply} | {f"/viewtopic.php?p={p}": reply for p in posts}
    return routes


def wiki(request: Request) -> Reply:
    """Each article has tools; each tool's page has a log-in link that returns to it."""
    tools = "".join(
        f'<a rel="nofollow" href="/index.php?title=A&amp;action={x}"></a>'
        for x in ("edit", "history", "info")
    )
    login = '<a href="/index.php?title=Special:UserLogin&amp;returnto=A"></a>'
    text = "ok-article" if request.target == "/" else "never-machinery"
    return page(text + tools + login, '<meta name="generator" content="MediaWiki 1.39">')


def urlset(path, status=200):
    return Reply(
        f"<urlset {NS}><url><loc>http://HOST{path}</loc></url></urlset>".encode(), "application/xml", status
    )


def feed(mark):
    return Reply(
        f'<?xml version="1.0"?><rss version="2.0"><channel><title>{mark}</title></channel></rss>'.encode(),
        "application/rss+xml",
    )


CASES = {
    # Ordinary and old sites
    "hotlink-guard": Site(
        {
            "/": page(f"<img src=\"/photos/harbour.png\" onload='{say('harbour')}'>"),
            "/photos/harbour.png": only_from_own_pages,
        },
        shows=("ok-harbour",),
    ),
    "language-cookie": Site(
        {
            "/": in_chosen_language("front", '<a href="/?lang=fr">FR</a> ' + link("/menu/", "menu")),
            "/?lang=fr": Reply(page("Bonjour disk-french").body, headers={"Set-Cookie": "lang=fr; Path=/"}),
            "/menu/": in_chosen_language("menu", link("/menu/wine/", "wine")),
            "/menu/wine/": in_chosen_language("wine"),
        },
        shows=("ok-front", "ok-menu", "ok-wine"),
    ),
    "page-reads-its-query": Site(
        {
            "/": page(link("/show.html?pic=quay", "quay") + link("/show.html?pic=mill", "mill")),
            **dict.fromkeys(
                ("/show.html?pic=quay", "/show.html?pic=mill"),
                page(
                    '<script>document.write("ok" + "-" + '
                    'new URLSearchParams(location.search).get("pic"))</script>'
                ),
            ),
        },
        shows=("ok-quay", "ok-mill"),
    ),
    "menu-written-by-script": Site(
        {
            "/": page('<script src="menu.js"></script>'),
            "/menu.js": js(
                "document.write('<a href=\"history.html\">to-history</a> ');\n"
                "document.write('<a href=\"members.html\">to-members</a> ');"
            ),
            "/history.html": leaf("history"),
            "/members.html": leaf("members"),
        }
    ),
    "hls-video": Site(
        {
            "/": page(f'<video controls><source src="/film/master.m3u8" type="{HLS}"></video>'),
            "/film/master.m3u8": Reply(b"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=900000\nlow/list.m3u8\n", HLS),
            "/film/low/list.m3u8": Reply(
                b"#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\npart0.ts\n#EXTINF:4,\npart1.ts\n#EXT-X-ENDLIST\n",
                HLS,
            ),
            "/film/low/part0.ts": media("first-part", "video/mp2t"),
            "/film/low/part1.ts": media("second-part", "video/mp2t"),
        }
    ),
    "url-in-custom-property": Site(
        {
            "/": page(
                '<div style="--hero:url(/uploads/hero.png)"></div>',
                '<link rel=stylesheet href="/theme/css/s.css">',
            ),
            "/theme/css/s.css": css("div{width:9px;height:9px;background-image:var(--hero)}"),
            "/uploads/hero.png": png("hero"),
        }
    ),
    "files-named-in-json": Site(
        {
            "/": page(
                '<script>fetch("data/album.json").then(r => r.json())'
                ".then(album => album.photos.forEach(p => "
                "document.body.append(Object.assign(new Image, {src: p.file}))))"
                "</script>"
            ),
            "/data/album.json": Reply(
                b'{"photos":[{"file":"photos/1.png"},{"file":"photos/2.png"}]}', "application/json"
            ),
            "/photos/1.png": png("one"),
            "/photos/2.png": png("two"),
        },
        needs_server=True,
    ),
    "included-fragment": Site(
        {
            "/": page(
                '<nav></nav><script>fetch("nav.html").then(r => r.text())'
                '.then(t => document.querySelector("nav").innerHTML = t)</script>'
            ),
            "/nav.html": Reply(b'ok-nav <a href="prices.html">Prices</a>'),
            "/prices.html": page("disk-prices"),
        },
        needs_server=True,
    ),
    "width-placeholder": Site(
        {
            "/": page(
                '<img class=lazyload data-src="//HOST/cdn/shop/products/mug_{width}x.png?v=17" '
                'data-widths="[180, 360]">'
                "<script>const i = document.images[0];"
                'i.src = i.dataset.src.replace("{width}", JSON.parse(i.dataset.widths)[1])</script>'
            ),
            "/cdn/shop/products/mug_180x.png?v=17": png(),
            "/cdn/shop/products/mug_360x.png?v=17": png("mug"),
        }
    ),
    "forum-post-links": Site(board(), most_requests=60),
    "html-only-on-request": Site(
        {"/": page(link("/records/7", "record")), "/records/7": page_or_record, "/records/8": leaf("next")}
    ),
    "header-line-without-colon": Site(
        {
            "/": page(link("/a.html", "a")),
            "/a.html": Reply(leaf("a").body, headers={"Strict-Transport-Security": "max-age=60;\r\npreload"}),
        }
    ),
    "drop-down-form": Site(
        {
            "/": page(
                '<form action="/issue.php"><select name="no" onchange="this.form.submit()">'
                '<option value="1">Spring<option value="2">Autumn</select></form>'
            ),
            "/issue.php?no=1": page("disk-spring"),
            "/issue.php?no=2": page("disk-autumn"),
        }
    ),
    "flashvars": Site(
        {
            "/": page(
                '<object type="application/x-shockwave-flash"><param name="movie" value="/player.swf">'
                '<param name="FlashVars" value="loop=no&amp;soundFile=http://HOST/audio/choir.mp3"></object>'
            ),
            "/player.swf": media("player", "application/x-shockwave-flash"),
            "/audio/choir.mp3": media("choir", "audio/mpeg"),
        }
    ),
    "link-through-own-function": Site(
        {
            "/": page(
                "<script>function showPhoto(url) { window.open(url, 'photo') }</script>"
                "<a href=\"javascript:showPhoto('big/3.html')\">Enlarge</a>"
            ),
            "/big/3.html": page("disk-enlarged"),
        }
    ),
    "time-stamp-appended": Site(
        {
            "/": page(
                '<script>fetch("/q/17.json?_=" + Date.now()).then(r => r.json())'
                ".then(j => document.body.append(j.text))</script>"
            ),
            "*": lambda request: (
                Reply(b'{"text": "ok-answer"}', "application/json")
                if request.target.startswith("/q/17.json")
                else Reply(status=404)
            ),
        },
        shows=("ok-answer",),
        needs_server=True,
    ),
    "unclosed-url": Site(
        {"/": page('<div style="background-image: url(\'/up/a.png"></div>', BOX), "/up/a.png": png("cover")}
    ),
    # A long hand-written page
    "long-list-with-unclosed-font": Site(
        {"/": page(link("/deep.html", "deep") + ENTRIES), "/deep.html": leaf("deep")}
    ),
    # Wikis and script-built sites
    "wiki-machinery": Site({"*": wiki}, shows=("ok-article",), untouched=("action=edit", "UserLogin")),
    "chunk-id-in-another-file": Site(
        {
            "/": page('<script src="/s/runtime.js"></script><script src="/s/page.js"></script>'),
            "/s/runtime.js": js(
                'var r={};self.webpackChunk=[];r.u=e=>"chunks/"+e+".b69.js",r.p="/s/",'
                'r.e=e=>{var s=document.createElement("script");s.src=r.p+r.u(e);document.head.append(s)};'
            ),
            "/s/page.js": js("r.e(947)"),
            "/s/chunks/947.b69.js": js(say("lazy")),
        },
        shows=("ok-lazy",),
    ),
    "rooted-path-in-script-file": Site(
        {
            "/": page('<script src="/app.js"></script>'),
            "/app.js": js('var s=document.createElement("script");s.src="/more.js";document.head.append(s)'),
            "/more.js": js(say("more")),
        },
        shows=("ok-more",),
    ),
    "island-attributes": Site(
        {
            "/": page(
                '<astro-island component-url="/_astro/Count.js"></astro-island>'
                '<script>import(new URL(document.querySelector("astro-island")'
                '.getAttribute("component-url"),location))</script>'
            ),
            "/_astro/Count.js": js(say("island")),
        },
        shows=("ok-island",),
        needs_server=True,
    ),
    "index-from-a-base": Site(
        {
            "/": page('<script>var config={base:"."}</script><script src="/assets/bundle.js"></script>'),
            "/assets/bundle.js": js(
                'fetch(new URL("search/search_index.json",new URL(config.base,location)))'
                '.then(r=>r.json()).then(d=>document.body.append("ok-"+d.word))'
            ),
            "/search/search_index.json": Reply(b'{"word":"found"}', "application/json"),
        },
        shows=("ok-found",),
        needs_server=True,
    ),
    # A current WordPress and its plugins
    "binding-named-srcset": Site(
        {
            "/": page(
                '<img data-wp-bind--srcset="state.big" alt="">'
                "<script>const state={big:'/big.png 1x'}, i=document.images[0];"
                "const [root,key]=i.getAttribute('data-wp-bind--srcset').split('.');"
                f"if(root=='state'&&state[key]){{{say('bound')}}}</script>",
                BLOG,
            ),
            "/big.png": png(),
        },
        shows=("ok-bound",),
        untouched=("state.big",),
    ),
    "template-named-library": Site(
        {
            "/": page(
                "<script>var builder={debug:false,"
                'urls:{assets:"http:\\/\\/HOST\\/wp-content\\/plugins\\/b\\/assets\\/"}}</script>'
                '<script src="/wp-content/plugins/b/assets/js/front.js"></script>',
                BLOG,
            ),
            "/wp-content/plugins/b/assets/js/front.js": js(
                'const n=builder.urls.assets,r=builder.debug?"":".min",s=document.createElement("script");'
                "s.src=`${n}lib/popup/popup${r}.js?ver=4`;document.head.append(s);"
            ),
            "/wp-content/plugins/b/assets/lib/popup/popup.min.js?ver=4": js(say("popup")),
        },
        shows=("ok-popup",),
    ),
    "choice-in-cart-form": Site(
        {
            "/": page(
                '<form class="variations_form cart" method="post" action="/"><select name="colour">'
                "<option>Red<option>Blue</select><button>Buy</button></form>"
                f"<script>if(!document.querySelector('select').disabled){{{say('choosable')}}}</script>",
                BLOG,
            ),
        },
        shows=("ok-choosable",),
    ),
    # WordPress themes, languages and sitemaps
    "wp-stylesheet-from-admin-ajax": Site(
        {
            "/": page(
                "<div>front</div>",
                BLOG
                + '<link rel="stylesheet" href="http://HOST/wp-admin/admin-ajax.php?action=theme_css&amp;ver=6.8">',
            ),
            "/wp-admin/admin-ajax.php?action=theme_css&ver=6.8": css(
                "div{background:url(/wp-content/uploads/b.png)}"
            ),
            "/wp-content/uploads/b.png": png("styled"),
        }
    ),
    "wp-main-feed-of-a-language": Site(
        {
            "/": page(link("/de/", "german"), BLOG),
            "/de/": page(
                "ok-german",
                BLOG + '<link rel="alternate" type="application/rss+xml" href="http://HOST/de/feed/">',
            ),
            "/de/feed/": feed("disk-german-feed"),
        }
    ),
    "wp-sitemap-part-sent-as-404": Site(
        {
            "/": page("ok-front", BLOG),
            "/robots.txt": Reply(b"Sitemap: http://HOST/wp-sitemap.xml\n", "text/plain"),
            "/wp-sitemap.xml": Reply(
                f"<sitemapindex {NS}><sitemap><loc>http://HOST/wp-sitemap-posts-page-2.xml</loc></sitemap></sitemapindex>".encode(),
                "application/xml",
            ),
            "/wp-sitemap-posts-page-2.xml": urlset("/unlinked/", 404),
            "/unlinked/": page("disk-unlinked"),
        }
    ),
}
