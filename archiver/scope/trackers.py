"""Advertising and trackers, for --junk-filter."""

import re

from archiver.urls import Parts

DOMAINS = """
    2mdn.net addthis.com adform.net adnxs.com adroll.com adsrvr.org advertising.com amazon-adsystem.com
    bat.bing.com casalemedia.com chartbeat.com clarity.ms connect.facebook.net criteo.com criteo.net
    demdex.net doubleclick.net google-analytics.com googleadservices.com googlesyndication.com
    googletagmanager.com googletagservices.com hotjar.com mc.yandex.ru mixpanel.com moatads.com
    nr-data.net openx.net outbrain.com pixel.wp.com pubmatic.com quantserve.com rubiconproject.com
    scorecardresearch.com segment.io sharethis.com statcounter.com stats.wp.com taboola.com
"""
HOST = re.compile(
    rf"(\A|\.)({'|'.join(map(re.escape, DOMAINS.split()))})\Z|\A(ads?|adserver|analytics|tracking)\d*\..+\."
)
PATH = re.compile(
    r"/(ads?|adverts?|advertising|adserver|adclick|adframe|adview|pagead|banner-?ads?|popunder)/"
    r"|/(ads|adsbygoogle|analytics|ga|gtag|gtm|fbevents|matomo|piwik|urchin)(\.min)?\.(js|php)\Z"
    r"|/(beacon|tracking-?pixel|track|tracker)\.(gif|png)\Z",
    re.IGNORECASE,
)


def is_junk(parts: Parts, is_named_host: bool) -> bool:
    return bool(PATH.search(parts.path) or (not is_named_host and HOST.search(parts.hostname)))
