"""Decay that an update keeps out of the mirror."""

# ruff: noqa: E501  # sample pages keep their lines

import hashlib
import json
import random
import uuid
from dataclasses import replace

import pytest

from tests.lab.lifelike import (
    NAMES,
    PATHS,
    articles,
    events,
    gallery,
    gif,
    links,
    modern,
    pdf,
    photo,
    phrase,
    product,
    rss,
    site,
    tables,
    text,
    woff,
    zipped,
)
from tests.lab.site import Reply, css, js, moved, page


def test_hosting_is_suspended_in_arabic(night):
    def suspended(request):
        notice = "<h1>تم تعليق هذا الحساب</h1><p>إذا كنت صاحب الموقع فيرجى التواصل مع قسم الفواتير لتجديد الاشتراك.</p>"
        return page(
            f"<div dir=rtl>{notice}<code>{request.target} {uuid.uuid4()}</code></div>", "<title>تنبيه</title>"
        )

    night.archive(site(modern, "ar"))
    night.keeps(dict.fromkeys(["/", *PATHS], suspended))


def test_one_short_japanese_page_loses_its_database(night):
    night.archive(site(tables, "ja", lambda path: text("ja", path, 1)))
    notice = """<h1>データベース接続確立エラー</h1><p>設定ファイルのユーザー名とパスワードが正しくないか、
データベースサーバーに接続できません。サーバーが動作しているかご確認ください。</p>"""
    night.keeps({PATHS[4]: page(notice, f"<title>{NAMES['ja']} :: {phrase('ja', PATHS[4])}</title>")})


def test_shop_keeps_its_frame_and_titles_but_no_products(night):
    def failure(path):
        return f"<p>Die Artikeldaten konnten nicht geladen werden. Bitte versuchen Sie es später. ({uuid.uuid4()})</p>"

    night.archive(site(modern, "de", product))
    night.keeps(articles(modern, "de", failure, mark=""))


def test_one_table_page_is_cut_off_by_a_full_disk(night):
    night.archive(site(tables, "ru"))
    whole = night.site.routes[PATHS[5]]
    night.keeps({PATHS[5]: replace(whole, body=whole.body[:4096])})


def test_domain_is_parked_with_long_pages(night):
    def parked(request):
        offers = "".join(f"<li>{phrase('en', (request.target, n), 2)}</li>" for n in range(6))
        body = f"<h1>This domain may be for sale</h1><h2>Related searches</h2><ul>{offers}</ul>{text('en', 'terms', 16)}"
        return page(body, f"<title>{phrase('en', request.target)} - resources and information</title>")

    night.archive(site(tables, "de"))
    night.keeps(dict.fromkeys(["/", *PATHS], parked))


def test_a_few_chapters_go_behind_a_login(night):
    def login(path):
        return f"""<p>Your session has ended. Sign in with your company account to read {path}.</p>
<form method=post><input type=hidden name=token value={uuid.uuid4()}><label>Email <input name=email></label>
<label>Password <input type=password name=password></label><button>Sign in</button></form>"""

    night.archive(site(tables, "en"))
    night.keeps({path: tables("en", phrase("en", path), login(path)) for path in PATHS[3:8]})


def test_every_picture_becomes_one_placeholder(night):
    routes, pictures = gallery("en")
    night.archive(routes)
    night.keeps(dict.fromkeys(pictures, photo("quota", "Bandwidth exceeded", 40, grey=True)))


def test_one_pdf_becomes_a_page_of_the_site(night):
    night.archive(site(modern, "de", files={"/katalog.pdf": pdf("GOOD", 6), "/agb.pdf": pdf("GOOD", 2)}))
    night.keeps({"/katalog.pdf": modern("de", "Suche", f"<p>Meinten Sie vielleicht:</p>{links('de')}")})


def test_binaries_are_deployed_as_lfs_pointers(night):
    def pointer(reply):
        digest = hashlib.sha256(reply.body).hexdigest()
        lines = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(reply.body)}\n"
        return replace(reply, body=lines.encode())

    files = {"/examples.zip": zipped("GOOD", 8), "/text.woff": woff("GOOD", 12000)}
    night.archive(site(modern, "en", files=files))
    night.keeps({path: pointer(reply) for path, reply in files.items()})


def test_json_and_feed_give_way_to_php_warnings(night):
    files = {"/termine.json": events("GOOD", 30), "/feed.xml": rss("de", "GOOD")}
    night.archive(site(modern, "de", files=files))
    warning = b"<br />\n<b>Warning</b>: Undefined variable $db in <b>/var/www/export.php</b> on line <b>12</b><br />\n"
    night.keeps({path: replace(reply, body=warning) for path, reply in files.items()})


def test_one_page_is_overwritten_with_encrypted_bytes(night):
    night.archive(site(modern, "ru"))
    night.keeps({PATHS[7]: Reply(random.Random(7).randbytes(len(night.site.routes[PATHS[7]].body)))})


