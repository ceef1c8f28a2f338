"""Pages whose scripts choose what to show from the address, and so ruin them at any other address.

Nobody knows where a mirror will lie, so such a page gets a small script that decides when it is opened.
"""

import json
from enum import Enum, auto
from string import Template

from archiver.documents.additions import before_scripts
from archiver.documents.model import Relink
from archiver.documents.scriptless import STAND_IN, UNWANTED
from archiver.model.records import Reference, Role
from archiver.urls import SCHEMES, split


class Routers(Enum):
    """What becomes of the scripts of a page that has a router."""

    GUARDED = auto()  # they run only if the page turns out to be at its own path
    KEPT = auto()  # it is known to be there
    REMOVED = auto()  # it is known not to be
    FOREIGN = auto()  # the page only borrows the look of one of the application's, so they are removed too


# Away from its path, the page forbids every further script and shows what it keeps for readers without them.
# At its path, `/a/index.html` and `/a/` become the `/a` that the router knows, in the address bar and in
# links. A base element keeps relative URLs right until the whole page is parsed and has none left.
GUARD = Template(r"""<script>((own, ...linked) => {
document.currentScript.remove();
const key = (path) => unescape(path).replace(/(\/index)?(\.html)?\/?$$/, "");
const add = (name, values) => document.head.appendChild(Object.assign(document.createElement(name), values));
const whenParsed = (act) => document.addEventListener("readystatechange", act, {once: true});
if (location.protocol == "file:" || key(location.pathname) != key(own)) {
  add("meta", {httpEquiv: "Content-Security-Policy", content: "script-src 'none'"});
  return whenParsed(() => document.querySelectorAll("noscript").forEach((element) => {
    const markup = element.textContent, has = (pattern) => RegExp(pattern, "i").test(markup);
    if (has($stand_in) && !has($unwanted)) element.outerHTML = markup;
  }));
}
const base = add("base", {href: location.href}), paths = new Map(linked.map((path) => [key(path), path]));
history.replaceState(history.state, "", own + location.search + location.hash);
const rooted = (address) => {
  if (/^\s*(#|[/\\]{2}|[\w+.-]+:|$$)/.test(address)) return address;
  const {pathname, search, hash} = new URL(address, base.href);
  return (paths.get(key(pathname)) || pathname.replace(/\/index\.html$$/, "/")) + search + hash;
};
const root = (changes) => changes.forEach(({addedNodes}) => addedNodes.forEach((node) => {
  if (node.matches?.("a,area,img,source,script")) for (const attribute of node.attributes) {
    const {name, value} = attribute;
    if (name == "href" || name == "src") attribute.value = rooted(value);
    if (name == "srcset") attribute.value = value.replace(/(^|, +)(\S+)/g, (_, gap, to) => gap + rooted(to));
  }
}));
const observer = new MutationObserver(root);
observer.observe(document, {childList: true, subtree: true});
whenParsed(() => { root(observer.takeRecords()); observer.disconnect(); base.remove(); });
})(...$paths)</script>""")


class RouterGuard:
    """The maker of one page's guard. It watches the page being relinked, to learn its links' own paths."""

    def __init__(self, url: str, relink: Relink) -> None:
        self._page, self._relink = split(url), relink
        self._linked: dict[str, None] = {}  # the paths that a file's name does not give away

    def relink(self, reference: Reference) -> str | None:
        # The page's code runs only at the top of a host, and uses its strings on other pages too.
        if (reference.tag, reference.attribute) == ("script", "") and reference.may_be_relative:
            reference = reference._replace(may_be_rooted=True)
        address = self._relink(reference)
        if address and reference.role & Role.LINK and not address.startswith(SCHEMES):
            parts = split(reference.url)
            if not parts.query and not parts.path.endswith(("/", ".html")):
                self._linked[parts.path] = None
        return address

    def added_to(self, text: str) -> str:
        paths = json.dumps([self._page.path, *self._linked], separators=(",", ":"))
        patterns = {"stand_in": json.dumps(STAND_IN.pattern), "unwanted": json.dumps(UNWANTED.pattern)}
        return before_scripts(text, GUARD.substitute(patterns, paths=paths.replace("<", r"\u003c")), False)
