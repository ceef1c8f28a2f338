"""Sites whose menus, galleries and players are made by scripts. Each library is a small stand-in."""

import json

from tests.lab.odd_sites.case import Site
from tests.lab.odd_sites.misleading import data, script
from tests.lab.odd_sites.other_shapes import kept, kept_png
from tests.lab.site import Reply, Request, js, leaf, link, page, png


def loaded(name: str, type: str) -> Reply:
    """A binary file that the reader's browser must load."""
    return Reply(b"\0\1\2\3" * 20 + f" ok-{name} ".encode(), type)


def opening_hours(request: Request) -> Reply:
    if request.headers.get("X-Requested-With") == "XMLHttpRequest":
        return Reply(b"<p>ok-hours Monday to Friday</p>")
    return Reply(b"Bad Request", status=400)


DOXYGEN_MENU = """function initMenu(relPath, searchEnabled, serverSide, searchPage, search) {
  function tree(d) {
    var r = '';
    if ('children' in d) {
      r += '<ul>';
      for (var i in d.children) {
        r += '<li><a href="' + relPath + d.children[i].url + '">' + d.children[i].text + '</a>'
          + tree(d.children[i]) + '</li>'
      }
      r += '</ul>'
    }
    return r
  }
  document.getElementById('main-nav').innerHTML = tree(menudata)
}"""

HV_MENU_ITEMS = """var NoOffFirstLineMenus=2;var FontFamily="arial,comic sans ms";var BaseHref="";
var Arrws=[BaseHref+'images/tri.png',5,10];
Menu1=new Array("to-parish","parish.htm","",2,20,138);
  Menu1_1=new Array("to-rota","groups/rota.asp?month=3&year=2004","",0,20,150);
  Menu1_2=new Array("to-choir","groups/choir/","",0);
Menu2=new Array("to-news","News Letter.htm","",0);"""

HV_MENU = """function item(n) {
  var m = window[n];
  document.write('<div><a href="' + BaseHref + m[1] + '">' + m[0] + '</a>');
  if (m[3]) document.write('<img src="' + Arrws[0] + '">');
  for (var i = 1; i <= m[3]; i++) item(n + '_' + i);
  document.write('</div>')
}
for (var k = 1; k <= NoOffFirstLineMenus; k++) item('Menu' + k);"""

JUICEBOX = """function juicebox(o) {
  var b = o.baseUrl || "", x = new XMLHttpRequest;
  x.open("GET", b + o.configUrl);
  x.onload = function () {
    if (!x.responseXML) return;
    x.responseXML.querySelectorAll("image").forEach(function (n) {
      ["imageURL", "thumbURL"].forEach(function (k) {
        var i = new Image;
        i.src = b + n.getAttribute(k);
        document.getElementById(o.containerId).appendChild(i)
      })
    })
  };
  x.send()
}"""

SLIDESHOW = """<script language="JavaScript">
var imgDir = "../pics/rooms/";
var slides = new Array();
slides[0] = "single.png"; slides[1] = "double.png"; slides[2] = "suite.png";
var cache = new Array();
for (var i = 0; i < slides.length; i++) { cache[i] = new Image(); cache[i].src = imgDir + slides[i]; }
document.images.slide.src = cache[0].src;
</script>"""

MODEL_VIEWER = """customElements.define("model-viewer", class extends HTMLElement {
  async connectedCallback() {
    const get = u => fetch(u).then(r => r.blob()), u = new URL(this.getAttribute("src"), location);
    get(this.getAttribute("skybox-image"));
    const g = await (await fetch(u)).json();
    for (const p of [...g.buffers, ...g.images]) get(new URL(p.uri, u))
  }
})"""

CHAIR = {
    "asset": {"version": "2.0"},
    "buffers": [{"uri": "scene.bin", "byteLength": 89}],
    "images": [{"uri": "textures/oak_baseColor.png"}],
}

LOTTIE = """document.querySelectorAll('[data-animation-type="lottie"]').forEach(function (e) {
  var s = e.dataset.src, path = s.substr(0, s.lastIndexOf("/") + 1);
  fetch(s).then(function (r) { return r.json() }).then(function (d) {
    d.assets.forEach(function (a) {
      if (!a.p) return;
      var i = new Image;
      i.src = a.e ? a.p : path + (a.u ? a.u : "") + a.p;
      e.appendChild(i)
    })
  })
})"""

ANIMATION = {
    "v": "5.7.4",
    "fr": 30,
    "ip": 0,
    "op": 60,
    "w": 500,
    "h": 500,
    "nm": "Hero",
    "assets": [
        {"id": "image_0", "w": 1, "h": 1, "u": "images/", "p": "img_0.png", "e": 0},
        {"id": "image_1", "w": 1, "h": 1, "u": "images/", "p": "img_1.png", "e": 0},
    ],
    "layers": [{"ty": 2, "nm": "rocket.png", "cl": "png", "refId": "image_0"}],
}

