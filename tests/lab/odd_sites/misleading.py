"""Sites that would mislead a reader of scripts, or that an eager rewriting would make worse."""

import json
from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.lab.odd_sites.case import Site
from tests.lab.site import Reply, Request, Route, css, js, leaf, link, moved, page, png, say

BOX = "<style>div{width:9px;height:9px}</style>"
HLS = "application/vnd.apple.mpegurl"
SHOW = "function show(u){var i=new Image;i.src=u;document.body.appendChild(i)}"
FACETS = {
    "fibre": ("wool", "silk", "linen", "alpaca", "cotton"),
    "shade": ("red", "moss", "slate", "cream", "navy", "rust"),
    "ply": ("2", "4", "8", "12"),
}


def data(value: object) -> Reply:
    return Reply(json.dumps(value).encode(), "application/json")


def kept(name: str, type: str) -> Reply:
    return Reply(b"\0\1\2\3" * 20 + f" disk-{name} ".encode(), type)


def script(src: str) -> str:
    return f'<script src="{src}"></script>'


def playlist(*lines: str) -> Reply:
    return Reply("\n".join(("#EXTM3U", "#EXT-X-VERSION:4", *lines, "")).encode(), HLS)


def guarded(reply: Reply) -> Route:
    def answer(request: Request) -> Reply:
        own = request.headers.get("Referer", "").startswith(f"http://{request.headers['Host']}/")
        return reply if own else Reply(b"Forbidden", status=403)

    return answer


def behind_cookie_test(name: str, more: str = "") -> Route:
    def answer(request: Request) -> Reply:
        if "visitor=seen" in request.headers.get("Cookie", ""):
            return page(f"ok-{name} {more}")
        return moved(f"/cookie-test?for={name}", 302, **{"Set-Cookie": "probe=1; Path=/; HttpOnly"})

    return answer


def cookie_test(back: str) -> Route:
    def answer(request: Request) -> Reply:
        if "probe=1" not in request.headers.get("Cookie", ""):
            return page("Please allow cookies. never-refused")
        return moved(back, 302, **{"Set-Cookie": "visitor=seen; Path=/; HttpOnly"})

    return answer


def yarn_shop(request: Request) -> Reply:
    """Each list offers to tick or untick every facet, so that there are 32,768 lists."""
    address = urlsplit(request.target)
    if address.path != "/yarn/":
        return Reply(status=404)
    chosen = set(parse_qsl(address.query))
    boxes = "".join(
        f'<a href="/yarn/?{escape(urlencode(sorted(chosen ^ {(f"{key}[]", value)})))}">{value}</a> '
        for key, values in FACETS.items()
        for value in values
    )
    goods = "" if chosen else link("/item?id=1", "skein1") + link("/yarn/?page=2", "second-list")
    return page(f"ok-yarn {boxes}{goods}")


