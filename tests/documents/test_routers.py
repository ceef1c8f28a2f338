import pytest

from archiver.documents import Edits, rewrite
from archiver.documents.routers import Routers
from archiver.engines import ENGINES
from archiver.model.site import Site
from archiver.processing.relink import local_links
from archiver.urls import split
from tests.documents.samples import SITE, document, rewritten

APP = '<script src="/_next/static/a.js"></script><script>data = {logo: "/a.png"}</script>'
TEXT = '<body><a href="/b">b</a> <a href="/c/">c</a>'


def test_the_guard_comes_first_and_knows_the_paths_that_files_do_not_show():
    relink = local_links(
        "dir/page/index.html", Site(SITE, SITE, frozenset()), lambda url: split(url).path[1:]
    )
    guard, _, rest = rewrite(document(APP + TEXT), relink, Edits(ENGINES)).decode().partition("</script>")
    assert guard.endswith('(...["/dir/page","/b"])')
    assert rest.startswith('<script src="../../_next/static/a.js"></script><script>data = {logo: "/a.png"}')


@pytest.mark.parametrize(
    ("markup", "routers", "scripts"),
    [
        (APP + TEXT, Routers.KEPT, 2),
        (APP + TEXT, Routers.REMOVED, 0),
        (f"{APP}<body><div id=root></div>", Routers.REMOVED, 2),
        (f"{APP}<body><div id=root></div>", Routers.GUARDED, 2),
        (APP.replace("_next", "other") + TEXT, Routers.REMOVED, 2),
    ],
)
def test_only_a_page_with_a_router_and_text_is_changed(markup, routers, scripts):
    assert rewritten(markup, edits=Edits(ENGINES, routers=routers)).count("<script") == scripts


@pytest.mark.parametrize(
    ("name", "markup"),
    [
        ("nuxt", '<link rel="modulepreload" as="script" href="/_nuxt/a.js">'),
        ("sveltekit", '<link rel="modulepreload" href="../_app/immutable/entry/start.js">'),
        ("docusaurus", '<meta name="generator" content="Docusaurus v3.9.2">'),
        ("gatsby", '<meta name="generator" content="Gatsby 5.14.0"/>'),
        ("vuepress", '<meta name="generator" content="VuePress 1.9.10">'),
        ("gridsome", '<meta data-vue-tag="ssr" name="generator" content="Gridsome v0.7.23">'),
        ("rspress", '<meta name="generator" content="Rspress v1.40.0">'),
        ("react-router", '<link rel="modulepreload" href="/assets/entry.client-Bx_1.js"/>'),
        ("angular", '<body><app-root ng-version="19.0.0" ng-server-context="ssg">'),
    ],
)
def test_each_framework_is_known_by_its_mark_and_not_by_its_name_in_text(name, markup):
    assert [engine.name for engine in ENGINES if engine.has_router and engine.recognises(markup)] == [name]
    quoted = markup.replace("<", "&lt;")
    assert not any(engine.recognises(f"<title>{quoted}</title>") for engine in ENGINES)
