"""Each page is saved as a new visitor sees it."""

import secrets

import pytest

from archiver import Archive
from archiver.fetch.cookie_kinds import is_token
from archiver.model.records import Request
from archiver.settings import Settings
from archiver.terminal.summary import summary_json, summary_lines
from tests.lab.copies import crawl, mirror, resume, update
from tests.lab.site import Reply, leaf, link, moved, page, png

REFUSED = Reply(status=403)


def setting(cookie, reply):
    return Reply(reply.body, reply.type, reply.status, {**reply.headers, "Set-Cookie": f"{cookie}; Path=/"})


def needing(cookie, reply, otherwise=REFUSED):
    return lambda request: reply if cookie in request.headers.get("Cookie", "") else otherwise


def links(*paths):
    return "".join(link(path, "x") for path in paths)


def restaurant():
    def in_english(name, more=""):
        def route(request):
            cookies = set(request.headers.get("Cookie", "").split("; "))
            return page(f"{'ok' if cookies == {'sid=s1', 'lang=en'} else 'wrong'}-{name} {more}")

        return route

    front = page(links("/fr", "/go", "/in1", "/menu", "/self", "/gallery", "/bye", "/a-switch"))
    return {
        "/": setting("sid=s1", moved("/home", 302)),
        "/home": setting("lang=en", front),
        "/fr": setting("lang=fr", leaf("french")),
        "/bye": setting("sid=; Max-Age=0", leaf("bye")),
        "/a-switch": setting("lang=de", moved("/wine", 302)),
        "/menu": in_english("menu", links("/drinks")),
        "/drinks": in_english("drinks", links("/wine")),
        "/wine": in_english("wine"),
        "/go": setting("door=open", moved("/hall", 302)),
        "/hall": moved("/landing", 302),
        "/landing": needing("door=open", leaf("landing"), page("wrong")),
        "/in1": needing("seen=yes", page("ok-in1" + links("/in2")), moved("/check1", 302)),
        "/check1": setting("seen=yes", moved("/in1", 302)),
        "/in2": needing("seen=yes", leaf("in2"), moved("/check2", 302)),
        "/check2": setting("seen=yes", moved("/in2", 302)),
        "/self": needing("me=yes", leaf("self"), setting("me=yes", moved("/self", 302))),
        "/gallery": setting("viewing=yes", page('<img src="/art.png">')),
        "/art.png": needing("viewing=yes", png("art")),
    }


@pytest.mark.parametrize(
    ("limit", "options"),
    [(None, {}), (3, {}), pytest.param(6, {"cluster": "local:2"}, marks=pytest.mark.outside)],
    ids=["whole", "resumed", "cluster"],
)
def test_a_cookie_reaches_only_its_own_chain_and_files(serve, tmp_path, limit, options):
    def assert_right(summary):
        saved = b" ".join(mirror(tmp_path).values()).decode(errors="replace")
        assert "wrong" not in saved
        for name in ("menu", "drinks", "wine", "landing", "in1", "in2", "self", "art", "french"):
            assert f"ok-{name}" in saved
        assert (summary.exit_code, summary.dead_links) == (0, ())

    summary = crawl(serve(restaurant()), tmp_path, max_files=limit)
    assert_right(resume(tmp_path, **options) if limit else summary)
    summary = update(tmp_path, **options)
    assert_right(summary)
    assert summary.changed == 0


def test_the_summary_gives_the_cookie_that_opens_a_gate_and_no_secret(serve, tmp_path):
    def noisy(name):
        return lambda request: setting(f"{name}={secrets.token_hex(16)}", leaf(name))

    routes = {
        "/": page(links("/bar", "/1", "/2", "/3", "/4", "/5")),
        "/bar": needing("over18=yes", leaf("bar"), page("How old are you? " + links("/enter"))),
        "/enter": setting("over18=yes", moved("/bar", 302)),
        **{"/1": noisy("visit"), "/2": noisy("visit"), "/3": noisy("_ga"), "/4": noisy("PHPSESSID")},
        "/5": setting("preview_token=hunter2", leaf("preview")),
    }
    site = serve(routes)
    summary = crawl(site, tmp_path)
    listed = summary_json(summary, Settings())["unused_cookies"]
    assert [(each["set_by"], each["option"]) for each in listed] == [
        (site.url + "enter", "--cookie over18=yes"),
        (site.url + "5", "--cookie preview_token=VALUE"),
    ]
    text = "\n".join(summary_lines(summary, Settings()))
    assert f"over18, set by {site.url}enter: --cookie over18=yes" in text
    assert "hunter2" not in text + repr(summary)
    summary = update(tmp_path, cookie=["over18=yes"], accept_changes=True)
    assert b"ok-bar" in mirror(tmp_path)["bar/index.html"]
    assert [cookie.name for cookie in summary.unused_cookies] == ["preview_token"]


