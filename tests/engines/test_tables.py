"""What each engine knows, tried on imitations of its software's pages."""

import pytest

from archiver import engines
from archiver.documents import Edits, read, rewrite
from archiver.model.records import Role
from tests.documents.samples import SITE, document, roles

HEADS = {
    "mediawiki": '<meta name="generator" content="MediaWiki 1.39"/>',
    "dokuwiki": '<meta name=generator content=DokuWiki><link rel=stylesheet href="/w/lib/exe/css.php?t=a">',
    "phpbb": '<body id="phpbb" class="section-index">',
    "simple-machines": '<script>\n\t\tvar smf_scripturl = "x";\n</script>',
    "drupal": '<meta name="Generator" content="Drupal 10 (https://www.drupal.org)" />',
    "joomla": '<script type="application/json" class="joomla-script-options new">{}</script>',
    "nextjs": '<script src="/_next/static/chunks/main.js" async=""></script>',
    "vitepress": '<meta name="generator" content="VitePress v1.6.4">',
    "astro": "<html data-astro-cid-ipblpscm>",
    "mkdocs": '<meta content="mkdocs-1.6.1, mkdocs-material-9.5" name=generator>',
}
# For each engine: targets that it skips, and targets that a reader needs.
TARGETS = {
    "mediawiki": (
        "/index.php?title=A&action=edit /w/index.php?title=A&diff=2&oldid=1 /wiki/Special:Random /api.php"
        " /index.php?title=Special%3AUserLogin /wiki/Special:RunJobs /wiki/A?printable=yes",
        "/wiki/Special:AllPages /index.php?title=Category:A&pagefrom=M /wiki/File:A.png /wiki/Special_forces"
        " /index.php?title=MediaWiki:Common.css&action=raw&ctype=text/css /load.php?modules=startup",
    ),
    "dokuwiki": (
        "/lib/exe/taskrunner.php?id=a&17 /a?do=edit /doku.php?id=a&rev=17 /_export/raw/a /a?do=some_plugin",
        "/doku.php?do=index /_export/code/a?codeblock=0 /lib/exe/detail.php?id=a&media=b.png /feed.php"
        " /lib/exe/fetch.php?rev=&media=b.png /doku.php?id=todo",
    ),
    "phpbb": (
        "/posting.php?mode=quote&p=1 /ucp.php?mode=login /app.php/cron/cron.task.core.tidy_cache"
        " /viewtopic.php?t=1&view=print /memberlist.php?sk=a&sd=d /search.php?author_id=2",
        "/viewtopic.php?t=1&st=0&sk=t&sd=a&start=10 /download/file.php?id=1&mode=view /ucp.php?mode=terms",
    ),
    "simple-machines": (
        "/index.php?action=post;quote=1;topic=2.0 /index.php?board=1.0;sort=views /cron.php?ts=1"
        " /index.php?topic=1.0;prev_next=next /index.php?action=profile;area=showposts;u=1",
        "/index.php?topic=1.15 /index.php?action=dlattach;topic=1.0;attach=2 /index.php?action=profile;u=1",
    ),
    "drupal": (
        "/user/login?destination=/a /?q=user/register /comment/reply/node/1/comment /node/1/revisions"
        " /list?order=title&sort=asc /cron.php",
        "/node/1 /user/1 /news?page=2 /news?sort_by=created&page=1 /node/address /admin-law",
    ),
    "joomla": (
        "/component/users/?view=reset /a?tmpl=component&print=1 /index.php?option=com_mailto&link=1"
        " /index.php?option=com_ajax&format=raw&plugin=RunSchedulerLazy",
        "/index.php?option=com_content&view=article&id=1 /news?start=10 /links?task=weblink.go&id=1",
    ),
}


def recognised(markup):
    return [found.engine for found in read(document(markup), engines.known()).installations]


def written(name, markup, saved=()):
    """The markup in a copy that has only the `saved` targets. Other links lose the site's origin."""

    def relink(reference):
        target = reference.url.removeprefix(SITE)
        return f"copy{target}" if target in saved else reference.url

    body = rewrite(document(f"{HEADS[name]}<hr>{markup}"), relink, Edits(engines.known()))
    return body.decode().partition("<hr>")[2].replace(SITE, "").replace("&amp;", "&")


@pytest.mark.parametrize("name", HEADS)
def test_software_is_recognised_by_its_markup_and_not_by_a_page_about_it(name):
    assert recognised(HEADS[name]) == recognised("<style>p{color:red}</style>" + HEADS[name]) == [name]
    title = engines.named([name])[0].title
    about = f'<title>{title}</title><meta name="description" content="{title} v1 and {name}-1"><body>'
    assert recognised(f"{about}{'Words. ' * 60}<pre>{HEADS[name].replace('<', '&lt;')}</pre>") == []


