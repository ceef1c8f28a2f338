"""Tells addresses from the other strings in scripts and data attributes."""

import re

from archiver.model.records import Role
from archiver.model.site import are_twins
from archiver.regexes import regex

IMAGE_EXTENSIONS = "png|jpe?g|gif|webp|avif|svg|ico|bmp|cur"
MEDIA_EXTENSIONS = (
    f"{IMAGE_EXTENSIONS}|mp[34]|m4[av]|webm|og[gva]|opus|flac|wav|mov|flv|swf|m3u8|mpd|vtt|srt|glb|gltf|usdz"
    "|lottie|pdf|epub|docx?|xlsx?|pptx?|od[tsp]|zip|gpx|km[lz]"
)
DATA_EXTENSIONS = "(?:geo|topo)?json|xml|xspf|[ct]sv|txt"
FILE_EXTENSIONS = f"{MEDIA_EXTENSIONS}|{DATA_EXTENSIONS}|css|m?js|wasm|bin|hdr|ktx2|woff2?|ttf|otf|eot"
PAGE_EXTENSIONS = "[sx]?html?|php|aspx?|jsp|cfm"
# No spaces, and nothing that marks a pattern, a format string or a template.
ADDRESS = regex(r"(?!.*%(?![0-9A-Fa-f]{2}))[^\s<>\"'`{}|\\^*$\[\]\0-\x1f]+")
FILE, MEDIA, IMAGE, DATA, PAGE_FILE, STATIC_PAGE = (
    regex(rf"[^?#]*[^/?#.]\.(?:{extensions})(?:[?#]|\Z)", re.IGNORECASE)
    for extensions in (
        *(FILE_EXTENSIONS, MEDIA_EXTENSIONS, IMAGE_EXTENSIONS, DATA_EXTENSIONS),
        *(PAGE_EXTENSIONS, "[sx]?html?"),
    )
)
ABSOLUTE = regex(r"https?://[\w\[]|//[\w-]+(?:\.[\w-]+|:\d)", re.IGNORECASE)
ROUTE_PARAMETER = regex(r"/:[a-z]|/cdn-cgi/challenge-platform/|/node_modules/")
ASSET_FOLDER = regex(r"/(?:wp-content|wp-includes|assets|static|dist|js|css|img|images|fonts)(?:/|\Z)")
# Names with no extension, from the top of the host or up to a final slash.
PAGE_PATH = regex(r"(?:(?:https?:)?//[^/]++)?(?:(?:/[\w%~-]++)++/?|(?:\.\./)*+(?:[\w%~-]++/)++)(?:[?#]|\Z)")
PROGRAM_EXTENSIONS = "f?cgi|pl|py|rb|do|as[hm]x|axd|svc|jsf|dll"
ANY_FILE = regex(
    rf"[^?#]*/[^/?#]*[^/?#.]\.(?!(?:{PAGE_EXTENSIONS}|{PROGRAM_EXTENSIONS})\Z)[a-z][a-z\d]{{1,4}}",
    re.IGNORECASE,
)
TEMPLATE_FILE = regex(r"\.(?:tm?pl|hbs|mustache)\Z")
LISTED = regex(rf"\.(?:{MEDIA_EXTENSIONS})\W.* |\.(?:{MEDIA_EXTENSIONS}) | /| $", re.IGNORECASE)
PAGE_WITH_SPACES = regex(r"[\w/-]++(?: [\w/()&-]++){1,4}\.html?", re.IGNORECASE)
LONGEST_GUESS = 2000


def is_address(text: str) -> bool:
    return len(text) <= LONGEST_GUESS and bool(ADDRESS.fullmatch(text)) and not ROUTE_PARAMETER.search(text)


def is_media_with_spaces(text: str, *, may_be_bare: bool) -> bool:
    """Whether it is a path such as `photos/Our house.jpg`. A sentence may end in a file's name too."""
    start = text.partition(" ")[0]
    is_path = "/" in start or (may_be_bare and start and "/" not in text and ":" not in text)
    return (
        bool(is_path) and names_media(text) and not LISTED.search(text) and is_address(text.replace(" ", "_"))
    )


def is_page_with_spaces(text: str) -> bool:
    return bool(PAGE_WITH_SPACES.fullmatch(text))


def is_absolute(address: str) -> bool:
    return bool(ABSOLUTE.match(address))


def is_rooted(address: str) -> bool:
    """Whether it means the same on every page of the site."""
    return is_absolute(address) or (address.startswith("/") and not address.startswith("//"))


def names_file(address: str) -> bool:
    """Whether it ends like a file that pages load. A host such as `https://three.js` does not."""
    return bool(FILE.match(address)) and not _is_only_a_host(address)


def may_name_file(address: str) -> bool:
    """Whether it is a path with no query that ends in any extension but a page's or a program's."""
    return bool(ANY_FILE.fullmatch(address)) and not _is_only_a_host(address)


def _is_only_a_host(address: str) -> bool:
    return is_absolute(address) and address.count("/") < 3


def names_image(address: str) -> bool:
    return bool(IMAGE.match(address))


def names_page(address: str) -> bool:
    return bool(PAGE_FILE.match(address)) and (":" not in address.partition("?")[0] or is_absolute(address))


def names_static_page(address: str) -> bool:
    """Whether it ends like a page that is no program, so that asking for it cannot set anything off."""
    return bool(STATIC_PAGE.match(address))


def is_page_path(address: str) -> bool:
    return bool(PAGE_PATH.match(address))


def holds_assets(address: str) -> bool:
    return bool(ASSET_FOLDER.search(address))


def above_assets(folder: str) -> str:
    """The folder of the pages that a script in this one serves: `/blog/` for `/blog/` and `/blog/js/lib/`."""
    assets = ASSET_FOLDER.search(folder, folder.index("//") + 2)
    return folder[: assets.start() + 1] if assets else folder


def may_be_own(address: str, origin: str) -> bool:
    """Whether it is on the document's host. Other hosts' pages in a script are mostly a library's credits."""
    return not is_absolute(address) or are_twins(address.split("/", 3)[2].lower(), origin.partition("//")[2])


def role_of_built(address: str, page_role: Role) -> Role | None:
    """The role of an address that a script puts together. It must be found under that very name."""
    if names_file(address):
        return Role.GUESS | Role.BESIDE
    if page_role is Role.DATA and TEMPLATE_FILE.search(address):
        return Role.DATA | Role.BESIDE
    return page_role if names_static_page(address) else None


def names_media(address: str) -> bool:
    """Whether it ends like something to look at, play or download. Such a name is seldom anything else."""
    return bool(MEDIA.match(address))


def names_data(address: str) -> bool:
    return bool(DATA.match(address))
