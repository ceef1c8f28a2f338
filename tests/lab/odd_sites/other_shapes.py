"""Further shapes of the habits in `habits.py`, written without sight of the code that handles them."""

import base64
from urllib.parse import urlsplit

from tests.lab.odd_sites.case import Site
from tests.lab.site import Reply, Request, Route, css, js, leaf, link, moved, page, png, say

BOX = "<style>div{width:9px;height:9px}</style>"
HLS = "application/vnd.apple.mpegurl"
WEBP = base64.b64decode("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")


def kept(name: str, type: str) -> Reply:
    return Reply(b"\0\1\2\3" * 20 + f" disk-{name} ".encode(), type)


def unwanted(name: str, type: str) -> Reply:
    return Reply(b"\0\1\2\3" * 20 + f" never-{name} ".encode(), type)


def kept_png(name: str) -> Reply:
    return Reply(png().body + f" disk-{name} ".encode(), "image/png")


def promised(*names: str) -> dict[str, Route]:
    """The runner reads disk- marks from plain replies only: this unlinked one lists those of functions."""
    return {"/unlinked-list-of-marks": page(" ".join(f"disk-{name}" for name in names))}


def playlist(*lines: str) -> Reply:
    return Reply("\r\n".join(("#EXTM3U", "#EXT-X-VERSION:7", *lines, "")).encode(), HLS)


def parts(*names: str, init: str = "") -> Reply:
    start = [f'#EXT-X-MAP:URI="{init}"'] if init else []
    entries = [line for name in names for line in ("#EXTINF:4.0,", name)]
    return playlist("#EXT-X-TARGETDURATION:4", "#EXT-X-PLAYLIST-TYPE:VOD", *start, *entries, "#EXT-X-ENDLIST")


def coming_from(path: str, real: Reply, otherwise: Reply) -> Route:
    def answer(request: Request) -> Reply:
        wanted = f"http://{request.headers['Host']}{path}"
        return real if request.headers.get("Referer", "").startswith(wanted) else otherwise

    return answer


def cookies(request: Request) -> dict[str, str]:
    pairs = (part.strip().partition("=") for part in request.headers.get("Cookie", "").split(";"))
    return {name: value for name, _, value in pairs}


def page_or_markdown(name: str, more: str = "") -> Route:
    def answer(request: Request) -> Reply:
        if request.headers.get("Accept", "").startswith("text/html"):
            return Reply(page(f"ok-{name} {more}").body, headers={"Vary": "Accept"})
        return Reply(b"# Guide\n\nnever-markdown\n", "text/markdown", headers={"Vary": "Accept"})

    return answer


def png_or_webp(request: Request) -> Reply:
    if "image/webp" in request.headers.get("Accept", ""):
        return Reply(WEBP + b" never-webp ", "image/webp", headers={"Vary": "Accept"})
    return kept_png("original")


def priced(name: str, more: str = "") -> Route:
    def answer(request: Request) -> Reply:
        in_yen = cookies(request).get("currency") == "JPY"
        return page(("never-yen 1900 JPY " if in_yen else f"ok-{name} 12 EUR ") + more)

    return answer


def chapter(name: str, ticket: str, next_ticket: str, more: str = "") -> Route:
    def answer(request: Request) -> Reply:
        sent = cookies(request)
        if sent.get("ASPSESSIONID", "") < ticket:
            return page("Your session has run out. never-expired")
        if sent.get("layout") == "text":
            return page("never-text-only " + more)
        renewal = {"Set-Cookie": f"ASPSESSIONID={max(next_ticket, sent['ASPSESSIONID'])}; path=/"}
        return Reply(page(f"ok-{name} {more}").body, headers=renewal)

    return answer


def reading_room(request: Request) -> Reply:
    start = {} if "ASPSESSIONID" in cookies(request) else {"Set-Cookie": "ASPSESSIONID=k1; path=/"}
    body = '<a href="textonly.asp">Text only</a> ' + link("one.asp", "one")
    return Reply(page(body).body, headers=start)


def whatever_the_query(files: dict[str, Reply]) -> Route:
    return lambda request: files.get(urlsplit(request.target).path, Reply(status=404))


