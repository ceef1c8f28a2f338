"""Sites whose pages, styles and scripts name their files in unusual ways."""

import base64
import hashlib

from tests.lab.odd_sites.case import Site
from tests.lab.site import Reply, css, js, leaf, link, page, png, say, svg

BOX = "<style>div{width:9px;height:9px}</style>"
SIGNED_CSS = "body{background:url(/img/b.png)}"
SIGNATURE = "sha256-" + base64.b64encode(hashlib.sha256(SIGNED_CSS.encode()).digest()).decode()

CASES = {
    # HTML and CSS
    "loose-markup": Site(
        {
            "/": Reply(
                b"<BODY BACKGROUND=bg.png><A HREF=a.html>to-a</A> <a href='\n b.html '>to-b</a> "
                b'<a title="x>y" href="c?x=1&#038;y=2&copy=3">to-c</a> <a href="d\\e.html">to-e</a>'
            ),
            "/bg.png": png("bg"),
            "/a.html": leaf("a"),
            "/b.html": leaf("b"),
            "/c?x=1&y=2&copy=3": leaf("c"),
            "/d/e.html": leaf("e"),
        }
    ),
    "old-doctype": Site(
        {
            "/": Reply(
                b'<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN"><img src="/a.png">'
                b"<pre>\n\nx</pre><script>document.write(document.compatMode, ' ',"
                b"document.querySelector('pre').textContent.length)</script>"
            ),
            "/a.png": png("a"),
        },
        shows=("BackCompat 2",),
    ),
    "srcset": Site(
        {
            "/": page(
                '<img srcset="/w_3,h_2/a.png 1x, /b.png 2x">'
                '<picture><source srcset="http://HOST/c.png"><img src="/b.png"></picture>'
            ),
            "/w_3,h_2/a.png": png("commas"),
            "/b.png": Reply(png().body + b" disk-double ", "image/png"),
            "/c.png": png("source"),
        }
    ),
    "lazy-images": Site(
        {
            "/": page(
                '<img data-src="/a.png"><img data-lazy-srcset="/b.png 1x"><div data-bg="/c.png"></div>'
                "<script>const [a, b] = document.images, c = document.querySelector('div');"
                "a.src = a.dataset.src; b.srcset = b.dataset.lazySrcset;"
                "c.style.background = `url(${c.dataset.bg})`</script>",
                BOX,
            ),
            "/a.png": png("a"),
            "/b.png": png("b"),
            "/c.png": png("c"),
        }
    ),
    "base-element": Site(
        {
            "/": page(link("/a/b/", "deep")),
            "/a/b/": page('ok-deep <img src="x.png">' + link("y", "y"), '<base href="http://HOST/z/">'),
            "/z/x.png": png("x"),
            "/z/y": leaf("y"),
        }
    ),
    "svg-sprite": Site(
        {
            "/": page('<svg><use xlink:href="/s.svg#i"/><image href="/a.png"/></svg>'),
            "/s.svg": svg("sprite"),
            "/a.png": png("a"),
        },
        needs_server=True,
    ),
    "integrity": Site(
        {
            "/": page("", f'<link rel=stylesheet href="/css/s.css" integrity="{SIGNATURE}" crossorigin>'),
            "/css/s.css": css(SIGNED_CSS),
            "/img/b.png": png("styled"),
        }
    ),
    "css-references": Site(
        {
            "/": page(
                "<div id=a></div><div id=b></div><div id=c></div>"
                '<div style="background:url(&quot;/d.png&quot;)"></div>',
                BOX + '<style>@import "/css/one.css";</style>',
            ),
            "/css/one.css": css('@import url("http://HOST/css/two.css"); #a{background:URL( //HOST/a.png )}'),
            "/css/two.css": css(
                '#b{background:image-set("/b.png" 1x)} #c{background:url(/c\\(1\\).png)} /* url(/no.png) */'
            ),
            "/a.png": png("a"),
            "/b.png": png("b"),
            "/c(1).png": png("c"),
            "/d.png": png("d"),
        },
        untouched=("no.png",),
    ),
    "text-stays-text": Site(
        {
            "/": page(
                '<pre>&lt;img src="/no1.png"&gt;</pre><textarea><img src="/no2.png"></textarea>'
                '<a href="mailto:a@example.org">m</a><a href="javascript:void(0)">j</a>'
                "<div style=\"background:url('data:image/svg+xml,%3Csvg/%3E'); clip-path:url(#no3)\"></div>"
            )
        },
        shows=('<img src="/no1.png">',),
        untouched=("no1", "no2", "no3", "mailto", "void", "svg"),
    ),
    "frames-and-refresh": Site(
        {
            "/": Reply(b'<frameset cols="*,*"><frame src="/left"><frame src="/right"></frameset>'),
            "/left": page('<iframe src="/inner"></iframe>' + link("/old", "new")),
            "/right": leaf("right"),
            "/inner": leaf("inner"),
            "/old": page("", "<meta http-equiv=Refresh content=\"0; URL='/new'\">"),
            "/new": leaf("new"),
        }
    ),
    "template-and-noscript": Site(
        {
            "/": page(
                '<template><img src="/a.png"></template><noscript><img src="/b.png"></noscript>'
                "<script>document.body.append(document.querySelector('template').content.cloneNode(true))"
                "</script>"
            ),
            "/a.png": png("template"),
            "/b.png": Reply(png().body + b" disk-noscript ", "image/png"),
        }
    ),
    # Scripts
    "scripts-unharmed": Site(
        {
            "/": page('<script src="/a.js"></script>'),
            "/a.js": js(
                'const t = "</b>".replace(/</g, "&lt;"), parts = "a/b".split("/"), kind = "text/html";'
                'if (t + parts.length + kind + "/x.png" === "&lt;/b>2text" + "/html/" + "x.png") '
                + say("ran")
            ),
        },
        shows=("ok-ran",),
    ),
    "modules-and-import-map": Site(
        {
            "/": page(
                '<script type=module src="/m/app.js"></script>',
                '<script type=importmap>{"imports":{"lib":"http://HOST/m/lib.js?ver=1"}}</script>',
            ),
            "/m/app.js": js('import "lib"; import {x} from "/m/x.js"; await import("./late.js");'),
            "/m/lib.js?ver=1": js(say("mapped")),
            "/m/x.js": js(f"export const x = 1; {say('static')}"),
            "/m/late.js": js(say("dynamic")),
        },
        shows=("ok-mapped", "ok-static", "ok-dynamic"),
        needs_server=True,
    ),
    "json-in-script": Site(
        {
            "/": page(link("/2020/post/", "post")),
            "/2020/post/": page(
                r'ok-post <script>var settings = {"source":{"emoji":"http:\/\/HOST\/js\/e.js?ver=6.1"}};'
                "const s = document.createElement('script'); s.src = settings.source.emoji;"
                "document.head.append(s)</script>"
            ),
            "/js/e.js?ver=6.1": js(say("emoji")),
        },
        shows=("ok-emoji",),
    ),
    "json-in-attribute": Site(
        {
            "/": page(
                r'<div data-settings="{&quot;slides&quot;:[&quot;http:\/\/HOST\/up\/a.png&quot;]}"></div>'
                "<script>new Image().src = "
                "JSON.parse(document.querySelector('div').dataset.settings).slides[0]</script>"
            ),
            "/up/a.png": png("slide"),
        }
    ),
    "bundler-chunks": Site(
        {
            "/": page(
                r'<script>var config = {"assets":"http:\/\/HOST\/plugin\/assets\/"}</script>'
                '<script src="/plugin/assets/js/webpack.runtime.min.js?ver=3"></script>'
            ),
            "/plugin/assets/js/webpack.runtime.min.js?ver=3": js(
                '(()=>{var r={};r.u=e=>7===e?"nav.ab12cd34ef56ab12cd34.bundle.min.js":9===e?'
                '"video.0011223344556677aabb.bundle.min.js":void 0,r.p=config.assets+"js/";'
                'self.webpackChunk=[];[7,9].forEach(e=>{var s=document.createElement("script");'
                "s.src=r.p+r.u(e),document.head.append(s)})})();"
            ),
            "/plugin/assets/js/nav.ab12cd34ef56ab12cd34.bundle.min.js": js(say("nav")),
            "/plugin/assets/js/video.0011223344556677aabb.bundle.min.js": js(say("video")),
        },
        shows=("ok-nav", "ok-video"),
    ),
}
