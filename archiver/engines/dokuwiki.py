"""DokuWiki."""

from collections.abc import Iterator

from archiver.documents.adapting import ScannedPage
from archiver.documents.html_scanner import Splice, Tag
from archiver.documents.layouts import Layout
from archiver.engines import edits
from archiver.engines.engine import JOB, LOG_IN, Engine, generator, patterns
from archiver.model.records import Installation, Role
from archiver.regexes import regex

INDEX = regex(r"[?&](idx=[^&]*)|[?&]do=index(?!.*&idx=)(?:&|$)")
INDEX_TREE = ' id="index__tree"'


class DokuWiki(Engine):
    """The engine for DokuWiki, with or without rewritten URLs."""

    name = "dokuwiki"
    title = "DokuWiki"
    hints = ("DokuWiki", "/lib/exe/css.php")
    evidence = regex(generator("DokuWiki") + r"|<link\b[^<>]*/lib/exe/css\.php\?")
    endpoints = patterns(
        {
            JOB: r"/lib/exe/(taskrunner|indexer)\.php",
            LOG_IN: r"[?&]do=(login|logout|register|resendpwd|profile|admin)\b",
            "history": r"[?&](do=(revisions|diff|recent)\b|(rev|at)=[1-9])",
            "export": r"/_export/(?!code/)|[?&]do=export_(?!code)|/feed\.php\?",
            "script": r"/lib/exe/(ajax|mediamanager|opensearch|xmlrpc|jsonrpc)\.php",
            "editor": r"/lib/images/media_\w+\.png",  # the buttons of the media manager, which a script names
            # Plugins add actions of their own, so this lists those that show content.
            "action": r"[?&]do=(?!(show|index|export_code|sitemap|showtag)?(&|$))",
        }
    )
    alias_keys = ("s[]", "s%5B%5D", "do=show", "do=", "rev=", "rev=0")
    layout = Layout(
        content=(".dokuwiki div.page",),
        clutter=("#dw__toc, .secedit",),
        machinery=(".dokuwiki.mode_index",),
        attachment=("#dokuwiki__detail",),
        attached_file=("#dokuwiki__detail a:has(img.img_detail)",),
    )
    needs_server = ("editing", "old revisions", "the search box", "logging in")

    def aliases(self, page: ScannedPage) -> Iterator[tuple[Tag, str]]:
        """Each page links to the list of all pages under its own name."""
        home = edits.folder_before(page, "lib/exe/")
        for tag, url in page.links() if home else ():
            if index := INDEX.search(url):
                plain = f"{home}doku.php?{index[1] or 'do=index'}"
                if plain != url:
                    yield tag, plain
        yield from super().aliases(page)

    def page_edits(self, page: ScannedPage, installation: Installation) -> Iterator[Splice]:
        for tag, url in page.links():
            if "wikilink2" in tag.words("class"):  # the page has not been written yet
                yield from edits.unlinked(page, tag, url, Role.MENTION)
        # A script finds the list by this id, and would ask the server for each folder that is clicked.
        if (start := page.text.find(f"<div{INDEX_TREE}")) >= 0:
            yield start, start + len(f"<div{INDEX_TREE}"), "<div"
        yield from super().page_edits(page, installation)