MPD = """<?xml version="1.0" encoding="utf-8"?>
<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" type="static" mediaPresentationDuration="PT10S"
     minBufferTime="PT4S" profiles="urn:mpeg:dash:profile:isoff-live:2011">
 <Period>
  <BaseURL>dash/</BaseURL>
  <AdaptationSet contentType="video" mimeType="video/mp4" codecs="avc1.64001f">
   <SegmentTemplate timescale="1000" duration="4000" startNumber="1"
     initialization="init-$RepresentationID$.m4s" media="chunk-$RepresentationID$-$Number%05d$.m4s"/>
   <Representation id="sd" bandwidth="500000" width="640" height="360"/>
   <Representation id="hd" bandwidth="2800000" width="1280" height="720"/>
  </AdaptationSet>
  <AdaptationSet contentType="audio" mimeType="audio/mp4" codecs="mp4a.40.2" lang="en">
   <Representation id="aac" bandwidth="128000">
    <SegmentTemplate timescale="48000" initialization="sound/init.m4s" media="sound/$Time$.m4s">
     <SegmentTimeline><S t="0" d="192000" r="1"/><S d="96000"/></SegmentTimeline>
    </SegmentTemplate>
   </Representation>
  </AdaptationSet>
  <AdaptationSet contentType="text" mimeType="text/vtt" lang="en">
   <Representation id="cc" bandwidth="256"><BaseURL>en.vtt</BaseURL></Representation>
  </AdaptationSet>
 </Period>
</MPD>
"""