@pytest.mark.parametrize(
    ("given", "path", "set_cookie", "then"),
    [
        ("member=first", "x", "member=second", "member=second"),
        ("crumb=old", "x", "crumb=new", "crumb=new"),
        ("remember=a1", "x", "remember=; Max-Age=0", "remember=a1"),
        ("remember=a1", "x", "app_session=b2", "app_session=b2; remember=a1"),
        ("lang=de", "x", "app_session=b2", "lang=de"),
        ("lang=de", "x", "lang=fr", "lang=de"),
        ("flavour=mild", "?to=hot", "flavour=hot", "flavour=mild"),
    ],
)
def test_a_given_cookie_is_renewed_but_not_switched(mock, given, path, set_cookie, then):
    mock.router.route().respond(headers={"Set-Cookie": set_cookie})
    mock.in_turn([f"https://a.org/{path}", "https://a.org/next"], cookie=[given])
    assert mock.router.calls.last.request.headers["cookie"] == then


def test_the_front_page_does_not_overrule_a_given_language(mock):
    mock.router.route().respond(headers={"Set-Cookie": "lang=en"})
    mock.in_turn([Request("https://a.org/", opens_session=True), "https://a.org/next"], cookie=["lang=de"])
    assert mock.router.calls.last.request.headers["cookie"] == "lang=de"


def test_tokens_are_told_from_choices():
    choices = "pll_language=pt-BR lang_id=2 age_gate=18plus wants=1 birthtime=628470001 notice=accepted"
    tokens = "session=abc pin=1234 x=9f86d081 lang=9f86d081884c7d65 uid=7 wordpress_logged_in=admin t=gen2"
    assert [pair for pair in f"{choices} {tokens}".split() if is_token(*pair.split("="))] == tokens.split()


@pytest.mark.outside
def test_a_rendered_page_has_its_own_cookies_and_referer(serve, tmp_path):
    def data(request):
        text = f"{request.headers['Cookie']} from {request.headers['Referer']}"
        return Reply(text.encode(), "text/plain")

    code = """fetch(atob("L29wZW4=")).then(() => fetch(atob("L2RhdGE=")))
        .then(response => response.text()).then(text => document.body.append(text))"""
    site = serve(
        {
            "/": page(links("/app")),
            "/app": setting("page_token=a", page(f"<script>{code}</script>")),
            "/open": setting("api_token=b", Reply(b"", "text/plain")),
            "/data": data,
        }
    )
    crawl(site, tmp_path, render_snapshot=True)
    saved = mirror(tmp_path)["app/index.html"].decode()
    assert f"page_token=a; api_token=b from {site.url}app" in saved


@pytest.mark.outside
def test_a_check_sees_the_live_site_with_the_same_cookies(serve, tmp_path):
    inside = needing("sid=s1", setting("viewing=yes", page('ok-in <img src="/art.png">')))
    gate = setting("seen=yes", moved("/in", 302))
    site = serve(
        {
            "/": setting("sid=s1", page(links("/in"))),
            "/in": lambda request: inside(request) if "seen" in request.headers.get("Cookie", "") else gate,
            "/art.png": needing("viewing=yes", png()),
        }
    )
    crawl(site, tmp_path)
    site.requests.clear()
    assert not Archive(tmp_path).check().faults
    last = {request.target: request.headers["Cookie"] for request in site.requests}
    assert (last["/in"], last["/art.png"]) == ("seen=yes; sid=s1", "seen=yes; viewing=yes; sid=s1")
