"""Sites built on module loaders, bundles and templates. Each library is a small stand-in for the real one."""

from tests.lab.odd_sites.case import Site
from tests.lab.odd_sites.libraries import loaded
from tests.lab.odd_sites.misleading import data, script
from tests.lab.site import Reply, css, js, leaf, link, page, png, say, svg

REQUIREJS = r"""(function (w) {
  var m = document.currentScript.getAttribute("data-main"),
    cfg = {baseUrl: m.replace(/[^\/]*$/, ""), paths: {}},
    mods = {};
  function add(u, done) {
    var s = document.createElement("script");
    s.src = u + ".js";
    s.onload = function () { done && done(s.ready) };
    document.head.appendChild(s)
  }
  function get(id) {
    return mods[id] || (mods[id] = new Promise(function (r) { add(cfg.baseUrl + (cfg.paths[id] || id), r) }))
  }
  w.require = function (d, f) {
    return Promise.all(d.map(get)).then(function (a) { return f.apply(null, a) })
  };
  w.define = function (d, f) { document.currentScript.ready = f ? w.require(d, f) : d() };
  w.require.config = function (c) { Object.assign(cfg, c) };
  add(m)
})(window);"""

# Minified, as webpack writes it.
WEBPACK_RUNTIME = (
    "(()=>{var m={};"
    "function n(e){var x={};return m[e](x,x,n),x.exports}"
    'n.u=e=>"static/js/"+({312:"about"}[e]||e)+"."+{312:"a41be7f0",787:"28cb0dcd"}[e]+".chunk.js",'
    'n.miniCssF=e=>"static/css/about.9e0f11aa.chunk.css",'
    'n.p="/";var w={};'
    "n.e=e=>new Promise(r=>{w[e]=r;"
    'var s=document.createElement("script");s.src=n.p+n.u(e),document.head.appendChild(s);'
    'if({312:1}[e]){var l=document.createElement("link");'
    'l.rel="stylesheet",l.href=n.p+n.miniCssF(e),document.head.appendChild(l)}});'
    "(self.webpackChunksite=[]).push=([c,f])=>{Object.assign(m,f),w[c[0]]()};"
    "n.e(312).then(n.bind(n,41)),n.e(787).then(n.bind(n,9))})();"
)

QUERY_WORKER = """importScripts("../vendor/lunr.min.js", "sql-wasm.js");
Promise.all([initSqlJs(), fetch("../db/catalogue.sqlite").then(function (r) { return r.text() })])
  .then(function (a) { postMessage(a.concat(lunr).join(" ")) });"""

SQL_JS = """var scriptDirectory = self.location.href.substr(0, self.location.href.lastIndexOf("/") + 1);
function locateFile(path) { return scriptDirectory + path }
var wasmBinaryFile = "sql-wasm.wasm";
wasmBinaryFile = locateFile(wasmBinaryFile);
function initSqlJs() {
  return fetch(wasmBinaryFile, {credentials: "same-origin"}).then(function (r) { return r.text() })
}"""

I18NEXT = """var i18next = {init: function (o, cb) {
  var all = {};
  Promise.all(o.ns.map(function (n) {
    return fetch(o.backend.loadPath.replace("{{lng}}", o.lng).replace("{{ns}}", n))
      .then(function (r) { return r.ok ? r.json() : {} })
      .then(function (d) { all[n] = d })
  })).then(function () {
    cb(null, function (k) { k = k.split(":"); return all[k[0]][k[1]] || k[1] })
  })
}}"""

TRANSLATED_APP = """i18next.init(
  {lng: 'en', fallbackLng: 'en', ns: ['common', 'home'], backend: {loadPath: '/locales/{{lng}}/{{ns}}.json'}},
  function (err, t) { document.body.append(t('common:brand') + ' ' + t('home:title')) }
);"""

