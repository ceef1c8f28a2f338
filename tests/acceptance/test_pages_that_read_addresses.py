"""Routers, viewers and custom properties in Chromium, in every place where a copy can lie."""

from contextlib import ExitStack

import pytest

from archiver import Archive
from archiver.serve.server import serve
from tests.lab.browser import chromium
from tests.lab.deployment import deployment
from tests.lab.moving_site import archived
from tests.lab.servers import static_server
from tests.lab.site import NOT_FOUND, css, js, link, moved, page, png

pytestmark = pytest.mark.outside
ROUTER = """
const known = {"/app": "home", "/app/pears": "pears"};
const show = () => document.querySelector("main").textContent = `routed-${known[location.pathname]}`;
document.querySelector("a").onclick = (event) => {
  event.preventDefault();
  history.pushState(null, "", event.target.href);
  show();
};
show();
"""
VIEWER = """<script>const file = new URLSearchParams(location.search).get("file");
Object.assign(new Image, {src: file, onload: () => document.body.append("ok-" + "shown")})
</script>"""
BOXES = """<p id=a style="--a:url(/up/a.png)"></p><p id=b></p><p id=c></p><p id=d style="--d:url(d.png)"></p>
<p id=g></p><style>#b { --b: image-set("http://HOST/up/b.png" 1x) }</style>"""
SHEETS = '<link rel=stylesheet href="/theme/css/use.css"><link rel=stylesheet href="/set.css">'
LOADS_BACKGROUNDS = """Promise.all([...document.querySelectorAll("p")].map((box) => {
  const image = Object.assign(new Image, {src: getComputedStyle(box).backgroundImage.split('"')[1]});
  return image.decode().then(() => box.id, () => image.src);
}))"""


def app_page(name):
    head = '<script defer src="/_nuxt/router.js"></script>'
    stand_in = '<noscript><img id="plain" src="/up/a.png"></noscript>'
    return page(f"<main>plain-{name}</main>{link('/app/pears', 'pears')}{stand_in}", head)


SITE = {
    "/": page("".join(link(f"/{name}", name) for name in ("app", "boxes", "viewer", "frame"))),
    "/app": app_page("home"),
    "/app/pears": app_page("pears"),
    "/_nuxt/router.js": js(ROUTER),
    "/boxes": page(BOXES, SHEETS),
    "/set.css": css(":root { --c: url(/up/c.png); --g: url(../g.png) }"),
    "/theme/css/use.css": css("".join(f"#{name} {{ background: var(--{name}) }}" for name in "abcdg")),
    "/viewer": moved("/lib/view?file=%2Fup%2Fe.png"),
    "/lib/view?file=%2Fup%2Fe.png": page(VIEWER),
    "/frame": page('<iframe src="/lib/view.html?file=http://HOST/up/f.png"></iframe>'),
    "*": lambda request: page(VIEWER) if request.target.startswith("/lib/view.html?") else NOT_FOUND,
    **{f"/up/{name}.png": png() for name in "abcef"},
    "/theme/css/d.png": png(),
    "/theme/g.png": png(),
}


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    """The front page's address in each place."""
    top = tmp_path_factory.mktemp("site")
    folder = top / "copy"
    archived(folder, SITE)
    with ExitStack() as stack:
        fronts = {
            "file": f"{folder.as_uri()}/index.html",
            "sub-path": stack.enter_context(static_server(folder, "/a/b")) + "/a/b/",
            "top": stack.enter_context(static_server(folder)) + "/",
            "top of serve": stack.enter_context(serve(folder, port=0)).url,
            "top of an export": stack.enter_context(static_server(top / "export")) + "/",
        }
        Archive(folder).export_site(top / "export", base_url=fronts["top of an export"])
        for name, path in {"top of nginx": "/", "sub-path of nginx": "/old/"}.items():
            new = stack.enter_context(deployment("nginx", path))
            Archive(folder).export_site(new.folder, base_url=new.url, host="nginx")
            stack.enter_context(new.running())
            fronts[name] = new.url
        yield fronts


def test_each_page_works_in_each_place(places):
    with chromium() as browser:
        tab = browser.new_page()
        for place, front in places.items():
            kind = "routed" if place.startswith("top") else "plain"
            tab.goto(front)
            links = tab.evaluate("Object.fromEntries([...document.links].map((a) => [a.text, a.href]))")
            tab.goto(links["to-app"])
            tab.wait_for_selector(f"text={kind}-home")
            tab.click("text=to-pears")
            tab.wait_for_selector(f"text={kind}-pears")
            tab.wait_for_load_state()
            assert tab.locator("img#plain").count() == (kind == "plain"), place
            tab.goto(links["to-boxes"])
            tab.wait_for_selector("#g", state="attached")
            tab.wait_for_load_state()
            assert tab.evaluate(LOADS_BACKGROUNDS) == list("abcdg"), place
            tab.goto(links["to-viewer"])
            tab.wait_for_selector("text=ok-shown")
            tab.goto(links["to-frame"])
            tab.frame_locator("iframe").get_by_text("ok-shown").wait_for()