CASES = {
    # Requests
    # An embedded player and a download answer only to the page that holds them; a backdrop is swapped.
    "referer-names-the-page": Site(
        {
            "/": page(link("/lessons/knots/", "knots")),
            "/lessons/knots/": page(
                'ok-knots <div></div><iframe src="/embed/41"></iframe><a href="/get.php?id=41">Notes</a>',
                BOX + '<link rel="stylesheet" href="/skin/lesson.css">',
            ),
            "/skin/lesson.css": css("div{background:url(rope.png)}"),
            "/skin/rope.png": coming_from("/", kept_png("rope"), unwanted("do-not-steal", "image/png")),
            "/embed/41": coming_from("/lessons/", leaf("player"), page("never-private-video")),
            "/get.php?id=41": coming_from("/lessons/", kept("notes", "application/pdf"), moved("/", 302)),
            **promised("rope", "notes"),
        },
        shows=("ok-player",),
    ),
    # A manual sends Markdown unless HTML is preferred, also after a redirect; its CDN offers WebP.
    "negotiated-manual": Site(
        {
            "/": page(link("/guide", "guide")),
            "/guide": moved("/guide/v2/start.md", 302),
            "/guide/v2/start.md": page_or_markdown(
                "guide", '<img src="/shots/setup.png"><a href="/shots/setup.png">Big</a> ' + link("x", "x")
            ),
            "/guide/v2/x": page_or_markdown("x"),
            "/shots/setup.png": png_or_webp,
            **promised("original"),
        },
        shows=("ok-guide", "ok-x"),
    ),
    # A CGI script prints stray lines among its headers, ahead of the Location and the Content-Type.
    "stray-lines-before-real-headers": Site(
        {
            "/": page(link("/cgi-bin/go.pl?2", "log"), '<link rel="stylesheet" href="/cgi-bin/skin.pl">'),
            "/cgi-bin/go.pl?2": Reply(
                status=302,
                headers={"X-Counter": "881\r\nUse of uninitialized value at line 9", "Location": "/log.html"},
            ),
            "/cgi-bin/skin.pl": Reply(
                b"body{background:url(/paper.png)}",
                None,
                headers={"Cache Control": "no-cache", "Content-Type": "text/css"},
            ),
            "/log.html": leaf("log"),
            "/paper.png": png("paper"),
        }
    ),
    # Cookies
    # A shop's currency switch sets its cookie on a redirect, and every later price would follow it.
    "currency-set-on-a-redirect": Site(
        {
            "/": page('<a href="/currency/jpy">Yen</a> ' + link("/tea/", "tea")),
            "/currency/jpy": moved("/currency/changed", 303, **{"Set-Cookie": "currency=JPY; Path=/"}),
            "/currency/changed": page("Prices are now in another currency."),
            "/tea/": priced("tea", link("/tea/green/", "green")),
            "/tea/green/": priced("green", link("/tea/green/sencha", "sencha")),
            "/tea/green/sencha": priced("sencha"),
        },
        shows=("ok-tea", "ok-green", "ok-sencha"),
    ),
    # The front page's session is renewed by each inner page, beside a text-only switch that must not stick.
    "session-renewed-on-each-page": Site(
        {
            "/": reading_room,
            "/textonly.asp": Reply(page("Pictures off.").body, headers={"Set-Cookie": "layout=text; path=/"}),
            "/one.asp": chapter("one", "k1", "k2", link("two.asp", "two")),
            "/two.asp": chapter("two", "k2", "k3", link("three.asp", "three")),
            "/three.asp": chapter("three", "k3", "k4"),
        },
        shows=("ok-one", "ok-two", "ok-three"),
    ),
    # What scripts and data name
    # A DHTML menu keeps its items in arrays in one file, and another file draws them.
    "menu-items-in-arrays": Site(
        {
            "/": page('<script src="js/menu_items.js"></script><script src="js/menu_draw.js"></script>'),
            "/js/menu_items.js": js(
                "var MENU_ITEMS = [\n"
                "  ['fixtures', 'season/fixtures.htm', null],\n"
                "  ['club', 'club.htm', null, ['juniors', 'teams/juniors.shtml']]\n];\n"
            ),
            "/js/menu_draw.js": js(
                "function draw(item) {\n"
                "  document.write('<a href=\"' + item[1] + '\">to-' + item[0] + '<\\/a> ');\n"
                "  for (var i = 3; i < item.length; i++) draw(item[i]);\n}\n"
                "for (var n = 0; n < MENU_ITEMS.length; n++) draw(MENU_ITEMS[n]);\n"
            ),
            "/season/fixtures.htm": leaf("fixtures"),
            "/club.htm": leaf("club"),
            "/teams/juniors.shtml": leaf("juniors"),
        }
    ),
    # Dreamweaver behaviours, a clickable row and an image map: no page here has an ordinary link.
    "behaviours-in-handlers": Site(
        {
            "/": page(
                '<input type=button value=Rooms onClick="'
                "MM_goToURL('parent','rooms.html');return document.MM_returnValue\">"
                "<a href=\"#\" onMouseOver=\"MM_swapImage('b1','','gfx/b1_on.png',1)\">"
                '<img name=b1 src="gfx/b1.png" usemap="#m"></a>'
                '<map name=m><area coords="0,0,1,1" href="JavaScript:void('
                "window.open('way.html',%20'way',%20'width=400,height=300'))\"></map>"
                "<table><tr onclick=\"document.location='offer.php?id=3&amp;nights=2'\"><td>Offer</table>",
                "<script>function MM_goToURL(frame, url) { window[frame].location = url }\n"
                "function MM_swapImage(name, _, src) { document[name].src = src }</script>",
            ),
            "/gfx/b1.png": png("button"),
            "/gfx/b1_on.png": kept_png("rollover"),
            "/rooms.html": page("disk-rooms"),
            "/way.html": page("disk-way"),
            "/offer.php?id=3&nights=2": page("disk-offer"),
        }
    ),
    # jQuery's load() takes a selector after the path; the fragment's links count from the page, not itself.
    "fragment-from-another-folder": Site(
        {
            "/": page(
                '<div id="side"></div><script src="lib/dollar.js"></script>'
                '<script>$("#side").load("inc/sidebar.html #links");</script>'
            ),
            "/lib/dollar.js": js(
                "function $(where){return{load:function(spec){"
                'var bits=spec.split(" "),x=new XMLHttpRequest;x.open("GET",bits[0]);'
                'x.onload=function(){var t=document.createElement("template");t.innerHTML=x.responseText;'
                "document.querySelector(where).innerHTML=t.content.querySelector(bits[1]).outerHTML};"
                "x.send()}}}"
            ),
            "/inc/sidebar.html": Reply(
                f'<p id="links">ok-side <img src="img/crest.png">{link("staff.html", "staff")}</p>'.encode()
            ),
            "/img/crest.png": png("crest"),
            "/staff.html": leaf("staff"),
        },
        shows=("ok-side",),
        needs_server=True,
    ),
    # An embed's escaped flashvars name an XML playlist, which names files in text, CDATA and attributes.
    "flash-playlist-in-xml": Site(
        {
            "/": page(
                '<embed src="jukebox.swf" type="application/x-shockwave-flash" width=300 height=90 '
                'flashvars="autostart=false&amp;playlistfile=%2Fsongs.xml&amp;backcolor=0x202020">'
            ),
            "/jukebox.swf": kept("jukebox", "application/x-shockwave-flash"),
            "/songs.xml": Reply(
                b'<?xml version="1.0" encoding="UTF-8"?><playlist><trackList>'
                b'<track cover="covers/reel.png"><title>Reel</title><location>mp3/reel.mp3</location></track>'
                b"<track><title>Jig</title><location>\n <![CDATA[mp3/slip jig.mp3]]>\n</location></track>"
                b"</trackList></playlist>",
                "text/xml",
            ),
            "/covers/reel.png": kept_png("cover"),
            "/mp3/reel.mp3": kept("reel", "audio/mpeg"),
            "/mp3/slip jig.mp3": kept("jig", "audio/mpeg"),
        }
    ),
    # A web component takes files in attributes of its own naming, among Vue and Alpine bindings.
    "component-among-bindings": Site(
        {
            "/": page(link("/work/barn/", "barn")),
            "/work/barn/": page(
                'ok-barn <before-after earlier="/media/1961.png" later="now.png" :poster="shot.preview">'
                '</before-after><img x-bind:src="shot.large" v-bind:srcset="shot.sizes" alt="">'
                '<script>customElements.define("before-after", class extends HTMLElement {'
                'connectedCallback() { for (const side of ["earlier", "later"])'
                "this.append(Object.assign(new Image, {src: this.getAttribute(side)})) }});"
                'const bound = document.querySelector("img[alt]").getAttribute("v-bind:srcset");'
                f'if (bound.split(".").join() === "shot,sizes") {say("bound")}</script>'
            ),
            "/media/1961.png": png("earlier"),
            "/work/barn/now.png": png("later"),
        },
        shows=("ok-bound",),
        untouched=("shot.",),
    ),
    # A module finds its own folder from import.meta.url, and names files under it in two ways.
    "module-knows-its-folder": Site(
        {
            "/": page('<script type="module" src="/static/map/js/map.mjs"></script>'),
            "/static/map/js/map.mjs": js(
                'const pin = new URL("../icons/pin.png", import.meta.url);\n'
                'const plugins = "./plugins";\n'
                "document.body.append(Object.assign(new Image, {src: pin.href}));\n"
                "await import(`${plugins}/scale.mjs`);\n"
            ),
            "/static/map/icons/pin.png": png("pin"),
            "/static/map/js/plugins/scale.mjs": js(say("scale")),
        },
        shows=("ok-scale",),
        needs_server=True,
    ),
    # An inline webpack runtime has no table of chunks: the entry names two, and one of those names a third.
    "chunks-that-name-chunks": Site(
        {
            "/": page(
                '<script>!function(){var o={};o.p="/build/",o.u=function(e){return"js/"+e+".chunk.js"},'
                'o.e=function(e){return new Promise(function(t){var n=document.createElement("script");'
                "n.src=o.p+o.u(e),n.onload=t,document.head.appendChild(n)})};"
                "(self.webpackChunkshop=[]).push=function(e){for(var t in e[1])e[1][t]({},{},o)}}()</script>"
                '<script src="/build/js/main.js"></script>'
            ),
            "/build/js/main.js": js(
                "self.webpackChunkshop.push([[179],{31:function(e,t,n){Promise.all([n.e(52),n.e(608)])}}]);"
            ),
            "/build/js/52.chunk.js": js(
                "self.webpackChunkshop.push([[52],{77:function(){" + say("vendor") + "}}]);"
            ),
            "/build/js/608.chunk.js": js(
                "self.webpackChunkshop.push([[608],{90:function(e,t,a){a.e(3141);" + say("basket") + "}}]);"
            ),
            "/build/js/3141.chunk.js": js(
                "self.webpackChunkshop.push([[3141],{12:function(){" + say("voucher") + "}}]);"
            ),
        },
        shows=("ok-vendor", "ok-basket", "ok-voucher"),
    ),
    # The width placeholder is a whole folder of the path, on a div, with the widths in a bare list.
    "width-as-a-folder": Site(
        {
            "/": page(
                '<div class="delayed-image" data-src="/pictures/{width}/ferry.png" data-widths="320,640,976">'
                '</div><script>const d = document.querySelector("div");'
                'const w = d.dataset.widths.split(",").find(w => w >= 600);'
                'd.append(Object.assign(new Image, {src: d.dataset.src.replace("{width}", w)}))</script>'
            ),
            "/pictures/320/ferry.png": png(),
            "/pictures/640/ferry.png": png("ferry"),
            "/pictures/976/ferry.png": png(),
        }
    ),
    # A lone drop-down with no action, a hidden field, groups, a prompt, a bare option and a Go button.
    "drop-down-with-hidden-field": Site(
        {
            "/": page(link("/minutes.php", "minutes")),
            "/minutes.php": page(
                'ok-minutes <form method="GET"><input type="hidden" name="body" value="parish">'
                '<select name="year"><option value="" disabled selected>Choose a year</option>'
                '<optgroup label="Recent"><option value="2019">2019-20</option></optgroup>'
                '<optgroup label="Older"><option>1998</option></optgroup></select>'
                '<input type="submit" value="Go"></form>'
            ),
            "/minutes.php?body=parish&year=2019": page("disk-recent-minutes"),
            "/minutes.php?body=parish&year=1998": page("disk-older-minutes"),
        }
    ),
    # What a script asks for is found in the copy
    # One script file names a picture and a stylesheet from the top of the host, for pages at two depths.
    "rooted-paths-at-two-depths": Site(
        {
            "/": page(link("/news/2009/flood.html", "flood") + '<script src="/js/common.js"></script>'),
            "/news/2009/flood.html": page(
                'ok-flood <div class="rule"></div><script src="../../js/common.js"></script>'
            ),
            "/js/common.js": js(
                "var skin = {logo: '/images/logo.png', sheet: '/css/wide.css'};\n"
                "document.write('<img src=\"' + skin.logo + '\">');\n"
                "var sheet = document.createElement('link');\n"
                "sheet.rel = 'stylesheet'; sheet.href = skin.sheet; document.head.appendChild(sheet);\n"
            ),
            "/images/logo.png": png("logo"),
            "/css/wide.css": css(".rule{height:9px;background:url(../images/rule.png)}"),
            "/images/rule.png": png("rule"),
        }
    ),
    # A page sets a time-stamped request going; the JSON names its picture from the top of the host.
    "webcam-with-time-stamp": Site(
        {
            "/": page(link("/weather/", "weather")),
            "/weather/": page('ok-weather <script src="/scripts/cam.js"></script>'),
            "/scripts/cam.js": js(
                "var x = new XMLHttpRequest();\n"
                "x.open('GET', '/live/now.json?t=' + new Date().getTime());\n"
                "x.onload = function () {\n"
                "  var picture = new Image();\n"
                "  picture.onload = function () { " + say("pier") + " };\n"
                "  picture.src = JSON.parse(x.responseText).camera + '?' + Math.random();\n"
                "};\nx.send();\n"
            ),
            "*": whatever_the_query(
                {
                    "/live/now.json": Reply(rb'{"wind":14,"camera":"\/live\/pier.png"}', "application/json"),
                    "/live/pier.png": png(),
                }
            ),
        },
        shows=("ok-pier",),
        needs_server=True,
    ),
    # Custom properties set in a style element and in one stylesheet are used by a stylesheet elsewhere.
    "custom-properties-across-sheets": Site(
        {
            "/": page(link("/shop/lamps/", "lamps")),
            "/shop/lamps/": page(
                'ok-lamps <div class="banner"></div><div class="tick"></div>',
                BOX + '<style>:root{--banner-image: url("http://HOST/files/banner.png")}</style>'
                '<link rel="stylesheet" href="/tokens.css">'
                '<link rel="stylesheet" href="/themes/plain/dist/main.css">',
            ),
            "/tokens.css": css(":root{--tick:url('/icons/tick.png')}"),
            "/themes/plain/dist/main.css": css(
                ".banner{background:var(--banner-image) center/cover}.tick{background-image:var(--tick,none)}"
            ),
            "/files/banner.png": png("banner"),
            "/icons/tick.png": png("tick"),
        }
    ),
    # A framed viewer's script file reads the name of its document from the frame's query.
    "framed-viewer-reads-its-query": Site(
        {
            "/": page('<iframe src="/reader/web/viewer.html?file=../../papers/report.pdf#page=2"></iframe>'),
            **dict.fromkeys(
                ("/reader/web/viewer.html", "/reader/web/viewer.html?file=../../papers/report.pdf"),
                page('<script src="viewer.js"></script>'),
            ),
            "/reader/web/viewer.js": js(
                'const file = new URLSearchParams(document.location.search.substring(1)).get("file");\n'
                "fetch(file).then(r => r.text()).then(text => {\n"
                '  if (text.startsWith("%PDF")) ' + say("opened") + "\n});\n"
            ),
            "/papers/report.pdf": Reply(b"%PDF-1.4\n% ok-report\n%%EOF\n", "application/pdf"),
        },
        shows=("ok-opened",),
        needs_server=True,
    ),
    # Streams
    # A player's set-up names an HLS master with its best variant in the middle, and sound and text apart.
    "hls-with-separate-tracks": Site(
        {
            "/": page(
                '<video controls></video><script>var playerSetup = {file: "/vod/regatta/index.m3u8"}</script>'
            ),
            "/vod/regatta/index.m3u8": playlist(
                '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="English",DEFAULT=YES,URI="sound/en.m3u8"',
                '#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="English, full",URI="text/en.m3u8"',
                *(
                    line
                    for rate, size in ((900000, "854x480"), (4200000, "1920x1080"), (300000, "426x240"))
                    for line in (
                        f'#EXT-X-STREAM-INF:CODECS="avc1.640028,mp4a.40.2",BANDWIDTH={rate},'
                        f'RESOLUTION={size},AUDIO="a",SUBTITLES="s"',
                        f"{size}/list.m3u8",
                    )
                ),
            ),
            "/vod/regatta/1920x1080/list.m3u8": parts("1.m4s?sig=5e", "2.m4s?sig=6f", init="init.mp4"),
            "/vod/regatta/1920x1080/init.mp4": kept("best-init", "video/mp4"),
            "/vod/regatta/1920x1080/1.m4s?sig=5e": kept("best-one", "video/iso.segment"),
            "/vod/regatta/1920x1080/2.m4s?sig=6f": kept("best-two", "video/iso.segment"),
            "/vod/regatta/854x480/list.m3u8": parts("1.ts"),
            "/vod/regatta/854x480/1.ts": unwanted("middling", "video/mp2t"),
            "/vod/regatta/426x240/list.m3u8": parts("1.ts"),
            "/vod/regatta/426x240/1.ts": unwanted("worst", "video/mp2t"),
            "/vod/regatta/sound/en.m3u8": parts("/vod/shared/en-1.aac"),
            "/vod/shared/en-1.aac": kept("sound", "audio/aac"),
            "/vod/regatta/text/en.m3u8": parts("en-1.vtt"),
            "/vod/regatta/text/en-1.vtt": Reply(
                b"WEBVTT\n\n00:00.000 --> 00:02.000\ndisk-subtitle\n", "text/vtt"
            ),
        }
    ),
    # A DASH manifest counts its video by padded number and its sound by a timeline, under a BaseURL.
    "dash-with-templates": Site(
        {
            "/": page('<video data-dashjs-player src="/talks/bees/stream.mpd" controls></video>'),
            "/talks/bees/stream.mpd": Reply(MPD.encode(), "application/dash+xml"),
            "/talks/bees/dash/init-hd.m4s": kept("hd-init", "video/mp4"),
            "/talks/bees/dash/init-sd.m4s": unwanted("sd-init", "video/mp4"),
            **{f"/talks/bees/dash/chunk-hd-{n:05}.m4s": kept(f"hd-{n}", "video/mp4") for n in (1, 2, 3)},
            **{f"/talks/bees/dash/chunk-sd-{n:05}.m4s": unwanted(f"sd-{n}", "video/mp4") for n in (1, 2, 3)},
            **{
                f"/talks/bees/dash/sound/{at}.m4s": kept(f"sound-{at}", "audio/mp4")
                for at in ("init", 0, 192000, 384000)
            },
            "/talks/bees/dash/en.vtt": Reply(
                b"WEBVTT\n\n00:00.000 --> 00:02.000\ndisk-caption\n", "text/vtt"
            ),
        }
    ),
}
