"""Which attributes hold URLs, and why: the one table behind both reading and rewriting."""

import re
from functools import partial

from archiver.documents import actions, amd, guesses, named_values
from archiver.documents.css import relink_css
from archiver.documents.flash_vars import relink_flash_vars
from archiver.documents.html_scanner import Tag
from archiver.documents.js_context import MODULE_PREFIXES, Script
from archiver.documents.linker import Linker
from archiver.documents.packed_scripts import relink_packed
from archiver.documents.scripts import relink_script
from archiver.documents.srcset import relink_refresh, relink_srcset
from archiver.documents.widths import has_width_placeholder, relink_widths
from archiver.model.records import Role
from archiver.regexes import regex

# The attribute that marks a form as already adapted to the copy, so that its action is not relinked.
ADAPTED_FORM = "data-archived"

ROLES_BY_ATTRIBUTE = {
    "href": {"a area": Role.LINK, "image use feimage script pattern textpath mpath cursor": Role.ASSET},
    "src": {
        "img image script source track audio video embed input bgsound": Role.ASSET,
        "amp-img amp-video amp-audio amp-anim": Role.ASSET,
        "iframe frame amp-iframe": Role.FRAME,
    },
    "data": {"object": Role.ASSET},
    "poster": {"video amp-video": Role.ASSET},
    "background": {"body table thead tbody tfoot tr td th": Role.ASSET},
    "lowsrc": {"img": Role.ASSET},
    "longdesc": {"img iframe frame": Role.LINK},
    "cite": {"blockquote q ins del": Role.MENTION},
    "action": {"form": Role.MENTION},
    "formaction": {"button input": Role.MENTION},
}
ROLES = {
    (tag, attribute): role
    for attribute, roles in ROLES_BY_ATTRIBUTE.items()
    for tags, role in roles.items()
    for tag in tags.split()
}
NEVER_URLS = frozenset({"class", "id", "rel", "title", "alt", "name", "type", "width", "height", "accesskey"})
LOADED_RELATIONS = regex(r"stylesheet|icon|manifest|preload|image_src|startup-image")
FOLLOWED_RELATIONS = frozenset(
    {"alternate", "next", "prev", "previous", "first", "last", "up", "start", "home", "top", "index"}
    | {"contents", "chapter", "section", "appendix", "glossary", "help", "author", "license", "copyright"}
    | {"search", "amphtml", "archives", "enclosure"}
)
HOST_HINTS = frozenset({"dns-prefetch", "preconnect"})
META_FILE = regex(
    r"og:(image|video|audio)(:url|:secure_url)?|twitter:image(:src)?|msapplication-(tileimage|\w+logo|config)"
    r"|image|logo|thumbnail(url)?"
)
CSS_ATTRIBUTES = frozenset(
    {"style", "fill", "stroke", "filter", "mask", "clip-path", "marker-start", "marker-mid", "marker-end"}
)
LAZY_ATTRIBUTE = regex(r"(?:data-|nitro-)(?:[\w-]+-)?(?:lazy)?(src|href|poster|original|lazy(?:load)?)")
LAZY_BACKGROUND = regex(r"data-(?:lazy-)?(?:bg|background)(?:-?image|-src|-url)?")
CANDIDATE_LIST = regex(r"(?:https?:)?/\S++(?:(?<=,) | [\d.]++[wx]\b)")
# Files in one value: `/a.png|/b.png`, `/a.png,/b.png` or `[/a.png, small], [/b.png, large]`.
LISTED_FILE = regex(r"(?:\A|(?<=[\[,|; ]))(?:https?:)?/(?:[^\s,|;]|,(?!/|https?:|\s))++")
FILE_LIST = regex(r"\[(?:https?:)?/|(?:https?:)?/[^\s?]+?\.\w{3,4} ?[,|;] ?(?:https?:)?/")
UNESCAPED = str.maketrans(" []'", "____")  # file names hold these unescaped, and browsers accept that
# Frameworks' attributes whose value is code, although they may be named after one that holds a URL.
BINDING = regex(
    r"[:@\[(]|(?:v|x|data-wp)-(?:bind|on)\b|x-(?:data|init)\Z|(?:bind|on|th):|data-bind\Z"
    r"|(?:data-)?(?:ng-(?:click|include)|rv-(?:src|href))"
)
# Libraries that put the HTML at this address into the page.
INCLUDES = regex(
    r"(?:data-)?(?:hx-get|ic-get-from|(?:w3-)?include(?:-html|-path)?)\Z|data-(?:load|fragment|partial)"
)
PARAMETERS_WITH_FILES = frozenset({"movie", "src", "url", "filename"})


