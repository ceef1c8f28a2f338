"""Which file a URL is saved as. Pure rules; `mirror.naming` settles clashes with them."""

import hashlib
import re
import unicodedata
from collections.abc import Collection
from itertools import accumulate
from urllib.parse import quote, unquote

from archiver.mediatypes import HTML, STRICT_EXTENSIONS, TYPE_BY_EXTENSION, XHTML, usual_extension
from archiver.urls import Parts, split

STATE_FOLDER = ".archiver"
HOSTS_FOLDER = "_hosts"
FRONT_PAGE = "index.html"

# Disks hold 255 bytes a name, and Windows 260 characters a path, the target folder's included.
NAME_BYTES = 180
PATH_CHARACTERS = 200
KEPT_FOLDER_CHARACTERS = 120
DOWNLOAD_FOLDER_CHARACTERS = 60

FORBIDDEN = re.compile(
    r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u200c-\u200f\u202a-\u202e\u2066-\u206f\ufeff\ufffe\uffff]|[. ]\Z|\A '
)
NOT_UTF8 = re.compile("[\udc80-\udcff]")
DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³])(?= *(\.|\Z))", re.I)
ACTED_ON = re.compile(
    r"\.(archiver|git.*|ht.*|user\.ini|svn|hg|bzr|vscode|nojekyll)|(git|archiv)~\d"
    r"|_hosts|_redirects|_headers|_worker\.js|_config\.yml|web\.config|netlify\.toml|cname",
    re.I,
)
RUN_BY_SERVERS = re.compile(
    r"\.(?=(php\d?|phtml?|pht|phar|phps|f?cgi|shtml?|stm|aspx?|ashx|asmx|jspx?|cfml?)([.@]|\Z))", re.I
)
EXTENSION = re.compile(r"(?<=.)\.((?=\d*[a-z])[a-z\d]{1,5}|webmanifest|geojson|torrent)\Z", re.I)
# Every page of a blog names its feed. Taking that for a page would have them all written twice.
FEED = re.compile(r"/(?:feed|rss|atom)/?\Z|\?feed=[\w-]+\Z")
PLAIN_NAME = r"(?!(?:con|prn|aux|nul|com\d|lpt\d|cname)[/.])[a-z0-9][a-z0-9_-]*+"
PLAIN_PAGE = re.compile(rf"[a-z]++://[^/]++/((?:{PLAIN_NAME}/)*+({PLAIN_NAME}\.html)?)")


def file_path(
    url: str, media_type: str, *, own_host: bool, mapped_keys: Collection[str], keeps_name: bool = False
) -> str:
    """The path that a URL wants. `media_type` is '' where it is unknown."""
    if own_host and media_type == HTML and (plain := plain_page_path(url)):
        return plain
    parts = split(url)
    *folders, name = (_decoded(segment) for segment in parts.path[1:].split("/"))
    if not (keeps_name and name):
        *more, name = _typed_name(name, parts.query, media_type, mapped_keys)
        folders += more
    return _fitted([*_host_folders(parts, own_host), *map(safe_name, (*folders, name))], url)


def download_path(url: str, media_type: str, name: str, *, own_host: bool) -> str:
    """The path of a download whose server names it `name`.

    It gets a folder that stands for its URL. So two downloads can have one name, and none can take the
    place of another URL's file, such as `index.html` or `robots.txt`.
    """
    parts = split(url)
    *folders, last = (_decoded(segment) for segment in parts.path[1:].split("/"))
    if name == last and _fits_type(name, _extension(name), media_type):
        last = ""  # the URL has this name already
    elif parts.query:
        last = f"{last or 'index'}@{_decoded(parts.query)}"
    if len(last) > DOWNLOAD_FOLDER_CHARACTERS:
        last = with_suffix(last[:DOWNLOAD_FOLDER_CHARACTERS], url)
    names = [*folders, *([last] if last else []), *_typed_name(name, "", media_type, ())]
    return _fitted([*_host_folders(parts, own_host), *map(safe_name, names)], url)


def plain_page_path(url: str) -> str | None:
    """The file of a page of our own whose address needs no care, as most do. It is its own `href`."""
    plain = PLAIN_PAGE.fullmatch(url)
    if plain is None or len(plain[1]) > KEPT_FOLDER_CHARACTERS:
        return None
    return plain[1] if plain[2] else plain[1] + FRONT_PAGE


def expected_type(url: str, is_page_link: bool) -> str:
    """What a URL that has not been fetched will probably be served as."""
    name = split(url).path.rpartition("/")[2]
    extension = _extension(name)
    if extension and not RUN_BY_SERVERS.search(name):
        return TYPE_BY_EXTENSION.get(extension, "")
    return HTML if is_page_link else ""


def expected_href(
    url: str, *, is_page_link: bool, own_host: bool, mapped_keys: Collection[str], keeps_name: bool = False
) -> str:
    """The href of the file that a URL will probably get once it is fetched."""
    media_type = "application/xml" if FEED.search(url) else expected_type(url, is_page_link)
    return href(file_path(url, media_type, own_host=own_host, mapped_keys=mapped_keys, keeps_name=keeps_name))


def folder_path(url: str, *, own_host: bool) -> str:
    """Where the files below a folder's URL are saved: '' or a path that ends in a slash."""
    parts = split(url)
    folders = [safe_name(_decoded(segment)) for segment in parts.path[1:].split("/")[:-1]]
    return "".join(f"{name}/" for name in (*_host_folders(parts, own_host), *folders))