def test_pages_become_empty_script_shells(night):
    def shell(path):
        state = json.dumps({"route": path, "messages": {n: phrase("ja", n, 8) for n in range(120)}})
        head = f'<title>{phrase("ja", path)} | {NAMES["ja"]}</title><link rel="stylesheet" href="/theme.css">'
        return page(f'<div id="app"></div><script>window.settings={state}</script>', head)

    night.archive(site(modern, "ja"))
    night.keeps({path: shell(path) for path in PATHS})


def test_broken_rewrite_serves_the_front_page_everywhere(night):
    night.archive(site(modern, "ru"))
    night.keeps(dict.fromkeys(PATHS, night.site.routes["/"]))


def test_one_section_becomes_a_directory_listing(night):
    night.archive(
        site(tables, "ar", files={"/history/": tables("ar", "تاريخ المدينة", text("ar", 1, 4) + "GOOD")})
    )
    rows = "".join(
        f"<tr><td>scan_{n:03}.tif<td>2019-03-{n + 1:02} 10:{n + 17}<td>{n * 7 + 11}M" for n in range(25)
    )
    table = (
        f'<table><tr><th>Name<th>Last modified<th>Size<tr><td><a href="/">Parent Directory</a>{rows}</table>'
    )
    listing = f"<h1>Index of /history</h1>{table}<address>Apache/2.4.62 (Debian) Server</address>"
    night.keeps({"/history/": page(listing, "<title>Index of /history</title>")})


def test_a_bad_restore_zeroes_one_picture_and_cuts_an_archive(night):
    routes, pictures = gallery("ar")
    album = zipped("GOOD", 20)
    routes |= {"/": modern("ar", NAMES["ar"], links("ar", ["/album.zip"])), "/album.zip": album}
    night.archive(routes)
    zeroed = Reply(bytes(len(routes[pictures[3]].body)), "image/png")
    night.keeps({pictures[3]: zeroed, "/album.zip": replace(album, body=album.body[:8192])})


@pytest.mark.parametrize("media_type", ["application/x-httpd-php", "text/html", "text/plain"])
def test_pages_become_their_source_code(night, media_type):
    night.archive(site(modern, "en"))
    night.keeps(dict.fromkeys(["/", *PATHS], Reply(b"<?php require 'blog.php';", media_type)))


def test_one_page_becomes_its_template(night):
    night.archive(site(modern, "en"))
    night.keeps({PATHS[0]: modern("en", "<?php the_title() ?>", "<?php echo $post->text; ?>")})


def test_one_page_gets_a_firewall_notice_that_links_home(night):
    night.archive(site(modern, "en"))
    night.keeps({PATHS[0]: page('Your request was rejected. Reference 5518 <a href="/">Home</a>')})


@pytest.mark.parametrize("ending", ["", "</body></html>"])
def test_one_page_has_a_fatal_error_after_its_menu(night, ending):
    night.archive(site(modern, "en"))
    start = night.site.routes[PATHS[0]].body.partition(b"<h1>")[0]
    night.keeps({PATHS[0]: Reply(start + f"<b>Fatal error</b>: out of memory{ending}".encode())})


def test_pages_redirect_for_good_to_notices_of_their_own(night):
    night.archive(site(modern, "en"))
    blocked = {path: moved(f"/blocked?reference={uuid.uuid4()}") for path in PATHS[:2]}
    night.keeps(blocked | {"*": page("Your request was rejected.")})


STYLES = "".join(f".column-{n} {{ width: {n}% }}\n" for n in range(60))
CODE = "".join(f"function step{n}(x) {{ return x + {n}; }}\n" for n in range(60))
FILES = {
    "/a.css": css(f"/* GOOD */{STYLES}"),
    "/a.js": js(f"/* GOOD */{CODE}"),
    "/a.png": photo(1, "GOOD"),
    "/a.gif": gif(1, "GOOD"),
    "/a.pdf": pdf("GOOD", 20),
    "/a.woff": woff("GOOD", 8000),
    "/a.mp4": Reply(b"\0\0\0\x18ftypisom GOOD" + random.Random(1).randbytes(9000), "video/mp4"),
    "/a.json": events("GOOD", 40),
    "/feed": rss("en", "GOOD"),
}
DAMAGE = {
    "empty": lambda body: b"",
    "cut short": lambda body: body[: len(body) // 2].rpartition(b"}")[0] or body[: len(body) // 2],
    "after a warning": lambda body: b"<br />\n<b>Warning</b>: no such file<br />\n" + body,
    "a message": lambda body: b"Service Unavailable",
    "an error object": lambda body: b'{"error": "forbidden"}',
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_each_type_of_file_is_damaged(night, damage):
    night.archive(site(modern, "en", files=FILES))
    summary = night.keeps({url: replace(good, body=DAMAGE[damage](good.body)) for url, good in FILES.items()})
    assert summary.doubtful_count == len(FILES)
