"""Telling from a cookie's name and value what it is for.

A *token* says who the visitor is, as a session id does, and is a secret. Any other cookie is a *choice*,
such as a language or a consent.
"""

import re

from archiver.regexes import regex

# Words in a name are set apart by anything but letters.
LANGUAGE_NAME = regex(r"lang|locale|currenc|countr|(?<![a-z])(lng|loc|hl|i18n)(?![a-z])")
SECRET_NAME = regex(
    r"sess|token|auth(?!or(?!i[sz]))|secret|passw|pwd|credential|signature|jwt|bearer|nonce|[cx]srf|ticket"
    r"|log(ged)?.?in|remember|(key|hash|code|sid)$|(?<![a-z])(pw|pass|sig|otp|pin|key)(?![a-z])"
)
SETTING_NAME = regex(
    r"theme|style|skin|layout|template|colou?r|font|contrast|region|edition|consent|adult|mature|birth|gdpr"
    r"|mobile|desktop|pref|(?<![a-z])(view|mode|sort|order|units?|store|age|dob|size|limit|tz|over)(?![a-z])"
)
SESSION_NAME = regex(r"sess|sid$|auth(?!or)|[cx]srf|jwt|log(ged)?.?in|access.?token")
ID_NAME = regex(r"(id|user|member|account)$")
# Statistics, advertising, bot scores and load balancers. No page looks different for them.
MEASURING_NAME = regex(
    r"_+(ga|gid|gat|gcl|gads|utm|fb[pc]|pk_|hj|hs|ym_|cl[cs]k|uet|cf|ddg|shopify_[sy]|abck)|ajs_|amp_|mp_|mtm_"
    r"|.*(analytics|matomo|piwik|tracking|visitor|last.?(visit|seen|activ))|utm_|sbjs_|tk_|s_(cc|vi|fid)$"
    r"|awsalb|awselb|bigip|arraffinity|incap_|visid_|nlbi_|ak_bmsc|bm_s|(server|srv|route).?id$"
)
# What frameworks set for every visitor, and what only tests whether cookies work.
ROUTINE_NAME = regex(
    r"phpsessid|jsessionid|asp\.?(net_)?sessionid|^cf(id|token)$|connect\.sid|[cx]srf|antiforgery"
    r"|requestverification|test.?cookie|cookie.?(test|check)"
)
LETTERS_AND_DIGITS = regex(r"[A-Za-z0-9]+")
LONGEST_CHOICE = 200


def is_setting(name: str) -> bool:
    """Whether the name alone shows that a reader chooses the value."""
    name = name.lower()
    return bool(LANGUAGE_NAME.search(name) or (SETTING_NAME.search(name) and not SECRET_NAME.search(name)))


def is_session(name: str) -> bool:
    return bool(SESSION_NAME.search(name.lower())) and not is_setting(name)


def is_token(name: str, value: str) -> bool:
    runs = LETTERS_AND_DIGITS.findall(value)
    if len(value) > LONGEST_CHOICE or any(map(_looks_random, runs)):
        return True
    if is_setting(name):
        return False
    is_numbered = any(not run.isalpha() and (not run.isdigit() or len(run) > 4) for run in runs)
    return is_numbered or bool(SECRET_NAME.search(name.lower()) or ID_NAME.search(name.lower()))


def is_routine(name: str) -> bool:
    """Whether a cookie is of no use to someone who wants another view of the site."""
    return bool(MEASURING_NAME.match(name.lower()) or ROUTINE_NAME.search(name.lower()))


def _looks_random(run: str) -> bool:
    changes_of_kind = len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", run))
    return len(run) >= 16 or (len(run) >= 8 and changes_of_kind > 2)