def confined(path: str, url: str) -> str:
    """A path that a plugin chose, made as safe as any other."""
    names = [name for name in re.split(r"[/\\]", path) if name not in ("", ".", "..")]
    if not names or path.endswith("/"):
        names.append(FRONT_PAGE)
    top = [names.pop(0)] if names[0] == HOSTS_FOLDER and len(names) > 1 else []
    return _fitted([*top, *map(safe_name, names)], url)


def safe_name(name: str) -> str:
    """One name that every disk can hold and that no server or tool acts on."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", NOT_UTF8.sub(lambda m: f"_{ord(m[0]) & 0xFF:02X}", name))
    name = RUN_BY_SERVERS.sub("_", FORBIDDEN.sub("_", name)) or "_"
    if device := DEVICE.match(name):
        return f"{device[0]}_{name[device.end() :]}"
    if ACTED_ON.fullmatch(fold(name)):
        return "_" + name.removeprefix(".")
    return name


def with_suffix(name: str, source: str, attempt: int = 0) -> str:
    """A name with a short mark made from `source` before its extension, cut to fit a disk."""
    mark = hashlib.sha256(f"{source}{attempt or ''}".encode(errors="replace")).hexdigest()[:6]
    extension = EXTENSION.search(name)
    stem, dot_extension = (name[: extension.start()], extension[0]) if extension else (name, "")
    stem = stem.encode()[: NAME_BYTES - len(dot_extension) - len(mark) - 1].decode(errors="ignore")
    return safe_name(f"{stem}-{mark}{dot_extension}")


def fold(path: str) -> str:
    """The same text for all paths that some disk takes for one."""
    if path.isascii():
        return path.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", path).upper().casefold())


def folders_of(path: str) -> list[str]:
    """The folders that hold a path, from the top down."""
    return list(accumulate(path.split("/")[:-1], "{}/{}".format))


def href(path: str) -> str:
    """A path as a URL's path, safe in any attribute, stylesheet or srcset."""
    return quote(path, safe="/@=+")


def relative(source: str, target: str) -> str:
    """The link from the file `source` to `target`. Both are `href`s from the top of the mirror."""
    folder = source[: source.rfind("/") + 1]
    steps = 0
    while not target.startswith(folder):
        folder = folder[: folder.rfind("/", 0, -1) + 1]
        steps += 1
    return "../" * steps + target[len(folder) :] or "./"


def _decoded(text: str) -> str:
    return unquote(text, errors="surrogateescape")


def _extension(name: str) -> str:
    found = EXTENSION.search(name)
    return found[1].lower() if found else ""


def _host_folders(parts: Parts, own_host: bool) -> tuple[str, ...]:
    return () if own_host else (HOSTS_FOLDER, safe_name(parts.host))


def _typed_name(name: str, query: str, media_type: str, mapped_keys: Collection[str]) -> list[str]:
    """The last names of a path: any folders that the URL's name or query become, and the file."""
    is_page = media_type in (HTML, XHTML)
    extension = _extension(name)
    fits = _fits_type(name, extension, media_type)
    if fits and not (query and is_page):
        return [name]
    usual = usual_extension(media_type)
    dot_extension = f".{usual}" if usual else ".bin" if extension in TYPE_BY_EXTENSION else ""
    if not query:
        if name and is_page and not extension:
            return [name, f"index{dot_extension}"]
        return [(name or "index") + dot_extension]
    stem = name[: -len(extension) - 1] if fits else name
    pairs = [pair.partition("=") for pair in query.split("&") if pair]
    if pairs and all(key in mapped_keys and value for key, _, value in pairs):
        *folders, last = (_decoded(part) for key, _, value in pairs for part in (key, value))
        return [*([stem] if stem else []), *folders, last + dot_extension]
    return [f"{stem or 'index'}@{_decoded(query)}{dot_extension}"]


def _fits_type(name: str, extension: str, media_type: str) -> bool:
    """Whether a static host would serve a file of this name as something like the right type."""
    if media_type in STRICT_EXTENSIONS:
        return extension in STRICT_EXTENSIONS[media_type]
    if not extension or RUN_BY_SERVERS.search(name):
        return False
    # What was not sent as a page must not become one.
    return not media_type or TYPE_BY_EXTENSION.get(extension) not in (HTML, XHTML)


def _fitted(names: list[str], url: str) -> str:
    """The names joined, with over-long ones cut. A cut folder's mark is the same for all that it holds."""
    *folders, name = names
    folders = [with_suffix(f, f) if len(f.encode()) > NAME_BYTES else f for f in folders]
    if len(name.encode()) > NAME_BYTES:
        name = with_suffix(name, url)
    path = "/".join((*folders, name))
    if len(path) <= PATH_CHARACTERS:
        return path
    if name.startswith("index."):
        name = folders.pop() + name.removeprefix("index")
    while len("/".join(folders)) > KEPT_FOLDER_CHARACTERS:
        folders.pop()
    extension = EXTENSION.search(name)
    stem, dot_extension = (name[: extension.start()], extension[0]) if extension else (name, "")
    return "/".join((*folders, with_suffix(stem[:56] + dot_extension, url)))
