"""Changes that an update takes with nobody's help."""

# ruff: noqa: E501  # sample pages keep their lines

import re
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


def test_table_site_moves_to_a_cms_and_utf8(night):
    night.archive(site(tables, "ru"))
    night.takes(site(modern, "ru") | articles(modern, "ru", mark="NEW"))


def test_products_sell_out(night):
    night.archive(site(modern, "de", product))
    notice = (
        "<p>Dieser Artikel ist ausverkauft. Wir benachrichtigen Sie gern, sobald er wieder lieferbar ist.</p>"
    )
    night.takes(articles(modern, "de", lambda path: product(path, offer=False) + notice, "NEW"))


def test_long_chapter_is_split(night):
    parts = {f"/articles/part-{n}.html": text("en", ("part", n), 8) for n in range(5)}
    title = phrase("en", PATHS[2])
    night.archive(site(modern, "en") | {PATHS[2]: modern("en", title, "".join(parts.values()) + "GOOD")})
    contents = modern("en", title, f"<p>This chapter has five parts. NEW</p>{links('en', parts)}")
    pages = {path: modern("en", phrase("en", path), f"{part} NEW") for path, part in parts.items()}
    night.takes(pages | {PATHS[2]: contents})


def test_pictures_change_format(night):
    routes, pictures = gallery("ja", gif)
    night.archive(routes)
    night.takes({url: photo(url, "NEW", 32, grey=True) for url in pictures})


def test_site_is_translated_with_its_menus(night):
    night.archive(site(modern, "ar"))
    night.takes(site(modern, "ja") | articles(modern, "ja", mark="NEW"))


def test_full_rss_becomes_atom_headlines(night):
    night.archive(site(modern, "ru", files={"/feed": rss("ru", "GOOD")}))
    stamp = "<updated>2026-12-01T08:00:00Z</updated>"
    entries = "".join(
        f'<entry><id>http://HOST{path}</id><title>{phrase("ru", path)}</title><link href="{path}"/>{stamp}</entry>'
        for path in PATHS[:5]
    )
    about = (
        f"<id>http://HOST/</id><title>{NAMES['ru']} NEW</title><author><name>Редакция</name></author>{stamp}"
    )
    feed = f'<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom">{about}{entries}</feed>'
    night.takes({"/feed": Reply(feed.encode(), "application/atom+xml")})


def test_calendar_starts_a_new_season(night):
    night.archive(site(tables, "de", files={"/termine.json": events("GOOD", 60)}))
    night.takes({"/termine.json": events("NEW", 1)})


def test_minifier_drops_optional_end_tags(night):
    night.archive(site(modern, "en"))
    optional = re.compile(rb"</(?:p|li|head|body|html)>|\n")
    pages = articles(modern, "en", mark="NEW")
    night.takes({path: Reply(optional.sub(b"", reply.body)) for path, reply in pages.items()})


def test_assets_are_trimmed_and_get_their_proper_types(night):
    code = "".join(
        f"// {phrase('en', n, 12)}\nfunction step{n}(x) {{\n  return x + {n};\n}}\n" for n in range(80)
    )
    rules = "".join(f".col-{n} {{\n  width: {n}%;\n}}\n" for n in range(100))
    face = "@font-face{font-family:Text;src:url(/text.woff)}"
    assets = {
        "/": modern("en", "Start", text("en", "front") + '<script src="/app.js"></script>'),
        "/app.js": Reply(f"/*! GOOD */{code}".encode(), "application/x-javascript"),
        "/theme.css": css(f"/*! GOOD */{face}{rules}"),
        "/text.woff": woff("GOOD", 40000, "application/octet-stream"),
    }
    night.archive(site(modern, "en") | assets)
    trimmed = {
        "/app.js": js("/*! NEW */const step1=x=>x+1;"),
        "/theme.css": css(f"/*! NEW */{face}.col-9{{width:9%}}"),
    }
    night.takes(trimmed | {"/text.woff": woff("NEW", 4000)})


