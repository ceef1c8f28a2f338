"""Tells addresses from the other strings in scripts and data attributes."""

import re

IMAGE_EXTENSIONS = "png|jpe?g|gif|webp|avif|svg|ico|bmp|cur"
FILE_EXTENSIONS = (
    f"{IMAGE_EXTENSIONS}|css|m?js|json|wasm|woff2?|ttf|otf|eot|mp[34]|m4[av]|webm|og[gva]|wav|mov|flv|swf"
    "|vtt|pdf|glb|gltf|lottie"
)
# No spaces, and nothing that marks a pattern, a format string or a template.
ADDRESS = re.compile(r"(?!.*%(?![0-9A-Fa-f]{2}))[^\s<>\"'`{}|\\^*$\[\]\0-\x1f]+")
FILE = re.compile(rf"[^?#]*[^/?#.]\.(?:{FILE_EXTENSIONS})(?:[?#]|\Z)", re.IGNORECASE)
IMAGE = re.compile(rf"[^?#]*[^/?#.]\.(?:{IMAGE_EXTENSIONS})(?:[?#]|\Z)", re.IGNORECASE)
PAGE_FILE = re.compile(r"[^?#:]*[^/?#.]\.(?:[sx]?html?|php|aspx?|jsp|cfm)(?:[?#]|\Z)", re.IGNORECASE)
ABSOLUTE = re.compile(r"https?://[\w\[]|//[\w-]+(?:\.[\w-]+|:\d)", re.IGNORECASE)
ROUTE_PARAMETER = re.compile(r"/:[a-z]|/cdn-cgi/challenge-platform/|/node_modules/")
LONGEST_GUESS = 2000


def is_address(text: str) -> bool:
    return len(text) <= LONGEST_GUESS and bool(ADDRESS.fullmatch(text)) and not ROUTE_PARAMETER.search(text)


def is_absolute(address: str) -> bool:
    return bool(ABSOLUTE.match(address))


def is_rooted(address: str) -> bool:
    """Whether it means the same on every page of the site."""
    return is_absolute(address) or (address.startswith("/") and not address.startswith("//"))


def names_file(address: str) -> bool:
    """Whether it ends like a file that pages load. A host such as `https://three.js` does not."""
    return bool(FILE.match(address)) and not (is_absolute(address) and address.count("/") < 3)


def names_image(address: str) -> bool:
    return bool(IMAGE.match(address))


def names_page(address: str) -> bool:
    return bool(PAGE_FILE.match(address))