SWFOBJECT = """function SWFObject(s) {
  var p = {};
  this.addParam = function (k, v) { p[k] = v };
  this.write = function (id) {
    var e = document.createElement("embed");
    e.type = "application/x-shockwave-flash";
    e.setAttribute("src", s);
    for (var k in p) e.setAttribute(k, p[k]);
    document.getElementById(id).appendChild(e)
  }
}"""

FLASH_PLAYER = """<script>
var so = new SWFObject('/flash/mediaplayer.swf','mpl','320','240','8');
so.addParam('allowfullscreen','true');
so.addParam('flashvars','file=%2Fmusic%2Fplaylist.xspf&image=/music/cover.png&autostart=false');
so.write('player');</script>"""

XSPF = b"""<?xml version="1.0" encoding="UTF-8"?>
<playlist version="1" xmlns="http://xspf.org/ns/0/"><trackList>
<track><title>disk-list</title><location>http://HOST/music/01%20Reel.mp3</location></track>
<track><title>Jig</title><location><![CDATA[/music/02-jig.mp3]]></location></track>
</trackList></playlist>"""

JQUERY = r"""(function (w) {
  function $(s) {
    if (typeof s == "function") return document.addEventListener("DOMContentLoaded", s);
    var e = document.querySelector(s);
    return {
      append: function (h) { e.insertAdjacentHTML("beforeend", h) },
      load: function (u) { $.ajax({ url: u, success: function (h) { e.innerHTML = h } }) }
    }
  }
  $.ajax = function (o) {
    var x = new XMLHttpRequest, u = o.url;
    if (o.cache === false) u += (/\?/.test(u) ? "&" : "?") + "_=" + Date.now();
    x.open("GET", u);
    x.setRequestHeader("X-Requested-With", "XMLHttpRequest");
    x.onload = function () {
      if (x.status == 200) o.success(o.dataType == "json" ? JSON.parse(x.responseText) : x.responseText)
    };
    x.send()
  };
  $.each = function (a, f) { a.forEach(function (v, i) { f(i, v) }) };
  w.$ = w.jQuery = $
})(window);"""

ACTIONS = """function add(id) {
  return fetch('/cart/add.js', {method: 'POST', body: JSON.stringify({id: id})})
}
function vote() { $.post('/poll/vote.php', {choice: 1}) }
function subscribe(m) { $.ajax({url: '/newsletter/subscribe.php', type: 'POST', data: {email: m}}) }
function leave() { navigator.sendBeacon('/stats/collect.php', 'left') }
function clear() { var x = new XMLHttpRequest; x.open('DELETE', '/api/wishlist.json'); x.send() }
var i = new Image;
i.src = 'img/basket.png';
document.body.append(i);"""