def test_downloads_get_shorter_editions(night):
    night.archive(
        site(tables, "en", files={"/prices.pdf": pdf("GOOD", 40), "/manual.zip": zipped("GOOD", 30)})
    )
    smaller = replace(zipped("NEW", 2), type="application/x-zip-compressed")
    night.takes({"/prices.pdf": pdf("NEW", 2), "/manual.zip": smaller})


def test_vacancies_are_filled_in_a_table_layout(night):
    night.archive(site(tables, "ja") | {PATHS[5]: tables("ja", "採用情報", text("ja", "jobs", 12) + "GOOD")})
    night.takes(
        {
            PATHS[5]: tables(
                "ja", "採用情報", "<p>今年度の募集は終了しました。ご応募ありがとうございました。NEW</p>"
            )
        }
    )


def test_news_listing_moves_on_by_a_page(night):
    def listing(newest, mark):
        def teasers(path):
            first = newest - 4 * PATHS.index(path)
            return "".join(
                f"<h2>{phrase('ar', n, 6)}</h2>{text('ar', n, 1)}" for n in range(first, first - 4, -1)
            )

        return articles(modern, "ar", teasers, mark)

    night.archive(site(modern, "ar") | listing(100, "GOOD"))
    night.takes(listing(104, "NEW"))


def test_short_pages_gain_a_long_consent_notice(night):
    routes, _ = gallery("de")
    night.archive(routes)
    notice = f'<div class="consent"><b>Ihre Privatsphäre NEW</b>{text("de", "privacy", 6)}<button>OK</button></div>'
    changed = {p: Reply(routes[p].body.replace(b"<body>", f"<body>{notice}".encode())) for p in ["/", *PATHS]}
    night.takes(changed)


def test_comments_are_removed(night):
    def discussed(path):
        comments = "".join(f"<div><b>Гость {n}</b>{text('ru', (path, n), 1)}</div>" for n in range(18))
        return f"{text('ru', path, 2)}<hr>{comments}"

    night.archive(site(tables, "ru", discussed))
    night.takes(
        articles(tables, "ru", lambda path: text("ru", path, 2) + "<hr>Комментарии отключены.", "NEW")
    )


def test_help_page_is_rewritten_around_an_error_message(night):
    night.archive(site(modern, "en"))
    advice = """<pre>503 Service Unavailable\nFatal error: Error establishing a database connection
&lt;?php require 'config.php'; ?&gt;</pre><p>If you see this, or "Access denied", the database is not running.
Start it, check the password in your settings, and load the page again. NEW</p>"""
    night.takes({PATHS[8]: modern("en", "503 Service Unavailable", advice)})


def test_every_post_is_rewritten(night):
    night.archive(site(modern, "en"))
    night.takes(articles(modern, "en", lambda path: text("en", (path, "again"), 2), "NEW"))


@pytest.mark.parametrize("layout", [modern, tables])
def test_two_posts_are_withdrawn_with_one_note(night, layout):
    night.archive(site(layout, "en"))
    note = "<p>I have taken this post down. NEW</p>"
    night.takes({path: layout("en", phrase("en", path), note) for path in PATHS[:2]})


def test_a_table_site_is_translated_with_its_long_sidebar(night):
    night.archive(site(tables, "de", lambda path: phrase("de", path, 30)))
    night.takes(site(tables, "ru") | articles(tables, "ru", lambda path: phrase("ru", path, 30), "NEW"))


def test_pages_move_to_new_addresses_in_a_new_theme(night):
    night.archive(site(tables, "en"))
    arrived = {f"/new{path}": reply for path, reply in articles(modern, "en", mark="NEW").items()}
    night.takes(arrived | {path: moved(f"/new{path}") for path in PATHS})
    assert not night.marked("GOOD")


def test_a_page_that_was_first_saved_broken_is_mended(night):
    night.archive(site(modern, "en") | {PATHS[1]: page("Out of memory", "<title>Error</title>")})
    night.takes({PATHS[1]: articles(modern, "en", mark="NEW")[PATHS[1]]})