def test_a_forum_is_recognised_once_its_script_is_minified():
    assert recognised('<script>var smf_theme_url="t";var smf_scripturl="x"</script>') == ["simple-machines"]


@pytest.mark.parametrize("name", TARGETS)
def test_machinery_is_told_from_content(name):
    (engine,), (skipped, kept) = engines.named([name]), TARGETS[name]
    assert [target for target in skipped.split() if not engine.endpoint(SITE + target)] == []
    assert [target for target in kept.split() if engine.endpoint(SITE + target)] == []


@pytest.mark.parametrize(
    ("name", "before", "href", "after"),
    [
        ("phpbb", '<div id="p7">', "/viewtopic.php?p=7#p7", "#p7"),
        ("phpbb", '<div id="p70">', "/viewtopic.php?p=7#p7", "/viewtopic.php?p=7#p7"),
        ("phpbb", "", "/viewtopic.php?f=2&t=1&sk=t&start=10#top", "/viewtopic.php?t=1&start=10#top"),
        (
            "phpbb",
            '<a class=topictitle href="/viewtopic.php?t=1"></a><a href="/viewtopic.php?t=1&start=20"></a>',
            "/viewtopic.php?p=9#p9",
            "/viewtopic.php?t=1&start=20#p9",
        ),
        ("simple-machines", '<div id="msg7">', "/index.php?topic=1.msg7#msg7", "#msg7"),
        ("simple-machines", "", "/index.php?topic=1.0;topicseen#new", "/index.php?topic=1.0#new"),
        ("drupal", '<article id="comment-7">', "/comment/7#comment-7", "#comment-7"),
        ("dokuwiki", "", "/w/a/b?do=index", "/w/doku.php?do=index"),
        ("dokuwiki", "", "/w/doku.php?id=a&idx=b", "/w/doku.php?idx=b"),
        ("joomla", '<base href="/other/">', "news?limitstart=0", "/other/news"),
    ],
)
def test_an_alias_leads_to_its_page(name, before, href, after):
    assert written(name, f'{before}<a href="{href}">').endswith(f'<a href="{after}">')


def test_links_stay_if_the_copy_has_their_targets():
    targets = ("/viewtopic.php?p=7", "/posting.php?p=7")
    markup = "".join(f'<a href="{target}">' for target in targets) + '<div id="p7">'
    assert written("phpbb", markup) == '<a href="#p7"><a><div id="p7">'
    assert written("phpbb", markup, targets) == markup.replace('"/', '"copy/')


@pytest.mark.parametrize(
    ("name", "markup", "left"),
    [
        ("phpbb", '<img src="/cron.php?cron_type=tidy_cache">', ""),
        ("joomla", '<script src="/media/plg_system_schedulerunner/js/run-schedule.js"></script>', ""),
        (
            "simple-machines",
            "<script>a();window.setTimeout(triggerCron, 1);</script>",
            "<script>a();</script>",
        ),
    ],
)
def test_the_copy_starts_no_job(name, markup, left):
    assert written(name, markup) == left


def test_forms_are_switched_off_only_where_a_server_handled_them():
    search = "<form><input type=search name=q></form>"
    tools = '<form action="/doku.php"><select name=do><option value=""><option value=edit></select></form>'
    assert written("mkdocs", search) == search
    assert "disabled" in written("drupal", search)
    assert "disabled" in written("dokuwiki", tools)


@pytest.mark.parametrize(
    ("name", "markup", "late"),
    [
        ("vitepress", '<link rel=modulepreload href="/assets/a.md.X1.lean.js">', "/assets/a.md.X1.js"),
        ("mkdocs", '<script id="__config">{"base": ".."}</script>', "/search/search_index.json"),
        ("mkdocs", '<script src="../search/main.js"></script>', "/search/worker.js"),
    ],
)
def test_files_that_scripts_load_late_are_fetched(name, markup, late):
    assert roles(HEADS[name] + markup)[late] & Role.GUESS


@pytest.mark.parametrize(
    ("pattern", "is_named"),
    [
        *[(text, True) for text in ("*action=history*", "oldid=", "re:[?&](diff|oldid)=", "/wiki/Special:*")],
        *[(text, False) for text in ("/wiki/*", "*", "*.pdf", "/index.php", "re:History")],
    ],
)
def test_an_include_names_endpoints_only_by_spelling_them(pattern, is_named):
    assert engines.named(["mediawiki"])[0].is_named_by(pattern) == is_named
