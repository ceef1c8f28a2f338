"""Sites whose scripts ask for paths that are right only at the top of a host."""

from tests.lab.odd_sites.case import Site
from tests.lab.site import Reply, css, js, leaf, link, page, png, say

BOX = "<style>div{width:9px;height:9px}</style>"


def data(text, kind="application/json"):
    return Reply(text.encode(), kind)


CASES = {
    "rooted-paths-in-every-kind-of-use": Site(
        {
            "/": page(link("/a/b/", "deep")),
            "/a/b/": page(
                'ok-deep <div id="x"></div><div id="y"></div><script src="/js/all.js"></script>', BOX
            ),
            "/js/all.js": js(
                '"use strict";var d=document,b=d.body,pictures=["quay","mill"];'
                'if(function(){return this}())throw Error("not strict");'
                'pictures.forEach(function(n){var i=new Image;i.src="/img/"+n+".png";b.append(i)});'
                'd.write(\'<a href="/team/">to-team</a> <A HREF="/news.php?id=2&amp;p=1">to-news</A>\');'
                "b.insertAdjacentHTML('beforeend','<img srcset=\"/img/set.png 1x\"> src=\"/ok'+'-text\"');"
                'x.style.backgroundImage="url(/img/back.png)";'
                'var s=d.createElement("style");s.textContent="#y{background:url(/img/rule.png)}";'
                "d.head.append(s);"
                'var l=d.createElement("link");l.rel="stylesheet";'
                'l.setAttribute("href","/late.css");d.head.append(l);'
                'var full="http://HOST/img/full.png",j=new Image;j.src=new URL(full);b.append(j);'
            ),
            **{f"/img/{name}.png": png(name) for name in ("quay", "mill", "set", "back", "rule", "full")},
            "/late.css": css("/* ok-late */"),
            "/team/": leaf("team"),
            "/news.php?id=2&p=1": leaf("news"),
        },
        shows=('src="/ok-text"',),
    ),
    "script-goes-to-a-rooted-page": Site(
        {
            "/": page(link("/old/", "arrived")),
            "/old/": page('<script src="/go.js"></script>'),
            "/go.js": js('var menu=[{label:"New",url:"/new/"}];location.href=menu[0].url'),
            "/new/": leaf("arrived"),
        }
    ),
    "data-and-fragments-from-a-deep-page": Site(
        {
            "/": page(link("/gallery/", "gallery")),
            "/gallery/": page('ok-gallery <nav></nav><script type="module" src="/js/gallery.js"></script>'),
            "/js/gallery.js": js(
                "const show=src=>document.body.append(Object.assign(new Image,{src}));"
                'const album=await(await fetch("album.json")).json();'
                "show(album.cover);album.photos.forEach(p=>show(`/thumbs/${p.id}.png`));"
                'const x=new XMLHttpRequest;x.open("GET","/parts/nav.php?t="+Date.now(),false);x.send();'
                'document.querySelector("nav").innerHTML=x.responseText;'
            ),
            "/gallery/album.json": data(
                '{"cover":"http:\\/\\/HOST\\/up\\/c.png","photos":[{"id":7},{"id":8}]}'
            ),
            "/up/c.png": png("cover"),
            "/thumbs/7.png": png("seven"),
            "/thumbs/8.png": png("eight"),
            "*": lambda request: (
                Reply(b'<ul><li><a href="/prices/">to-prices</a><img src="logo.png"></ul>')
                if request.target.startswith("/parts/nav.php")
                else Reply(status=404)
            ),
            "/gallery/logo.png": png("logo"),
            "/prices/": leaf("prices"),
        },
        needs_server=True,
    ),
    "folder-in-the-page-and-path-in-a-file": Site(
        {
            "/": page('<script>var shop={mediaBase:"/m/v2/"}</script><script src="/shop.js"></script>'),
            "/shop.js": js(
                'var s=document.createElement("script");s.src="".concat(shop.mediaBase,"zoom/zoom.js");'
                "document.head.append(s)"
            ),
            "/m/v2/zoom/zoom.js": js(say("zoom")),
        },
        shows=("ok-zoom",),
    ),
    "choice-leads-to-its-page": Site(
        {
            "/": page(link("/pick/", "autumn")),
            "/pick/": page(
                '<form action="/issue.php"><input type=hidden name=y value=1999><select name=no>'
                "<option>Spring<option>Late autumn</select><button>Go</button></form>"
                "<script>document.querySelector('select').selectedIndex=1;"
                "document.querySelector('button').click()</script>"
            ),
            "/issue.php?y=1999&no=Spring": page("disk-spring"),
            "/issue.php?y=1999&no=Late+autumn": leaf("autumn"),
        }
    ),
}