CASES = {
    # Menus
    # The entries are named from the top of the manual, and a deep page passes the way up to it.
    "doxygen-menu-data": Site(
        {
            "/": page(link("api/d4/d2a/classBoat.html", "boat")),
            "/api/d4/d2a/classBoat.html": page(
                'ok-boat <div id="main-nav"></div>'
                + script("../../menudata.js")
                + script("../../menu.js")
                + "<script>initMenu('../../',false,false,'search.php','Search');</script>",
                '<meta name="generator" content="Doxygen 1.9.1"/>',
            ),
            "/api/menudata.js": js(
                "var menudata={children:[\n"
                '{text:"to-classes",url:"annotated.html",children:[\n'
                '{text:"to-members",url:"functions.html#index_a"}]},\n'
                '{text:"to-files",url:"files.html"}]}'
            ),
            "/api/menu.js": js(DOXYGEN_MENU),
            "/api/annotated.html": leaf("classes"),
            "/api/functions.html": leaf("members"),
            "/api/files.html": leaf("files"),
        }
    ),
    # Each entry is an array, whose address may have a query, a final slash or a space.
    "hv-menu-arrays": Site(
        {
            "/": page(script("scripts/menu_var.js") + script("scripts/menu_com.js")),
            "/scripts/menu_var.js": js(HV_MENU_ITEMS),
            "/scripts/menu_com.js": js(HV_MENU),
            "/images/tri.png": png("arrow"),
            "/parish.htm": leaf("parish"),
            "/groups/rota.asp?month=3&year=2004": leaf("rota"),
            "/groups/choir/": leaf("choir"),
            "/News Letter.htm": leaf("news"),
        }
    ),
    # Galleries
    # One option names a folder and another the XML file in it, which lists the pictures.
    "juicebox-gallery-xml": Site(
        {
            "/": page(
                '<div id="juicebox-container"></div>'
                + script("/wedding/jbcore/juicebox.js")
                + '<script>new juicebox({containerId:"juicebox-container",baseUrl:"wedding/",'
                'configUrl:"config.xml",galleryWidth:"100%"});</script>'
            ),
            "/wedding/jbcore/juicebox.js": js(JUICEBOX),
            "/wedding/config.xml": Reply(
                b'<?xml version="1.0" encoding="UTF-8"?><juiceboxgallery galleryTitle="June">'
                b'<image imageURL="images/First Dance.png" thumbURL="thumbs/First Dance.png"'
                b' linkTarget="_blank"><title><![CDATA[The dance]]></title></image></juiceboxgallery>',
                "text/xml",
            ),
            "/wedding/images/First Dance.png": png("dance"),
            "/wedding/thumbs/First Dance.png": png("dance-thumb"),
        },
        needs_server=True,
    ),
    # The folder is in one variable and the bare file names are in another.
    "slideshow-folder-plus-names": Site(
        {
            "/": page(link("hotel/rooms.html", "rooms")),
            "/hotel/rooms.html": page('ok-rooms <img name="slide" src="../pics/blank.png">' + SLIDESHOW),
            "/pics/blank.png": png(),
            **{f"/pics/rooms/{name}.png": png(name) for name in ("single", "double", "suite")},
        },
        shows=("ok-rooms",),
    ),
    # Players
    # A custom element names a model, which names its mesh and its texture from its own folder.
    "model-viewer-gltf": Site(
        {
            "/": page(
                '<model-viewer src="/models/chair/scene.gltf" skybox-image="/env/studio.hdr" '
                'ios-src="/models/chair.usdz" camera-orbit="45deg 55deg 2.5m" ar></model-viewer>'
                '<script type="module" src="/js/model-viewer.min.js"></script>'
            ),
            "/js/model-viewer.min.js": js(MODEL_VIEWER),
            "/models/chair/scene.gltf": Reply(json.dumps(CHAIR).encode(), "model/gltf+json"),
            "/models/chair/scene.bin": loaded("mesh", "application/octet-stream"),
            "/models/chair/textures/oak_baseColor.png": png("oak"),
            "/env/studio.hdr": loaded("sky", "image/vnd.radiance"),
            "/models/chair.usdz": kept("usdz", "model/vnd.usdz+zip"),
        },
        needs_server=True,
    ),
    # An animation gives each picture's folder and name apart; a layer's name only looks like a file's.
    "lottie-with-image-assets": Site(
        {
            "/": page(
                '<div data-animation-type="lottie" data-src="/documents/hero/data.json" data-loop="1" '
                'data-renderer="svg"></div>' + script("/js/lottie.min.js")
            ),
            "/js/lottie.min.js": js(LOTTIE),
            "/documents/hero/data.json": data(ANIMATION),
            "/documents/hero/images/img_0.png": png("rocket"),
            "/documents/hero/images/img_1.png": png("flame"),
        },
        needs_server=True,
    ),
    # The playlist's address is percent-encoded inside flashvars, and the playlist names the tracks.
    "swfobject-xspf-playlist": Site(
        {
            "/": page('<div id="player"></div>' + script("/js/swfobject.js") + FLASH_PLAYER),
            "/js/swfobject.js": js(SWFOBJECT),
            "/flash/mediaplayer.swf": kept("player", "application/x-shockwave-flash"),
            "/music/cover.png": kept_png("cover"),
            "/music/playlist.xspf": Reply(XSPF, "application/xspf+xml"),
            "/music/01 Reel.mp3": kept("reel", "audio/mpeg"),
            "/music/02-jig.mp3": kept("jig", "audio/mpeg"),
        }
    ),
    # Requests that scripts make
    # The server refuses the fragment unless the request says that it comes from a script.
    "fragment-only-for-xhr": Site(
        {
            "/": page(
                '<div id="hours"></div>'
                + script("/static/jquery.min.js")
                + '<script>$(function () { $("#hours").load("/ajax/opening-hours/"); });</script>'
            ),
            "/static/jquery.min.js": js(JQUERY),
            "/ajax/opening-hours/": opening_hours,
        },
        shows=("ok-hours",),
        needs_server=True,
    ),
    # Addresses that delete, flag, buy or vote stand beside a page and a picture that belong in the copy.
    "actions-in-scripts-are-not-pages": Site(
        {
            "/": page(
                """<a href="#" onclick="if (confirm('Delete this entry?')) """
                """location.href='guestbook.php?action=delete&amp;id=5'; return false">x</a>\n"""
                '<a href="/comments/9/flag" data-method="post" rel="nofollow" data-remote="true">Flag</a>\n'
                """<button onclick="location.href='archive.html'">Archive</button>""" + script("js/site.js")
            ),
            "/js/site.js": js(ACTIONS),
            "/archive.html": page("disk-archive"),
            "/img/basket.png": png("basket"),
        },
        untouched=(
            "action=delete",
            "/flag",
            "/cart/add",
            "vote.php",
            "subscribe.php",
            "collect.php",
            "wishlist",
        ),
    ),
}