ANGULARJS = """var angular = {module: function () {
  return {config: function (a) {
    var t = {}, p = {when: function (k, v) { t[k] = v; return p }, otherwise: function () {}};
    a[1](p);
    function put(e, u) {
      fetch(u).then(function (r) { return r.text() }).then(function (h) { e.innerHTML = h; scan(e) })
    }
    function scan(r) {
      r.querySelectorAll("[ng-include]").forEach(function (e) { put(e, eval(e.getAttribute("ng-include"))) })
    }
    scan(document);
    put(document.querySelector("[ng-view]"), t[location.hash.slice(2) || "/"].templateUrl)
  }}
}};"""

CLUB_ROUTES = """angular.module('club', ['ngRoute']).config(['$routeProvider', function ($routeProvider) {
  $routeProvider
    .when('/', {templateUrl: 'views/main.html', controller: 'MainCtrl'})
    .when('/fixtures', {templateUrl: 'views/fixtures.html'})
    .when('/player/:id', {templateUrl: 'views/player.html'})
    .otherwise({redirectTo: '/'});
}]);"""

PLACEHOLDERS = r"""function fill(t) {
  return t.replace(/\{\{([\w.]+)\}\}/g, function (m, p) {
    return p.split(".").reduce(function (o, k) { return o[k] }, scope)
  })
}
var a = document.getElementById("app");
a.innerHTML = fill(a.innerHTML) + fill(document.getElementById("row").text);
a.querySelectorAll("[ng-src]").forEach(function (i) { i.src = i.getAttribute("ng-src") });"""

BINDINGS = """function val(x) { return Function("m", "with(m)return " + x)(model) }
document.querySelectorAll("[data-bind]").forEach(function (e) {
  var a = val("{" + e.dataset.bind + "}").attr;
  for (var k in a) e.setAttribute(k, a[k])
});
["rv-src", "data-rv-src"].forEach(function (k) {
  document.querySelectorAll("[" + k + "]").forEach(function (e) { e.src = val(e.getAttribute(k)) })
});"""