def relinked_value(tag: Tag, name: str, value: str, linker: Linker) -> str | None:
    """What the attribute's value should be instead, or None if it holds nothing to change."""
    if tag.name == "script" and value.startswith("data:"):
        return relink_packed(value, partial(relink_script, script=Script(linker, "script", is_run=True)))
    if name == "data-main" and tag.name == "script" and "require" in tag.get("src").lower():
        return amd.relink_main(value, linker)
    if role := ROLES.get((tag.name, name)):
        return _plain_url(tag, name, value, role, linker)
    # Most attributes hold a word or a number.
    if not (
        "/" in value or "." in value or "(" in value or name.endswith(("href", "set", "content", "value"))
    ):
        return None
    if BINDING.match(name) or (tag.name == "ng-include" and name == "src"):
        return relink_script(value, Script(linker, tag.name, name))
    plain_name = "href" if name.endswith(":href") else name
    if plain_name != name and (role := ROLES.get((tag.name, plain_name))):
        return _plain_url(tag, name, value, role, linker)
    if ("{" in value or "%7B" in value) and has_width_placeholder(value):
        return relink_widths(tag, name, value, linker)
    if INCLUDES.match(name) and guesses.is_address(value):
        return linker.relocate(value, Role.DATA, tag.name, name)
    if name == "data-bgset" and ("|" in value or "[" in value):
        return _file_list(tag, name, value, linker)
    if name.endswith("srcset") or name == "data-bgset":
        return relink_srcset(value, partial(linker.link, role=Role.ASSET, tag=tag.name, attribute=name))
    if name in CSS_ATTRIBUTES:
        return relink_css(value, linker, tag.name, name)
    if name.startswith(("data-", "nitro-")):
        return _data(tag, name, value, linker)
    if name.startswith("on"):
        return relink_script(value, Script(linker, tag.name, name))
    if "-" in tag.name:
        return _of_custom_element(tag, name, value, linker)
    match tag.name, plain_name:
        case "embed", "flashvars":
            return relink_flash_vars(value, linker, tag.name)
        case "param", "value" if tag.get("name").lower() == "flashvars":
            return relink_flash_vars(value, linker, tag.name)
        case "link", "href":
            return _link(tag, name, value, linker)
        case "meta", "content":
            return _meta(tag, value, linker)
        case "option", "value" if _is_destination(value):
            return linker.link(value, Role.LINK, tag.name, name)
        case "param", "value" if tag.get("name").lower() in PARAMETERS_WITH_FILES:
            return _with_flash_vars(value, linker.relocate(value, Role.GUESS, tag.name, name), linker, tag)
        case _, "src" | "poster" | "href" if guesses.is_address(value) and guesses.names_file(value):
            return linker.relocate(value, Role.GUESS, tag.name, name)
        case "img", _ if guesses.is_address(value) and guesses.names_image(value):
            # Lazy loaders that are older than `data-*` made up their own attributes.
            return None if name.startswith("aria-") else linker.relocate(value, Role.GUESS, tag.name, name)
    return None


def _plain_url(tag: Tag, name: str, value: str, role: Role, linker: Linker) -> str | None:
    if value[:11].lower() == "javascript:":
        return relink_script(value, Script(linker, tag.name, name))
    if tag.name == "form" and ADAPTED_FORM in tag.attributes:
        return None
    if tag.name in ("object", "embed") and (guesses.names_page(value) or tag.get("type") == "text/html"):
        role = Role.FRAME
    elif role is Role.LINK and actions.is_action_link(tag):
        role = Role.MENTION
    url = linker.link(value, role, tag.name, name)
    return _with_flash_vars(value, url, linker, tag) if ".swf?" in value else url


def _with_flash_vars(value: str, url: str | None, linker: Linker, tag: Tag) -> str | None:
    """A Flash player reads its own query too."""
    query = value.partition(".swf?")[2]
    flash_vars = relink_flash_vars(query, linker, tag.name)
    return f"{url}?{flash_vars}" if url and query and "?" not in url else url


def _of_custom_element(tag: Tag, name: str, value: str, linker: Linker) -> str | None:
    """Only the element's script knows what its attributes mean."""
    if guesses.is_address(value) and guesses.may_be_own(value, linker.origin):
        if name in ("src", "href") and (guesses.names_page(value) or guesses.is_page_path(value)):
            return linker.relocate(value, Role.DATA if name == "src" else Role.PAGE_GUESS, tag.name, name)
        if guesses.may_name_file(value) and not guesses.names_file(value):
            return linker.relocate(value, Role.GUESS, tag.name, name)
    url = _data(tag, name, value, linker)
    # The script may import it, and a module's address cannot start with a bare name.
    is_bare_module = url and url.endswith((".js", ".mjs")) and not url.startswith(MODULE_PREFIXES)
    return f"./{url}" if is_bare_module and value.startswith(MODULE_PREFIXES) else url


