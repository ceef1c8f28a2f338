"""A site's own pictures on an image CDN, and the services that --external-assets leaves live."""

import pytest

from archiver.engines.image_cdns import IMAGE_CDNS
from archiver.model.site import Site
from tests.lab.copies import asked, crawl, mirror, update
from tests.lab.site import Reply, css, js, page, png

SITE = Site("https://a.org", "https://a.org", frozenset({"a.org"}), image_cdns=IMAGE_CDNS)


@pytest.mark.parametrize(
    "url",
    [
        "https://i0.wp.com/a.org/up/p.jpg?resize=300%2C200&ssl=1",
        "http://i2.wp.com/www.a.org/up/p.jpg",
        "https://cdn.shortpixel.ai/spai/q_lossy+ret_img/https://a.org/up/p.jpg",
        "https://ml1.i.optimole.com/w:300/h:auto/https://a.org/up/p.jpg",
        "https://res.cloudinary.com/me/image/fetch/w_300/https://a.org/up/p.jpg",
    ],
)
def test_a_picture_on_a_cdn_is_recorded_as_its_original(url):
    assert SITE.link(url, 2) == ("https://a.org/up/p.jpg", 2, None)


@pytest.mark.parametrize(
    "url",
    ["https://i0.wp.com/b.org/p.jpg", "https://i0.wp.com/a.org.b.org/p.jpg", "https://b.org/a.org/p.jpg"],
)
def test_the_picture_of_another_site_stays_on_the_cdn(url):
    assert SITE.canonical(url) == url


def test_uploads_come_from_the_site_and_services_stay_live(serve, tmp_path):
    """The site is its own proxy, so it sees the requests for every host."""
    live = [
        "http://www.googletagmanager.com/gtag/js?id=1",
        "http://stats.wp.com/e-202601.js",
        "http://counter.example/matomo.js",
        "http://www.youtube.com/iframe_api",
        "http://player.vimeo.com/api/player.js",
    ]
    files = {
        "http://cdn.example/ads/library.js": js(""),
        "http://fonts.example/css": css(""),
        "http://i.ytimg.com/vi/1/default.jpg": png(),
    }
    body = '<img src="http://i0.wp.com/HOST/p.png?w=9" srcset="http://i1.wp.com/HOST/p.png?resize=9,9 2x">'
    body += "".join(f'<script src="{url}"></script>' for url in [*live, *files])
    site = serve({**files, "*": Reply(status=404)})
    site.routes |= {site.url: page(body), site.url + "p.png": png()}
    summary = crawl(site, tmp_path, proxy=site.url, external_assets=True, robots=False, sitemaps=False)
    assert {url for url in asked(site) if "no-such-page" not in url} == {site.url, site.url + "p.png", *files}
    assert [(loss.kind, loss.count) for loss in summary.outlook.losses] == [("outside-players", 2)]
    update(tmp_path, proxy=site.url)
    assert not [url for url in asked(site) if "wp.com" in url]
    saved = mirror(tmp_path)["index.html"].decode()
    assert '<img src="p.png" srcset="p.png 2x">' in saved
    assert all(f'src="{url}"' in saved for url in live)
