"""Media types, their file extensions, and the groups that --skip-types names."""

import mimetypes
from functools import cache

HTML = "text/html"
FRAGMENT = "text/fragment+html"  # a piece of HTML that a script puts into a page; servers call it text/html
XHTML = "application/xhtml+xml"
SCRIPT_TYPES = ("text/javascript", "application/javascript", "application/x-javascript", "text/ecmascript")

# A browser or a static host goes by these files' extensions, so the name must carry one of them.
STRICT_EXTENSIONS: dict[str, tuple[str, ...]] = {
    HTML: ("html", "htm"),
    XHTML: ("xhtml",),
    FRAGMENT: ("html", "htm"),
    "text/css": ("css",),
    **dict.fromkeys(SCRIPT_TYPES, ("js", "mjs", "cjs")),
    "image/svg+xml": ("svg",),
    "image/png": ("png", "apng", "ico"),
    "image/jpeg": ("jpg", "jpeg", "jpe", "jfif"),
    "image/gif": ("gif",),
    "image/webp": ("webp",),
    "image/avif": ("avif",),
    "application/pdf": ("pdf", "ai"),
}
USUAL_EXTENSIONS = {
    "application/dash+xml": "mpd",
    "application/gzip": "gz",
    "application/manifest+json": "webmanifest",
    "application/octet-stream": "",
    "application/vnd.apple.mpegurl": "m3u8",
    "application/xml": "xml",
    "audio/mp4": "m4a",
    "audio/mpeg": "mp3",
    "audio/ogg": "ogg",
    "font/otf": "otf",
    "font/ttf": "ttf",
    "font/woff": "woff",
    "font/woff2": "woff2",
    "image/x-icon": "ico",
    "text/calendar": "ics",
    "text/plain": "txt",
    "text/vtt": "vtt",
    "video/iso.segment": "m4s",
    "video/mp2t": "ts",
}
TYPE_BY_EXTENSION = {
    extension: media_type
    for media_type, extensions in reversed(STRICT_EXTENSIONS.items())
    for extension in extensions
}

# A group's extensions, and the beginnings of its media types.
GROUPS: dict[str, tuple[str, tuple[str, ...]]] = {
    "images": ("png apng jpg jpeg jpe jfif gif webp avif svg ico bmp tif tiff heic", ("image/",)),
    "styles": ("css", ("text/css",)),
    "scripts": ("js mjs cjs", SCRIPT_TYPES),
    "fonts": ("woff woff2 ttf otf eot", ("font/", "application/font", "application/x-font")),
    "video": (
        "mp4 m4v webm ogv mov avi mkv mpg mpeg wmv flv m3u8 mpd m4s",
        ("video/", "application/vnd.apple.mpegurl", "application/x-mpegurl", "application/dash+xml"),
    ),
    "audio": ("mp3 m4a ogg oga opus wav flac aac wma mid", ("audio/",)),
    "documents": (
        "pdf doc docx xls xlsx ppt pptx odt ods odp rtf epub ps",
        (
            *("application/pdf", "application/msword", "application/epub", "application/rtf"),
            *("application/vnd.ms-excel", "application/vnd.ms-powerpoint"),
            *("application/vnd.openxml", "application/vnd.oasis"),
        ),
    ),
    "archives": (
        "zip gz tgz bz2 xz zst tar rar 7z iso dmg",
        ("application/zip", "application/gzip", "application/x-gzip", "application/x-tar"),
    ),
}


@cache
def _known_types() -> mimetypes.MimeTypes:
    # Python's own table, not the machine's: a file gets the same name everywhere.
    return mimetypes.MimeTypes()


def usual_extension(media_type: str) -> str:
    """The extension for a file of this type, or '' if there is none."""
    if media_type in STRICT_EXTENSIONS:
        return STRICT_EXTENSIONS[media_type][0]
    if media_type in USUAL_EXTENSIONS:
        return USUAL_EXTENSIONS[media_type]
    if media_type.endswith(("+xml", "+json")):
        return media_type.rpartition("+")[2]
    return (_known_types().guess_extension(media_type, strict=False) or "").lstrip(".")


def needs_another_name(was: str, now: str) -> bool:
    """Whether a file that changes its type would be misread under its old name. Browsers sniff pictures."""
    is_picture = (kind.startswith("image/") and "svg" not in kind for kind in (was, now))
    return STRICT_EXTENSIONS.get(was) != STRICT_EXTENSIONS.get(now) and not all(is_picture)


class SkippedTypes:
    """The groups and extensions given to --skip-types."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._by_extension: dict[str, str] = {}
        self._by_type: dict[str, tuple[str, ...]] = {}
        for name in names:
            group = next((g for g in GROUPS if g.rstrip("s") == name.rstrip("s")), None)
            if group:
                self._by_extension |= dict.fromkeys(GROUPS[group][0].split(), name)
                self._by_type[name] = GROUPS[group][1]
            else:
                self._by_extension[name.lstrip("*.")] = name

    def match_path(self, path: str) -> str | None:
        """The name that skips a URL's path."""
        lowered = path.lower()
        return next((name for end, name in self._by_extension.items() if lowered.endswith(f".{end}")), None)

    def match_type(self, media_type: str) -> str | None:
        """The name that skips what a server sent."""
        for name, beginnings in self._by_type.items():
            if media_type.startswith(beginnings):
                return name
        if not self._by_extension or media_type in (HTML, "text/plain"):
            return None
        return self._by_extension.get(usual_extension(media_type))
