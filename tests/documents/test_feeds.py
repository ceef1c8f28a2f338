from archiver.documents import rewrite
from archiver.model.records import Role
from tests.documents.samples import SITE, document, rewritten, roles

RSS = "application/rss+xml"
FEED = f"""<?xml version="1.0"?><rss><channel><atom:link rel="self" href="{SITE}/feed/"/>
<item><link>{SITE}/?p=1&#038;x=2</link><guid>{SITE}/?p=1</guid><enclosure url="{SITE}/a.mp3"/>
<description>&lt;img src="{SITE}/b.png"&gt;</description>
<content:encoded><![CDATA[<a href="{SITE}/c">c</a>]]></content:encoded></item></channel></rss>"""


def test_a_feed_refers_to_its_posts_and_their_files() -> None:
    assert roles(FEED, RSS) == {
        "/feed/": Role.MENTION,
        "/?p=1&x=2": Role.LINK,
        "/a.mp3": Role.ASSET,
        "/b.png": Role.ASSET,
        "/c": Role.LINK,
    }


def test_a_feeds_urls_stay_absolute_and_its_guids_never_change() -> None:
    assert rewritten(FEED, RSS) == FEED
    moved = rewrite(
        document(FEED, RSS), lambda found: found.url.replace("example.org", "new.example")
    ).decode()
    assert moved.count("example.org") == moved.count(f"<guid>{SITE}/?p=1</guid>") == 1
    assert "<link>http://new.example/?p=1&amp;x=2</link>" in moved


def test_atom_links_are_followed() -> None:
    atom = '<feed><entry><link href="/post"/><link rel="edit" href="/edit"/></entry></feed>'
    assert roles(atom, "application/atom+xml") == {"/post": Role.LINK, "/edit": Role.MENTION}


def test_a_manifests_icons_are_relinked() -> None:
    manifest = r'{"name":"a/b.png","icons":[{"src":"\/i.png"}]}'
    assert rewritten(manifest, "application/manifest+json") == manifest.replace(r'"\/', r'"copy\/')
