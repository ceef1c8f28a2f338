"""MediaWiki."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qs, unquote, urlencode

from archiver.documents.adapting import ScannedPage
from archiver.documents.html_scanner import Splice
from archiver.documents.layouts import Layout
from archiver.engines import edits
from archiver.engines.engine import JOB, LOG_IN, Engine, generator, patterns
from archiver.model.records import Installation, Reference, Role
from archiver.regexes import regex
from archiver.urls import split

SPECIAL = r"(?:^[^?]*/|[?&]title=)Special(?::|%3A)"
LISTS = ("AllPages", "Categories")
FOR_READERS = "|".join((*LISTS, "MyLanguage", "FilePath", "Redirect/file"))
# In any language and skin, these keys lead to special pages: recent changes, what links here, and their list.
SPECIAL_PAGE_KEYS = ("r", "j", "q")
NAMESPACE = regex(r"(?:/|[?&]title=)([^/?&=:]+):")
PAGE_MODULES = regex(r"RLPAGEMODULES=(\[[^\]]*\])")
SITE_MODULE = regex(r'"(site|skins\.[\w.-]+)"')
STATES = "RLSTATE={"
BASE_STATES = '"jquery":"loading","mediawiki.base":"loading",'  # so that the start-up script waits for them
# What sorts tables and folds sections, with all that it depends on. The server passes over unknown names.
# A page that needs their styles has those in its stylesheet.
READING_MODULES = (
    *("jquery", "mediawiki.base", "jquery.client", "mediawiki.util", "web2017-polyfills", "es6-polyfills"),
    *("mediawiki.page.ready", "jquery.tablesorter", "jquery.makeCollapsible", "mediawiki.toc"),
    *("mediawiki.language", "mediawiki.language.months", "mediawiki.cldr", "mediawiki.libs.pluralruleparser"),
    *("mediawiki.api", "mediawiki.Title", "mediawiki.String", "mediawiki.jqueryMsg", "mediawiki.user"),
    *("mediawiki.cookie", "jquery.cookie", "mediawiki.storage"),
)


class MediaWiki(Engine):
    """The engine for MediaWiki, in any language."""

    name = "mediawiki"
    title = "MediaWiki"
    hints = ("MediaWiki", "mediawiki")
    evidence = regex(generator("MediaWiki") + r"""|<body\b[^<>]*class=["'][^"']*\bmediawiki (ltr|rtl)\b""")
    endpoints = patterns(
        {
            JOB: SPECIAL + "RunJobs",
            LOG_IN: SPECIAL + "(?i:UserLog(in|out)|CreateAccount)|[?&]returnto=",
            "edit": r"[?&](action=(edit|submit|formedit)\b|veaction=)",
            "history": r"[?&](action=history|(oldid|diff)=)",
            # Older versions load the wiki's own styles and scripts with action=raw.
            "action": r"^(?!.*[?&](ctype=text|gen=)).*[?&]action=(?!view\b)",
            "view": r"[?&](printable|mobileaction|useskin|uselang|feed)=|[?&](redirect=no|dir=prev)",
            "special page": SPECIAL + f"(?!(?i:{FOR_READERS}))",
            "script": r"^[^?]*/((api|opensearch_desc)\.php|rest\.php/)",
        }
    )
    alias_keys = ("limit",)
    boilerplate = ("mw-editsection", "printfooter")
    layout = Layout(
        content=("#mw-content-text",),
        clutter=(".mw-editsection, .printfooter, #toc",),
        title=("#firstHeading",),
        categories=("#mw-normal-catlinks li a",),
        machinery=("body.ns-special, body.ns-14",),  # special pages and categories
        attachment=("body.ns-6",),
        attached_file=(".fullMedia a",),
    )
    needs_server = ("editing", "page histories", "special pages", "the search box", "logging in")

    def unlinked_files(self, page: ScannedPage) -> Iterator[Reference]:
        """The lists lead to the pages that nothing links to. Their English names work in any language."""
        if home := edits.folder_before(page, "load.php") or edits.folder_before(page, "api.php"):
            yield from (Reference(f"{home}index.php?title=Special:{name}", Role.LINK) for name in LISTS)

    def page_edits(self, page: ScannedPage, installation: Installation) -> Iterator[Splice]:
        yield from super().page_edits(page, installation)
        yield from _translated_special_pages(page)
        yield from _bundled_modules(page)


def _translated_special_pages(page: ScannedPage) -> Iterator[Splice]:
    """Unlink special pages whose names are not English. A list keeps the links to its own further parts."""
    links = [(tag, url, unquote(split(url).target)) for tag, url in page.links()]
    tools = (
        NAMESPACE.search(target) for tag, _, target in links if tag.get("accesskey") in SPECIAL_PAGE_KEYS
    )
    namespace = next((tool[1] for tool in tools if tool), "Special")
    if namespace == "Special":
        return
    special = re.compile(rf"(?:/|[?&]title=){re.escape(namespace)}:([^/?&]*)")
    own = special.search(unquote(split(page.linker.base).target))
    for tag, url, target in links:
        if (linked := special.search(target)) and not (own and own[1] == linked[1]):
            yield from edits.unlinked(page, tag, url, Role.MENTION)


def _bundled_modules(page: ScannedPage) -> Iterator[Splice]:
    """Load one saved file of modules. The start-up script would ask for them by a URL that it computes."""
    scripts = (tag for tag in page.tags if tag.name == "script" and "modules=startup" in tag.get("src"))
    startup, wanted = next(scripts, None), PAGE_MODULES.search(page.text)
    url = startup and page.target(startup, "src")
    if not (startup and url and wanted):
        return
    address, _, query = url.partition("?")
    kept = {key: values[0] for key, values in parse_qs(query).items() if key in ("lang", "skin")}
    modules = "|".join((*READING_MODULES, *sorted(SITE_MODULE.findall(wanted[1]))))
    bundle = f"{address}?{urlencode(kept | {'modules': modules})}"
    if page.is_saved(bundle, Role.ASSET, "script", "src"):
        yield *wanted.span(1), "[]"
        if (start := page.text.find(STATES, 0, wanted.start())) >= 0:
            yield start, start + len(STATES), STATES + BASE_STATES
        # Deferred scripts run in their order, and a module runs once those that it depends on have.
        first, second = (startup.edited({"async": None, "defer": "", "src": src})[2] for src in (url, bundle))
        yield startup.start, startup.end, f"{first}</script>{second}"