CASES = {
    # What scripts and data name and find in the copy
    # Babel turns template strings into chains of concat() over a folder that the same file sets.
    "templates-after-babel": Site(
        {
            "/": page(link("/tools/tides/", "tides")),
            "/tools/tides/": page("ok-tides " + script("/dist/legacy.js")),
            "/dist/legacy.js": js(
                f'!function(){{"use strict";{SHOW}var t="/static/v3",e="gauge",'
                'n=document.createElement("script");show("".concat(t,"/img/moon.png")),'
                'n.src="".concat(t,"/widgets/").concat(e,".js"),document.head.appendChild(n)}();'
            ),
            "/static/v3/img/moon.png": png("moon"),
            "/static/v3/widgets/gauge.js": js(say("gauge")),
        },
        shows=("ok-gauge",),
    ),
    # An editor's loader cuts its folder out of its own script tag, and loads a skin and a language from it.
    "loader-cuts-its-own-address": Site(
        {
            "/": page(link("/guestbook/sign.html", "sign")),
            "/guestbook/sign.html": page("ok-sign <div></div>" + script("/vendor/pad/pad.js?v=4.2"), BOX),
            "/vendor/pad/pad.js?v=4.2": js(
                "(function () {\n"
                "  var tags = document.getElementsByTagName('script'), me = tags[tags.length - 1].src;\n"
                "  var home = me.substring(0, me.lastIndexOf('/') + 1);\n"
                "  document.write('<link rel=\"stylesheet\" href=\"' + home + 'skins/sand/skin.css\">');\n"
                "  document.write('<scr' + 'ipt src=\"' + home + 'lang/en.js\"></scr' + 'ipt>');\n"
                "})();\n"
            ),
            "/vendor/pad/skins/sand/skin.css": css("div{background:url(buttons.png)}"),
            "/vendor/pad/skins/sand/buttons.png": png("buttons"),
            "/vendor/pad/lang/en.js": js(say("english")),
        },
        shows=("ok-english",),
    ),
    # Each page tells a shared menu how far up the top is; only an inner page carries the menu at first.
    "menu-with-way-to-the-top": Site(
        {
            "/": page(link("api/core/list.html", "list")),
            "/api/core/list.html": page(
                'ok-list <script>var toRoot = "../../";</script>' + script("../../res/nav.js")
            ),
            "/res/nav.js": js(
                "var entries = [{text: 'terms', url: 'help/terms.html'},\n"
                "               {text: 'sorting', url: 'api/util/sorting.html#stable'}];\n"
                "document.write('<img src=\"' + toRoot + 'res/badge.png\">');\n"
                "entries.forEach(function (e) {\n"
                "  document.write('<a href=\"' + toRoot + e.url + '\">to-' + e.text + '</a> ');\n});\n"
            ),
            "/res/badge.png": png("badge"),
            "/help/terms.html": page(
                'ok-terms <script>var toRoot = "../";</script>' + script("../res/nav.js")
            ),
            "/api/util/sorting.html": leaf("sorting"),
        }
    ),
    # One script asks for the same relative name in every album's folder, also in albums found much later.
    "same-name-in-every-folder": Site(
        {
            "/": page(link("/albums/spring/", "spring")),
            "/albums/spring/": page("ok-spring " + link("../summer/", "summer") + script("/album.js")),
            "/albums/summer/": page("ok-summer " + link("/attic/", "attic") + script("/album.js")),
            "/attic/": page("ok-attic " + link("1987/winter/", "winter")),
            "/attic/1987/winter/": page("ok-winter " + script("/album.js")),
            "/album.js": js(SHOW + 'fetch("photos.json").then(r=>r.json()).then(list=>list.forEach(show))'),
            "/albums/spring/photos.json": data(["slides/lamb.png"]),
            "/albums/summer/photos.json": data(["slides/hay.png"]),
            "/attic/1987/winter/photos.json": data(["slides/sledge.png"]),
            "/albums/spring/slides/lamb.png": png("lamb"),
            "/albums/summer/slides/hay.png": png("hay"),
            "/attic/1987/winter/slides/sledge.png": png("sledge"),
        },
        shows=("ok-lamb", "ok-hay", "ok-sledge"),
        needs_server=True,
    ),
    # A search worker's names count from the worker, not the page, and one is from the top of the host.
    "worker-with-imports": Site(
        {
            "/": page(link("/manual/find/", "find")),
            "/manual/find/": page(
                'ok-find <script>new Worker("/search/worker.js").onmessage = '
                'e => document.body.append(" ok" + "-" + e.data)</script>'
            ),
            "/search/worker.js": js(
                'importScripts("stem.js", "/lib/rank.js");\n'
                'fetch("words.json").then(r => r.json()).then(d => postMessage(rank(stem(d.words))));\n'
            ),
            "/search/stem.js": js("function stem(words) { return words.map(w => w.slice(0, -3)) }"),
            "/lib/rank.js": js("function rank(words) { return words[0] }"),
            "/search/words.json": data({"words": ["matching"]}),
        },
        shows=("ok-match",),
        needs_server=True,
    ),
    # A deep page has a base element, from which its scripts' relative names count.
    "script-names-under-a-base": Site(
        {
            "/": page(link("/portal/events/2021/fair.html", "fair")),
            "/portal/events/2021/fair.html": page(
                "ok-fair " + script("media/site.js") + "<script>show('images/stalls.png')</script>",
                '<base href="http://HOST/portal/">',
            ),
            "/portal/media/site.js": js(
                SHOW + "\nshow('templates/green/leaf.png');\n"
                "document.write('<a href=\"contact.html\">to-contact</a>');"
            ),
            "/portal/images/stalls.png": png("stalls"),
            "/portal/templates/green/leaf.png": png("leaf"),
            "/portal/contact.html": leaf("contact"),
        },
        shows=("ok-stalls", "ok-leaf"),
    ),
    # A page has no final slash and pages below it: its script's relative names count from the folder above.
    "no-final-slash": Site(
        {
            "/": page(link("/walks/coast", "coast")),
            "/walks/coast": page(
                "ok-coast " + link("coast/north", "north") + script("/walk.js") + "<script>"
                "show('maps/coast.png'); document.write('<a href=\"moor\">to-moor</a>')</script>"
            ),
            "/walks/coast/north": page("ok-north " + script("/walk.js")),
            "/walk.js": js(SHOW + 'show("/signs/waymark.png");'),
            "/walks/maps/coast.png": png("map"),
            "/walks/moor": leaf("moor"),
            "/signs/waymark.png": png("waymark"),
        },
        shows=("ok-map", "ok-waymark"),
    ),
    # An old frame set is written by a script in a comment, and its menu frame lies in another folder.
    "frame-set-written-by-script": Site(
        {
            "/": Reply(
                b'<HTML><HEAD><SCRIPT LANGUAGE="JavaScript1.2"><!--\n'
                b"document.write('<FRAMESET COLS=\"200,*\">');\n"
                b"document.write('<FRAME NAME=nav SRC=frames/left.htm>');\n"
                b'document.write("<FRAME NAME=main SRC=\\"text/welcome.htm\\"></FRAMESET>");\n'
                b"//--></SCRIPT></HEAD></HTML>",
                "text/html",
            ),
            "/frames/left.htm": page(
                "ok-left <SCRIPT><!--\nfunction item(text, to) {\n"
                "  document.writeln('<A TARGET=main HREF=\"' + to + '\">to-' + text + '</A>') }\n"
                'item("engines", "../text/engines.htm")\nitem("wagons", "/stock/Wagons.HTM")\n//--></SCRIPT>'
                '<SELECT onChange="parent.main.location.href=this.options[this.selectedIndex].value">'
                '<OPTION VALUE="">Go to<OPTION VALUE="../text/signals.htm">Signals</SELECT>'
            ),
            "/text/welcome.htm": leaf("welcome"),
            "/text/engines.htm": leaf("engines"),
            "/stock/Wagons.HTM": leaf("wagons"),
            "/text/signals.htm": page("disk-signals"),
        }
    ),
    # JSON names pictures in its keys, in a srcset and in rows of an array, with escapes and a byte mark.
    "json-with-odd-keys": Site(
        {
            "/": page(link("/museum/coins/", "coins")),
            "/museum/coins/": page(
                f"ok-coins <script>{SHOW}fetch('/data/coins.json').then(r => r.json()).then(d => {{"
                "Object.keys(d.captions).forEach(show); show(d['@rows'][0][2]);"
                "document.body.append(Object.assign(new Image, {srcset: d['x:set']})) })</script>"
            ),
            "/data/coins.json": Reply(
                b"\xef\xbb\xbf"
                rb'{"captions":{"/scans/groat.png":"A groat, 4d."},'
                rb'"@rows":[[7,"Half franc","\u002Fscans\u002Fpi\u00e8ce 7.png"]],'
                rb'"x:set":"/scans/noble-s.png 1x, /scans/noble-l.png 2x"}',
                "application/json",
            ),
            "/scans/groat.png": png("groat"),
            "/scans/pi%C3%A8ce%207.png": png("franc"),
            "/scans/noble-s.png": png("noble"),
            "/scans/noble-l.png": Reply(png().body + b" disk-large-noble ", "image/png"),
        },
        shows=("ok-groat", "ok-franc", "ok-noble"),
        needs_server=True,
    ),
    # A header fragment includes a menu fragment, and both serve pages at two depths.
    "fragments-within-fragments": Site(
        {
            "/": page('<header data-include="/parts/head.html"></header>' + script("/include.js")),
            "/include.js": js(
                "(function fill(root) { root.querySelectorAll('[data-include]').forEach(async el => {\n"
                "  el.innerHTML = await (await fetch(el.dataset.include)).text(); fill(el);\n"
                "}) })(document);\n"
            ),
            "/parts/head.html": Reply(
                b'<img src="/brand/mast.png"><nav data-include="/parts/menus/main.html"></nav>'
            ),
            "/parts/menus/main.html": Reply(link("/choir/tours/wales/", "wales").encode()),
            "/choir/tours/wales/": page(
                'ok-wales <header data-include="/parts/head.html"></header>'
                '<aside data-include="../dates.html"></aside>' + script("/include.js")
            ),
            "/choir/tours/dates.html": Reply(link("programme.html", "programme").encode()),
            "/choir/tours/wales/programme.html": leaf("programme"),
            "/brand/mast.png": png("mast"),
        },
        shows=("ok-mast",),
        needs_server=True,
    ),
    # An endless list gets HTML inside JSON, and each answer gives the address of the next.
    "more-posts-in-json": Site(
        {
            "/": page(link("/diary/", "diary")),
            "/diary/": page(
                "ok-diary <main></main><script>function more(url) { fetch(url).then(r => r.json())"
                ".then(d => { document.querySelector('main').insertAdjacentHTML('beforeend', d.html);"
                "if (d.next) more(d.next) }) } more('/feeds/diary.json?page=1')</script>"
            ),
            "/feeds/diary.json?page=1": data(
                {"html": f"<p>{link('/diary/thaw/', 'thaw')}</p>", "next": "/feeds/diary.json?page=2"}
            ),
            "/feeds/diary.json?page=2": data(
                {"html": '<img src="/up/frost.png">' + link("http://HOST/diary/ice/", "ice"), "next": None}
            ),
            "/diary/thaw/": leaf("thaw"),
            "/diary/ice/": leaf("ice"),
            "/up/frost.png": png("frost"),
        },
        shows=("ok-frost",),
        needs_server=True,
    ),
    # Minified code has quotes and slashes in patterns, divisions and nested templates ahead of its paths.
    "paths-after-patterns": Site(
        {
            "/": page("<div></div><p></p>" + script("/js/all.min.js"), BOX),
            "/js/all.min.js": js(
                f"/*! don't edit */(()=>{{{SHOW}"
                r"""const q=s=>s.replace(/["'`]/g,"").replace(/\/*$/,""),w=innerWidth/2,h=(w+1)/3;"""
                r"""show("/i/first.png");if(h)/^https?:\/\//.test(q("it's"));"""
                r"""document.querySelector("p").innerHTML=`<b>${w?`<img src="/i/second.png">`:"'"}</b>`;"""
                r"""const s=document.createElement("style");"""
                r"""s.textContent="div{background:url(/i/third.png)}",document.head.append(s),"""
                r"""show(w?"\/i\/fourth.png":'')})();"""
            ),
            **{f"/i/{name}.png": png(name) for name in ("first", "second", "third", "fourth")},
        }
    ),
    # Vite lists a lazy chunk's styles without the leading slash, and a helper puts the slash back.
    "vite-preload-list": Site(
        {
            "/": page(link("/plans/garden/", "garden")),
            "/plans/garden/": page(
                'ok-garden <div></div><script type="module" src="/assets/index-Bq3x.js"></script>', BOX
            ),
            "/assets/index-Bq3x.js": js(
                "const __vite__mapDeps=(i,m=__vite__mapDeps,d=(m.f||(m.f="
                '["assets/Beds-C9aa.js","assets/Beds-Dk2e.css"])))=>i.map(i=>d[i]);\n'
                'const a=function(e){return"/"+e},p=(e,t)=>(t.forEach(n=>{n=a(n);'
                'const l=document.createElement("link");'
                'l.rel=n.endsWith(".css")?"stylesheet":"modulepreload",l.href=n,document.head.append(l)}),e());'
                'p(()=>import("./Beds-C9aa.js"),__vite__mapDeps([0,1]));'
            ),
            "/assets/Beds-C9aa.js": js(f'{SHOW}const u="/assets/bean-7Hh1.png";show(u);export{{u as b}};'),
            "/assets/Beds-Dk2e.css": css("div{background:url(/assets/soil-0aZ9.png)}"),
            "/assets/bean-7Hh1.png": png("bean"),
            "/assets/soil-0aZ9.png": png("soil"),
        },
        shows=("ok-bean", "ok-soil"),
        needs_server=True,
    ),
    # An inner page keeps its data in a JSON block and in a component's attribute; one picture is in both.
    "data-kept-in-the-page": Site(
        {
            "/": page(link("/houses/12/", "house")),
            "/houses/12/": page(
                "ok-house <photo-reel slides='[{&quot;full&quot;:&quot;\\/lets\\/porch.png&quot;},"
                "{&quot;full&quot;:&quot;\\/lets\\/attic.png?w=900&amp;q=70&quot;}]'></photo-reel>"
                '<script type="application/json" id="state">'
                r'{"plan":"\u002Flets\u002Fplan.png?v=2\u0026floor=1","lead":"/lets/porch.png"}</script>'
                + script("/reel.js")
            ),
            "/reel.js": js(
                SHOW + 'JSON.parse(document.querySelector("photo-reel").getAttribute("slides"))'
                ".forEach(s=>show(s.full));"
                'Object.values(JSON.parse(document.getElementById("state").textContent)).forEach(show);'
            ),
            "/lets/porch.png": png("porch"),
            "/lets/attic.png?w=900&q=70": png("attic"),
            "/lets/plan.png?v=2&floor=1": png("plan"),
        },
        shows=("ok-porch", "ok-attic", "ok-plan"),
    ),
    # Not making a page worse
    # A script chooses what to start by looking for real pages' paths in the address.
    "paths-sought-in-the-address": Site(
        {
            "/": page(link("/shop/prices.html", "prices") + link("/help/", "help") + script("/site.js")),
            "/shop/prices.html": page("ok-prices " + script("/site.js")),
            "/help/": page("ok-help " + script("/site.js")),
            "/site.js": js(
                'var here = location.pathname, PRICES = "/shop/prices.html";\n'
                f"if (here.slice(-PRICES.length) === PRICES) {{ {say('calculator')} }}\n"
                f'if (["/help/", "/faq/"].some(p => here.includes(p))) {{ {say("questions")} }}\n'
            ),
        },
        shows=("ok-calculator", "ok-questions"),
    ),
    # A manual shows real paths as text and code samples, and looks a caption up by a path.
    "paths-as-text-and-keys": Site(
        {
            "/": page(link("/docs/embed/", "embed")),
            "/docs/embed/": page(
                'ok-embed <img src="/kit/badge.png"><a href="/kit/badge.js">Source</a>'
                '<pre><code>import("/kit/badge.js")</code></pre><pre id="a"></pre><p id="b"></p><p id="c">'
                '</p><script type="text/plain" id="sample">load("/kit/badge.png", 2)</script>'
                + script("/docs/demo.js")
            ),
            "/docs/demo.js": js(
                "const el = id => document.getElementById(id);\n"
                "el('a').textContent = '<img src=\"/kit/badge.png\" alt=\"Member\"> ' + "
                "el('sample').textContent;\n"
                "const sizes = {'/kit/badge.png': '88 by 31'}, file = '/kit/badge.png';\n"
                "el('b').textContent = 'File ' + file + ' is ' + sizes[file];\n"
                "switch (file) { case '/kit/badge.png': el('c').textContent = 'Folder: ' + "
                "file.split('/')[1] + '.' }\n"
            ),
            "/kit/badge.png": png("badge"),
            "/kit/badge.js": js("/* disk-source */"),
        },
        shows=(
            'import("/kit/badge.js")',
            '<img src="/kit/badge.png" alt="Member">',
            'load("/kit/badge.png", 2)',
            "File /kit/badge.png is 88 by 31",
            "Folder: kit.",
        ),
    ),
    # A strict script, under a policy that bars inline scripts, names a picture from the top of the host.
    "strict-under-a-policy": Site(
        {
            "/": page(link("/account/rates/", "rates")),
            "/account/rates/": page(
                "ok-rates " + script("/js/rates.js"),
                '<meta http-equiv="Content-Security-Policy" content="script-src \'self\'">',
            ),
            "/js/rates.js": js(
                "/*! rates 2.1 */\n'use strict'\n"
                f"{SHOW}\nconst chart = '/charts/year.png'\n;[chart].forEach(show)\n"
                f"if ((function () {{ return !this }})()) {{ {say('strict')} }}\n"
                "// end of file"
            ),
            "/charts/year.png": png("chart"),
        },
        shows=("ok-strict", "ok-chart"),
        needs_server=True,
    ),
    # One file runs in the page and as its own worker, and a function's text becomes a second worker.
    "one-file-in-page-and-worker": Site(
        {
            "/": page(script("/js/parse.js")),
            "/js/parse.js": js(
                'var options = {spinner: "/img/wait.png"};\n'
                "function job() {\n"
                '  var fallback = "/img/wait.png"; postMessage(fallback ? "inlined" : "");\n}\n'
                'if (typeof document === "undefined") postMessage("parsed");\n'
                f"else {{ {SHOW} show(options.spinner);\n"
                '  [document.currentScript.src, URL.createObjectURL(new Blob(["(" + job + ")()"]))]\n'
                "    .forEach(function (url) { new Worker(url).onmessage = function (e) {\n"
                '      document.body.append(" ok" + "-" + e.data + " ") } });\n}\n'
            ),
            "/img/wait.png": png("spinner"),
        },
        shows=("ok-parsed", "ok-inlined"),
        needs_server=True,
    ),
    # Requests, cookies, drop-downs, widths and streams
    # Each paper sends a new visitor through a cookie test and back to the very same address.
    "cookie-test-and-back": Site(
        {
            "/": page(link("/doi/moths", "moths")),
            "/doi/moths": behind_cookie_test("moths", link("/doi/bats", "bats")),
            "/doi/bats": behind_cookie_test("bats"),
            "/cookie-test?for=moths": cookie_test("/doi/moths"),
            "/cookie-test?for=bats": cookie_test("/doi/bats"),
        },
        shows=("ok-moths", "ok-bats"),
    ),
    # Tick-box facets multiply one list; its second page and the goods have queries too, and must be kept.
    "facets-as-tick-boxes": Site(
        {
            "/": page(link("/yarn/", "yarn")),
            "/yarn/?page=2": page(
                "ok-second-list " + "".join(link(f"/item?id={n}", f"skein{n}") for n in range(2, 7))
            ),
            **{f"/item?id={n}": leaf(f"skein{n}") for n in range(1, 7)},
            "*": yarn_shop,
        },
        most_requests=1000,
    ),
    # A drop-down's action has a query that browsers drop; its button has a name, and its values need escapes.
    "drop-down-with-named-button": Site(
        {
            "/": page(link("/league/tables/", "tables")),
            "/league/tables/": page(
                'ok-tables <form action="../show.php?from=menu#table"><label>Division <select name="div[]">'
                '<option value="North &amp; East">North and East<option>\n  Under  11s\n</option>'
                '<option value="2003/04">Old</select></label><button name="go" value="1">Show</button></form>'
            ),
            **{
                f"/league/show.php?div[]={value}{button}": page(f"disk-{name}")
                for value, name in (("North+%26+East", "north"), ("Under+11s", "young"), ("2003%2F04", "old"))
                for button in ("&go=1", "")
            },
        },
        untouched=("from=menu",),
    ),
    # JSON names a stream that redirects; its best list has a key and byte ranges, behind a hotlink guard.
    "guarded-stream-after-a-redirect": Site(
        {
            "/": page('<video controls></video><script>fetch("/clips/9.json").then(r => r.json())</script>'),
            "/clips/9.json": data({"sources": [{"type": HLS, "src": "/play/9.m3u8"}]}),
            "/play/9.m3u8": moved("/edge/a7/master.m3u8", 302),
            "/edge/a7/master.m3u8": playlist(
                '#EXT-X-I-FRAME-STREAM-INF:BANDWIDTH=90000,URI="lo/frames.m3u8"',
                "#EXT-X-STREAM-INF:AVERAGE-BANDWIDTH=700000,BANDWIDTH=980000,RESOLUTION=640x360",
                "lo/v.m3u8",
                "#EXT-X-STREAM-INF:AVERAGE-BANDWIDTH=2100000,BANDWIDTH=3100000,RESOLUTION=1280x720",
                "",
                "hi/v.m3u8",
            ),
            "/edge/a7/hi/v.m3u8": guarded(
                playlist(
                    "#EXT-X-TARGETDURATION:6",
                    '#EXT-X-KEY:METHOD=AES-128,URI="../../keys/9",IV=0x0000000000000000000000000000002a',
                    *("#EXTINF:6,", "#EXT-X-BYTERANGE:48@0", "all.ts"),
                    *("#EXTINF:6,", "#EXT-X-BYTERANGE:32@48", "all.ts"),
                    "#EXT-X-ENDLIST",
                )
            ),
            "/edge/a7/hi/all.ts": guarded(kept("film", "video/mp2t")),
            "/edge/keys/9": guarded(Reply(b" disk-film-key  ", "application/octet-stream")),
            "/edge/a7/lo/v.m3u8": playlist("#EXT-X-TARGETDURATION:6", "#EXTINF:6,", "a.ts", "#EXT-X-ENDLIST"),
            "/edge/a7/lo/a.ts": Reply(b"\0\1 never-blurred ", "video/mp2t"),
            "/unlinked-list-of-marks": page("disk-film disk-film-key"),
        },
        needs_server=True,
    ),
}
