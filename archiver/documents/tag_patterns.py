"""The HTML tokenizer's rules for tags, as regular expressions that never backtrack far."""

import re

from archiver.regexes import regex

# Elements whose content is text, whatever it looks like.
RAW_TEXT = frozenset({"script", "style", "textarea", "title", "xmp", "iframe", "noembed"})

# Any tag. Every branch may end at the end of the text, so that nothing unclosed is scanned twice.
SPACE = r"[\t\n\f\r ]"
NAME = r"[a-zA-Z][^\t\n\f\r />]*+"
ATTRIBUTE_NAME = r"[^\t\n\f\r />][^\t\n\f\r />=]*+"
VALUE = r""""[^"]*+"?|'[^']*+'?|[^\t\n\f\r >]*+"""
ATTRIBUTES = rf"(?:[\t\n\f\r /]++|{ATTRIBUTE_NAME}(?:{SPACE}*+={SPACE}*+(?:{VALUE}))?+)*+"
START_TAG = rf"(?P<name>{NAME}){ATTRIBUTES}(?P<closed>>)?"
OTHER = r"!--(?:-?>|(?P<comment>.*?)(?:--!?>|\Z))|[!?/][^>]*+"
XML_OTHER = rf"(?P<cdata>!\[CDATA\[).*?(?:\]\]>|\Z)|(?P<instruction>\?)[^>]*+>?|{OTHER}"

# Tags that can be skipped: they hold no URL, and no "<" that could be taken for the next tag.
# Leaving an attribute out of these lists only costs time.
END_TAG = r"/[a-zA-Z0-9:]++>"
NEVER_INERT = "|".join([*sorted(RAW_TEXT), "svg|plaintext|html|head|body|form|input|button|select"])
INERT_NAMES = (
    "class|id|title|d|x|y|name|rel|role|lang|target|v?align|width|height|points|transform|accesskey|summary"
    "|colspan|rowspan|scope|datetime|text-anchor|dominant-baseline|font-weight|font-size|fill-rule|clip-rule"
    "|aria-[a-z]++"
)
INERT_ATTRIBUTE = "|".join(
    [
        rf"""(?:{INERT_NAMES})=(?:"[^"<]*+"|'[^'<]*+'|\w++)""",
        r"""href=(?:"#[^"<]*+"|'#[^'<]*+')""",
        r'(?:style|fill|stroke)="(?:[^"<(&@]++|(?<=rgb)\()*+"',
    ]
)
INERT_ATTRIBUTES = rf"(?:[ \n]++(?:{INERT_ATTRIBUTE}|(?=[/>])))*+"
COMMON_TAG = r"""(?:span|code|div|td|li|p|em|dt|dd|tr|ul|b|i|pre)(?:>| class="[^"<]*+">)"""  # a short cut
INERT_TAG = rf"{END_TAG}|{COMMON_TAG}|(?!(?:{NEVER_INERT})[ \n>/])[a-z][a-z0-9]*+(?:>|{INERT_ATTRIBUTES}/?>)"
# Of the steps of an SVG filter, only feImage names a file. The others hold words and numbers.
FILTER_STEP = r"""fe(?!(?i:image))[A-Z][a-zA-Z]*+(?: [\w-]++="[\w .,#-]*+")*+ ?/?>"""

# Most tags that matter are links as plain as this. The groups are its opening, its quote and its address.
PLAIN_HREF = r"""(?!(?i:javascript:))[^"'&<#][^"'&<]*+"""
PLAIN_LINK = regex(rf"""(<a{INERT_ATTRIBUTES} href=(["']))({PLAIN_HREF})(?=\2{INERT_ATTRIBUTES}>)""")
WHOLE_PLAIN_LINK = rf"""a{INERT_ATTRIBUTES} href=(?:"{PLAIN_HREF}"|'{PLAIN_HREF}'){INERT_ATTRIBUTES}>"""

HTML_TOKEN = regex(rf"<(?!{INERT_TAG})(?:{START_TAG}|{OTHER})", re.DOTALL)
HTML_TOKEN_BUT_PLAIN_LINKS = regex(rf"<(?!{INERT_TAG}|{WHOLE_PLAIN_LINK})(?:{START_TAG}|{OTHER})", re.DOTALL)
INLINE_SVG_TOKEN = regex(rf"<(?!{INERT_TAG}|{FILTER_STEP})(?:{START_TAG}|{XML_OTHER})", re.DOTALL)
XML_TOKEN = regex(rf"<(?!{END_TAG})(?:{START_TAG}|{XML_OTHER})", re.DOTALL)

TAG_OPENING = regex(f"<{NAME}")
ATTRIBUTE = regex(rf"({SPACE}*+)({ATTRIBUTE_NAME})(?:({SPACE}*+={SPACE}*+)({VALUE}))?")