CASES = {
    # Modules and bundles
    # Modules are named without ".js", from the folder of data-main, and one through a table of paths.
    "requirejs-main-and-paths": Site(
        {
            "/": page('<script data-main="js/main" src="js/lib/require.js"></script>'),
            "/js/lib/require.js": js(REQUIREJS),
            "/js/main.js": js(
                'require.config({paths:{slider:"vendor/slider-2.1.min"}});\n'
                'require(["app/home"],function(home){home.start()});'
            ),
            "/js/app/home.js": js(
                'define(["slider"],function(slider){return {start:function(){slider();'
                + say("home")
                + "}}});"
            ),
            "/js/vendor/slider-2.1.min.js": js(
                "define(function(){return function(){" + say("slider") + "}});"
            ),
        },
        shows=("ok-home", "ok-slider"),
    ),
    # A chunk's name is put together from two tables, and its picture's from the public path.
    "create-react-app-chunks-and-media": Site(
        {
            "/": page(
                '<div id="root"></div>', '<script defer="defer" src="/static/js/main.5d1c9a0e.js"></script>'
            ),
            "/static/js/main.5d1c9a0e.js": js(WEBPACK_RUNTIME),
            "/static/js/about.a41be7f0.chunk.js": js(
                "(self.webpackChunksite=self.webpackChunksite||[]).push([[312],{41:(e,t,s)=>{"
                'const a=s.p+"static/media/founder.6ce24c58023cc2f8fd88.png",'
                "i=new Image;i.src=a,document.body.append(i);" + say("about") + "}}]);"
            ),
            "/static/js/787.28cb0dcd.chunk.js": js(
                "(self.webpackChunksite=self.webpackChunksite||[]).push([[787],{9:()=>{"
                + say("vitals")
                + "}}]);"
            ),
            "/static/css/about.9e0f11aa.chunk.css": css(
                "#root{height:9px;background:url(/static/media/wave.0c1d2e3f.svg)}"
            ),
            "/static/media/wave.0c1d2e3f.svg": svg("wave"),
            "/static/media/founder.6ce24c58023cc2f8fd88.png": png("founder"),
        },
        shows=("ok-about", "ok-vitals"),
    ),
    # The worker is named from the page's folder, and all that it loads from its own.
    "worker-importscripts-and-wasm": Site(
        {
            "/": page(script("static/js/search.js")),
            "/static/js/search.js": js(
                'var w=new Worker("static/workers/query.js");'
                "w.onmessage=function(e){document.body.append(e.data)};"
            ),
            "/static/workers/query.js": js(QUERY_WORKER),
            "/static/vendor/lunr.min.js": js('self.lunr="ok"+"-lunr";'),
            "/static/workers/sql-wasm.js": js(SQL_JS),
            "/static/workers/sql-wasm.wasm": loaded("wasm", "application/wasm"),
            "/static/db/catalogue.sqlite": loaded("database", "application/octet-stream"),
        },
        shows=("ok-lunr",),
        needs_server=True,
    ),
    # Templates
    # The path of the translations has placeholders, which the options beside it fill.
    "i18next-load-path": Site(
        {
            "/": page(script("/js/i18next.min.js") + script("/js/app.js")),
            "/js/i18next.min.js": js(I18NEXT),
            "/js/app.js": js(TRANSLATED_APP),
            "/locales/en/common.json": data({"brand": "ok-brand"}),
            "/locales/en/home.json": data({"title": "ok-title"}),
        },
        untouched=("%7B", "{{"),
        needs_server=True,
    ),
    # Views include one another, and every path in them starts from the page, not from the view.
    "angularjs-route-templates": Site(
        {
            "/": page(
                """<div ng-app="club"><div ng-include="'partials/footer.html'"></div>"""
                "<div ng-view></div></div>" + script("lib/angular.min.js") + script("app/scripts/routes.js")
            ),
            "/lib/angular.min.js": js(ANGULARJS),
            "/app/scripts/routes.js": js(CLUB_ROUTES),
            "/partials/footer.html": Reply(b'<p>ok-footer <img src="images/crest.png"></p>'),
            "/views/main.html": Reply(
                b"""<h1>ok-main</h1><div ng-include="'views/widgets/table.html'"></div>"""
                b'<a href="#!/fixtures">Fixtures</a>'
            ),
            "/views/widgets/table.html": Reply(b"<p>ok-table</p>" + link("rules.html", "rules").encode()),
            "/views/fixtures.html": Reply(b"<p>disk-fixtures</p>"),
            "/views/player.html": Reply(b"<p>disk-player</p>"),
            "/images/crest.png": png("crest"),
            "/rules.html": leaf("rules"),
        },
        needs_server=True,
    ),
    # Placeholders stand in href and src; the addresses themselves are in a script's data.
    "angularjs-and-handlebars-placeholders": Site(
        {
            "/": page(
                '<div id="app" ng-app><img ng-src="{{member.photo}}">'
                '<a href="{{member.page}}">to-ada</a></div>'
                '<script id="row" type="text/x-handlebars-template">'
                '<a href="team/{{member.slug}}.html">to-ada</a><img src="{{member.badge}}"></script>'
                '<script>var scope={member:{photo:"people/ada.png",page:"team/ada.html",'
                'slug:"ada",badge:"people/gold.png"}};</script>' + script("js/templates.js")
            ),
            "/js/templates.js": js(PLACEHOLDERS),
            "/people/ada.png": png("portrait"),
            "/people/gold.png": png("gold"),
            "/team/ada.html": leaf("ada"),
        },
        untouched=("member.", "%7B", "{{"),
    ),
    # Attributes hold expressions that look like file names, such as product.png.
    "knockout-rivets-and-vue-bindings": Site(
        {
            "/": page(
                '<a data-bind="attr: { href: product.url }">to-kettle</a>'
                '<img rv-src="product.image"><img data-rv-src="product.zoom">\n'
                '<product-card v-bind:image-url="product.image" :poster="product.png" @click="cart.open">'
                '</product-card><img data-ng-srcset="{{product.zoom}} 2x">\n'
                '<script>var model={product:{url:"shop/kettle.html",image:"img/kettle.png",'
                'zoom:"img/kettle-large.png"}};</script>' + script("js/bind.js")
            ),
            "/js/bind.js": js(BINDINGS),
            "/shop/kettle.html": leaf("kettle"),
            "/img/kettle.png": png("small"),
            "/img/kettle-large.png": png("large"),
        },
        untouched=("product.", "cart.open"),
    ),
}
