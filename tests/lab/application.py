"""A small client-rendered site: one shell, routes made by script, fetched data and a dynamic import."""

import json

from tests.lab.site import NOT_FOUND, Reply, Route, js, page, png

SHELL = page(
    '<div id="app"></div><script type="module" src="/app/main.js"></script>', "<title>Loading</title>"
)
# Every name is built while the script runs, so that reading its source finds none of them.
MAIN = """
const app = document.getElementById("app");
const sheet = document.head.appendChild(document.createElement("style")).sheet;
sheet.insertRule("h1 { color: rgb(1, 2, 3) }");
customElements.define("fine-print", class extends HTMLElement {
  constructor() {
    super();
    const root = this.attachShadow({mode: "open"}), own = new CSSStyleSheet();
    own.replaceSync("b { color: rgb(4, 5, 6) }");
    root.adoptedStyleSheets = [own];
    root.innerHTML = "<b>in the " + "shadows</b>";
  }
});
const get = async (name) => (await fetch(["", "data", name].join("/"))).json();

async function show() {
  const name = location.pathname.split("/")[1] || "home";
  const names = await get("menu");
  if (!names.includes(name)) return void (app.textContent = "Nothing is at " + location.pathname);
  const data = await get(name);
  document.title = data.title;
  const menu = [...names.slice(1), "nowhere"].map((each) => `<a href="/${each}">to-${each}</a>`).join(" ");
  app.innerHTML = `<nav>${menu}</nav><h1>${data.text}</h1><fine-print></fine-print>`;
  if (name === "chart") app.append((await import("./" + name + "-view" + ".js")).text);
  if (name === "gallery") {
    app.insertAdjacentHTML("beforeend", '<div style="height:3000px"></div><img width=9 height=9>');
    const image = app.querySelector("img");
    const load = ([seen]) => seen.isIntersecting && (image.src = ["", "pictures", name].join("/") + ".png");
    new IntersectionObserver(load).observe(image);
  }
}
app.addEventListener("click", (event) => {
  if (!event.target.href) return;
  event.preventDefault();
  history.pushState(null, "", event.target.href);
  show();
});
show();
"""
TEXTS = {
    "home": "Welcome aboard",
    "about": "Café by the harbour",
    "chart": "Depths and tides",
    "gallery": "Pictures of boats",
}
IMPORTED_TEXT = "drawn on demand"


def data(value: object) -> Reply:
    return Reply(json.dumps(value).encode(), "application/json")


def application(*, has_fallback: bool = True) -> dict[str, Route]:
    """Without a fallback, the server answers every route but the front page with 404."""
    return {
        "/": SHELL,
        **{f"/{name}": SHELL if has_fallback else NOT_FOUND for name in list(TEXTS)[1:]},
        "/app/main.js": js(MAIN),
        "/app/chart-view.js": js(f'export const text = "{IMPORTED_TEXT}";'),
        "/data/menu": data(list(TEXTS)),
        **{f"/data/{name}": data({"title": name.title(), "text": text}) for name, text in TEXTS.items()},
        "/pictures/gallery.png": png(),
    }
