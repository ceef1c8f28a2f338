"""What a crawl needs to know of every page besides its references.

It is read from the source: building each page's tree would cost as much as all the rest of the reading.
"""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from archiver.documents import fingerprints, guesses
from archiver.documents.adapting import PageEngine
from archiver.documents.challenges import challenger
from archiver.documents.js_context import IMPORT
from archiver.model.records import PageInfo, Reference, Role
from archiver.model.site import are_twins
from archiver.regexes import regex
from archiver.urls import split

# Every branch may end at the end of the text, so that nothing unclosed is scanned twice.
NOTED = regex(
    r"""<(?=[!sitn][-cmfteoi])(?:!--(?:-?>|.*?(?:--!?>|\Z))|(img)\b((?:[^>=]++|="[^"<]*+"|=)*+)"""
    r"|(script|style|template|noscript|iframe|title)(?=[\s>/])([^>]*+)(?:(?<=/)|>((?:[^<]++|<(?!/\3))*+))?)",
    re.DOTALL | re.IGNORECASE | re.ASCII,
)
# Tags that touch are taken in one match, which halves the time.
TAGS = regex(r"<[a-zA-Z/!?][^>]*+>?(?:<[a-zA-Z/!?][^>]*+>?)*+")
PICTURE = regex(r"""(?:src|orig)[\w-]{0,20}+\s*+=\s*+("[^"]*+"|'[^']*+'|\S*+)""", re.IGNORECASE)
SCRIPT_TYPE = regex(r"""\btype\s*+=\s*+["']?([^"'\s]*+)""", re.IGNORECASE)
PLAYERS = frozenset({"video", "audio", "source", "embed", "object", "iframe", "frame"})
NOT_SHOWN = frozenset({"a", "img", "link", "meta"})  # images are shown, but `describe` has them already
MOST_MEDIA = 20
LONGEST_TITLE = 4_000  # a longer number in an entity is more than int() takes
SHORT_TEXT = 20_000
SHELL_TEXT = 200
SHELL_LINKS = 2
POSTING_FORM = regex(r"""<form\s(?=[^<>]*\bmethod\s*=\s*["']?post)[^<>]*""", re.IGNORECASE)
OTHER_ACTION = regex(r"""\baction\s*=\s*["']?(?:https?://|//|mailto:)([^/"'\s]*)""", re.IGNORECASE)
LINK = regex(r"<a[\s>]", re.IGNORECASE)


def describe(
    markup: str, url: str, references: tuple[Reference, ...], engines: Sequence[PageEngine] = ()
) -> PageInfo:
    title: str | None = None
    script_types, images, seen = [], [], []
    position = last_title = 0
    in_svg = False
    for noted in NOTED.finditer(markup):
        seen += [markup[position : noted.start()], "<x"]  # "<x" makes TAGS remove the rest of this tag
        position = noted.end()
        name = (noted[1] or noted[3] or "").lower()
        if name == "img":
            # Not resolved: in a trap of ever longer paths, a relative image has a new URL on every page.
            images.append(" ".join(PICTURE.findall(noted[2])))
        elif name == "script":
            script_types.append("".join(SCRIPT_TYPE.findall(noted[4])[:1]).lower())
        elif name == "title" and title is None:
            opened, closed = (markup.rfind(tag, last_title, noted.start()) for tag in ("<svg", "</svg"))
            in_svg, last_title = opened > closed or (in_svg and closed < 0), position
            if not in_svg:
                title = " ".join(html.unescape((noted[5] or "")[:LONGEST_TITLE]).split())
        elif not name:
            seen.pop()
    text = TAGS.sub(" ", "".join([*seen, markup[position:]]))
    media = islice(_other_media(markup, references), MOST_MEDIA)
    text_hash, shape_hash = fingerprints.text_and_shape_hashes(f"{title or ''} {text}", [*images, *media])
    has_code = any("json" not in kind for kind in script_types)
    is_short = len(text) < SHORT_TEXT and len(references) < 100
    links = len(LINK.findall(markup)) if is_short else len(references)
    is_bare = has_code and is_short and links <= SHELL_LINKS and len("".join(text.split())) < SHELL_TEXT
    return PageInfo(
        references=references,
        title=title or "",
        text_hash=text_hash,
        shape_hash=shape_hash,
        challenge=challenger(markup, url, title or "", text, links),
        uses_modules="module" in script_types
        or (has_code and any(found.attribute == IMPORT for found in references)),
        has_script=has_code,
        has_form=_posts_to_its_site(markup, url, engines),
        is_app_shell=is_bare and not images and not any(found.role is Role.FRAME for found in references),
    )


def _posts_to_its_site(markup: str, url: str, engines: Sequence[PageEngine]) -> bool:
    """A form that sends a GET may be answered by a saved page, so only a browser can judge that one.

    The forms of the site's software do not count, because its engine tells of them once for the whole site.
    """
    for form in POSTING_FORM.finditer(markup):
        if any(action in form[0] for engine in engines for action in engine.form_actions):
            continue
        host = OTHER_ACTION.search(form[0])
        if host is None or are_twins(host[1], split(url).host):
            return True
    return False


def _other_media(markup: str, references: tuple[Reference, ...]) -> Iterator[str]:
    """Backgrounds, players, frames and scripts' images: a gallery's pages may differ only in them."""
    for found in references:
        if found.tag not in NOT_SHOWN and (found.tag in PLAYERS or guesses.names_image(found.url)):
            # The folder counts only if the markup has it, or pages under ever longer paths would all differ.
            path = split(found.url).path
            yield path if path in markup else path.rpartition("/")[2]