def _is_destination(value: str) -> bool:
    is_url = guesses.is_rooted(value) or guesses.names_page(value)
    return is_url and value != "/" and guesses.is_address(value)


def _link(tag: Tag, name: str, value: str, linker: Linker) -> str | None:
    relations = tag.words("rel")
    if LOADED_RELATIONS.search(" ".join(relations)) or (
        "prefetch" in relations and guesses.names_file(value)
    ):
        return linker.link(value, Role.ASSET, tag.name, name)
    if "import" in relations:  # a web component's markup, whose URLs are resolved as a frame's are
        return linker.link(value, Role.FRAME, tag.name, name)
    if HOST_HINTS.intersection(relations):
        return None
    if "canonical" in relations:
        return linker.link(value, Role.MENTION, tag.name, name, not guesses.is_absolute(value))
    is_followed = FOLLOWED_RELATIONS.intersection(relations) and "oembed" not in tag.get("type")
    return linker.link(value, Role.LINK if is_followed else Role.MENTION, tag.name, name)


def _meta(tag: Tag, value: str, linker: Linker) -> str | None:
    if tag.get("http-equiv").strip().lower() == "refresh":
        return relink_refresh(value, partial(linker.link, role=Role.LINK, tag="meta", attribute="refresh"))
    key = (tag.get("property") or tag.get("name") or tag.get("itemprop")).lower()
    if META_FILE.fullmatch(key) and (guesses.is_rooted(value) or guesses.names_file(value)):
        is_player = key.startswith(("og:video", "og:audio")) and not guesses.names_file(value)
        return linker.link(value, Role.MENTION if is_player else Role.ASSET, "meta", "content")
    if guesses.is_absolute(value) and guesses.is_address(value):
        return linker.relocate(value, Role.MENTION, "meta", "content", may_be_relative=False)
    return None


def _data(tag: Tag, name: str, value: str, linker: Linker) -> str | None:
    """Attributes that only scripts read: lazy loaders, sliders, and plugins that delay scripts."""
    if "/" not in value and "." not in value:
        return None
    value = value.strip()
    if FILE_LIST.match(value):
        return _file_list(tag, name, value, linker)
    if value.startswith(("{", "[")):
        relinked = relink_script(value, Script(linker, tag.name, name))
        return relinked if relinked != value else None
    if "url(" in value:
        relinked = relink_css(value, linker, tag.name, name)
        return relinked if relinked != value else None
    if CANDIDATE_LIST.match(value):
        return relink_srcset(value, partial(linker.relocate, role=Role.GUESS, tag=tag.name, attribute=name))
    is_file, is_rooted = guesses.names_file(value), guesses.is_rooted(value)
    if (role := _deferred_role(tag, name)) and (is_rooted or (is_file and "/" in value)):
        return linker.link(value, role, tag.name, name)
    if not guesses.is_address(value.translate(UNESCAPED) if is_file and is_rooted else value):
        return None
    named_values.note(name, value, linker)
    if is_file or role or (is_rooted and name.endswith(("-src", "-original"))):
        return linker.relocate(value, Role.GUESS, tag.name, name)
    if guesses.is_absolute(value) and value.endswith("/") and re.search("base|root|path|dir", name):
        return linker.relocate(value, Role.FOLDER, tag.name, name)
    if name == "data-href" and _is_destination(value):
        return linker.link(value, Role.LINK, tag.name, name)
    is_page = guesses.names_static_page(value) or (
        name.endswith(("href", "link")) and guesses.is_page_path(value)
    )
    if is_page and guesses.may_be_own(value, linker.origin):
        return linker.relocate(value, Role.PAGE_GUESS, tag.name, name)
    if guesses.is_absolute(value) or (is_rooted and name.endswith(("url", "link"))):
        return linker.relocate(value, Role.MENTION, tag.name, name)
    return None


def _file_list(tag: Tag, name: str, value: str, linker: Linker) -> str | None:
    def relink(file: re.Match[str]) -> str:
        is_file = guesses.is_address(file[0]) and guesses.names_file(file[0])
        return (is_file and linker.relocate(file[0], Role.GUESS, tag.name, name)) or file[0]

    relinked = LISTED_FILE.sub(relink, value)
    return relinked if relinked != value else None


def _deferred_role(tag: Tag, name: str) -> Role | None:
    """The role of the attribute that a loader will copy this one to."""
    if LAZY_BACKGROUND.fullmatch(name):
        return Role.ASSET
    lazy = LAZY_ATTRIBUTE.fullmatch(name)
    if lazy is None:
        return None
    if tag.name == "link":
        return Role.ASSET
    return ROLES.get((tag.name, lazy[1] if lazy[1] in ("href", "poster") else "src"))
