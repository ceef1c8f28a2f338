"""Advertising, trackers and players: what --junk-filter skips, and what --external-assets leaves live."""

import re

from archiver.regexes import regex
from archiver.urls import Parts

DOMAINS = """
    2mdn.net addthis.com adform.net adnxs.com adroll.com adsrvr.org advertising.com amazon-adsystem.com
    bat.bing.com casalemedia.com chartbeat.com clarity.ms connect.facebook.net criteo.com criteo.net
    demdex.net doubleclick.net google-analytics.com googleadservices.com googlesyndication.com
    googletagmanager.com googletagservices.com hotjar.com mc.yandex.ru mixpanel.com moatads.com
    nr-data.net openx.net outbrain.com pixel.wp.com pubmatic.com quantserve.com rubiconproject.com
    scorecardresearch.com segment.io sharethis.com statcounter.com stats.wp.com taboola.com
"""
HOST = regex(
    rf"(\A|\.)({'|'.join(map(re.escape, DOMAINS.split()))})\Z|\A(ads?|adserver|analytics|tracking)\d*\..+\."
)
SCRIPT = (
    r"/(ads|adsbygoogle|analytics|ga|gtag|gtm|fbevents|matomo|piwik|urchin)(\.min)?\.(js|php)\Z"
    r"|/(beacon|tracking-?pixel|track|tracker)\.(gif|png)\Z"
)
PATH = regex(
    rf"/(ads?|adverts?|advertising|adserver|adclick|adframe|adview|pagead|banner-?ads?|popunder)/|{SCRIPT}",
    re.IGNORECASE,
)
# These two are matched against a hostname and a path together.
COUNTER = regex(
    rf"{SCRIPT}|/gtag/js\Z|\Awww\.facebook\.com/tr\b|\A([^/]*\.)?(plausible\.io|usefathom\.com|umami\.is"
    r"|cloudflareinsights\.com|simpleanalyticscdn\.com|matomo\.cloud|segment\.com|hs-scripts\.com"
    r"|hs-analytics\.net|snap\.licdn\.com|ads-twitter\.com|gc\.zgo\.at)/",
    re.IGNORECASE,
)
PLAYER = regex(
    r"(www\.)?youtube(-nocookie)?\.com/|s\.ytimg\.com/|player\.(vimeo\.com|twitch\.tv)/(api|js)/"
    r"|f\.vimeocdn\.com/|fast\.wistia\.(com|net)/.*\.js|players\.brightcove\.net/|w\.soundcloud\.com/"
    r"|(cdn\.jwplayer|content\.jwplatform)\.com/(players|libraries)/|api\.dmcdn\.net/|geo\.dailymotion\.com/"
    r"|open\.spotify\.com/|play\.vidyard\.com/embed/|(v0\.wordpress|videopress)\.com/|embed\.twitch\.tv/"
)


def is_tracker(parts: Parts) -> bool:
    """Unlike `is_junk`, this does not go by a folder's name, which a page's own pictures may share."""
    return bool(HOST.search(parts.hostname) or COUNTER.search(parts.hostname + parts.path))


def is_player(parts: Parts) -> bool:
    """Whether it is the code of a video service, which has to match that service's current version."""
    return bool(PLAYER.match(parts.hostname + parts.path))


def is_junk(parts: Parts, is_named_host: bool) -> bool:
    return bool(PATH.search(parts.path) or (not is_named_host and HOST.search(parts.hostname)))
