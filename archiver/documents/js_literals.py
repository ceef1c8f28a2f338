"""What the code around a string says of it: that it is loaded, gone to, compared or appended to."""

import re

from archiver.documents import guesses
from archiver.regexes import regex

LOOK_BACK = 80
NEARBY = 150
COMMENTS = r"(?:\s|/\*.*?\*/)*+"
STATIC_IMPORT = regex(rf"(?<![\w$.])(?:import|from){COMMENTS}\Z")
DYNAMIC_IMPORT = regex(rf"(?<![\w$.])import(?:\.meta\.resolve)?\s*\({COMMENTS}\Z")
IMPORT_SCRIPTS = regex(r"\bimportScripts\((?:[^()]*,)?\Z")
BESIDE_MODULE = regex(r"\s*,\s*import\.meta\.url")
NAVIGATION = regex(r"\blocation(?:\.href)?\s*=\Z|\b(?:location\.(?:assign|replace)|window\.open)\(\Z")
POP_UP = regex(r"(?:pop|open|win)\w*\(\Z", re.IGNORECASE)
FETCHING = regex(
    r"(?:\b(?:fetch|getJSON|Request|axios|(?:jQuery|axios|http)\.(?:get|ajax)|d3\.(?:json|csv|text|xml))"
    r"""|\$\.(?:get|ajax)|\)\.load)\(\Z|\.open\(\s*["'`](?i:get)["'`]\s*,\Z"""
    r"""|\bajax\(\s*\{[^{}]*\burl["']?\s*:\Z|\btemplateUrl["']?\s*:\Z"""
)
LOADING = regex(r"(?:\.src\s*=|\b(?:Worker|Audio|getScript|URL)\()\Z")
CHANGING_METHODS = ("post", "put", "patch", "delete")
METHOD = rf"""["'`](?i:{"|".join(CHANGING_METHODS)})["'`]"""
POSTING = regex(rf"""{METHOD}|\.post\(|sendBeacon""", re.IGNORECASE)
SENDING = regex(rf"""(?:\.post|\bsendBeacon)\(\Z|\.open\(\s*{METHOD}\s*,\Z""")
METHOD_OPTION = regex(rf"""[^;()]*?\b(?:method|type)["']?\s*:\s*{METHOD}""")
COUNTING_VISITS = regex(r"track|_gaq|_paq|\bga\(|gtag\(", re.IGNORECASE)
APPENDED = regex(r"(?:\+=?|\.concat\((?:[^()]*,)?)\Z")
# A relative URL would throw in these places, or no longer match what it is compared with.
NEEDS_ABSOLUTE = regex(
    r"(?:[=!]=|\bcase|\b(?:URL\([^()]*,|postMessage\((?:[^()]*,)?)"
    r"|\b(?:indexOf|includes|startsWith|endsWith|replace|replaceAll|split|match|test|RegExp)\()\Z"
)
PAGE_KEY = regex(r"""(?:href|link|redirect\w*|\b(?:page_?|post_?)?url)["']?\s*[:=]\Z""", re.IGNORECASE)
FOLDER_KEY = regex(r"""(?:base|root|path|dir|prefix|folder|assets)\w*["']?\s*[:=]\Z""", re.IGNORECASE)
FILE_KEY = regex(r"""(?:src|file|image|img|photo|thumb\w*|full|large|poster|url)["']?\s*:\Z""", re.IGNORECASE)
BARE_KEY = regex(r"[{,]\s*+[\w$]++\s*+:\Z")
KEY = regex(r"""(?<![\w$-])([\w$-]++)(?:\[\w+\])?["']?\s*(?:[:=]\s*(?:\[|new Array\()?|\()\Z""")
AFTER = regex(r"\s*+(.{0,2})", re.DOTALL)
STAMP = r"[^;\n,]{0,40}?(?:\bDate\b|getTime|\.now\(|[rR]andom|(?i:stamp|bust|nocache))"
# A query's last value, which the script appends so that no cache answers.
STAMPED = regex(rf"""(?:["']\s*\+|\$\{{){STAMP}""")
STAMP_KEY = regex(r"[?&](?:_|ts|cb|no_?cache|cache_?bust\w*|timestamp|rand\w*|rnd)=\Z", re.IGNORECASE)
STAMPED_QUERY = regex(rf"""["']\s*\+\s*["']\?\w*=?["']\s*\+{STAMP}""")


class Literal:
    """A string in a piece of code, or one part of a template."""

    __slots__ = ("after", "before", "code", "end", "start", "value")

    def __init__(self, code: str, start: int, end: int, value: str) -> None:
        self.code, self.start, self.end, self.value = code, start, end, value
        self.before = code[max(0, start - 1 - LOOK_BACK) : max(0, start - 1)].rstrip()
        self.after = following(code, end)

    @property
    def is_whole(self) -> bool:
        """Whether it has a quote at each end, so that an expression can take its place."""
        return self.code[self.start - 1] == self.code[self.end : self.end + 1]

    @property
    def is_prefix(self) -> bool:
        return self.after.startswith(("+", ".c")) or self.code.startswith("${", self.end)

    @property
    def is_appended(self) -> bool:
        return self.code[self.start - 1] == "}" or bool(APPENDED.search(self.before[-40:]))

    @property
    def is_import(self) -> bool:
        if "import" not in self.before and "from" not in self.before:
            return False
        is_call = self.after[:1] in (")", ",") and DYNAMIC_IMPORT.search(self.before)
        return bool(is_call or STATIC_IMPORT.search(self.before))

    @property
    def is_beside_its_script(self) -> bool:
        is_imported = "importScripts" in self.before and IMPORT_SCRIPTS.search(self.before)
        return bool(is_imported or BESIDE_MODULE.match(self.code, self.end + 1))

    @property
    def is_compared(self) -> bool:
        is_key = self.after.startswith((":", "(")) and self.before.endswith(("{", ","))
        if (
            is_key
            or self.after in ("==", "!=")
            or (guesses.is_absolute(self.value) and self.before.endswith("URL("))
        ):
            return True
        return bool(NEEDS_ABSOLUTE.search(self.before)) and not self.is_gone_to

    @property
    def is_gone_to(self) -> bool:
        return ("loca" in self.before or "open" in self.before) and bool(NAVIGATION.search(self.before))

    @property
    def opens_a_window(self) -> bool:
        return bool(POP_UP.search(self.before))

    @property
    def is_fetched(self) -> bool:
        """Whether the script asks for it with a GET, and reads the response itself."""
        return (
            self.before.endswith(("(", ",", ":"))
            and bool(FETCHING.search(self.before))
            and not self.is_posted
        )

    @property
    def is_inserted(self) -> bool:
        return self.before.endswith(").load(")

    @property
    def is_loaded(self) -> bool:
        return self.is_fetched or bool(LOADING.search(self.before))

    @property
    def is_posted(self) -> bool:
        """Whether the script may send something there. A guessed GET could set that off."""
        statement = self.code[self.end : self.end + NEARBY].partition(";")[0]
        return bool(POSTING.search(self.before.rpartition(";")[2]) or POSTING.search(statement))

    @property
    def is_surely_posted(self) -> bool:
        """`is_posted`, by stricter signs. A file is seldom posted to, and data is full of the word "post"."""
        has_method = METHOD_OPTION.match(self.code, self.end, self.end + NEARBY)
        return bool(SENDING.search(self.before) or (has_method and FETCHING.search(self.before)))

    @property
    def is_only_counted(self) -> bool:
        return bool(COUNTING_VISITS.search(self.before))

    @property
    def names_a_component(self) -> bool:
        """Whether it is the name of an ActiveX component. One such as "AcroPDF.PDF" looks like a file's."""
        return "ActiveXObject" in self.before

    @property
    def is_listed(self) -> bool:
        """Whether it is an item of a list or an argument of a call."""
        return self.before.endswith(("[", "(", ",")) and self.after.startswith(("]", ")", ","))

    @property
    def is_only_argument(self) -> bool:
        return self.before.endswith("(") and self.after.startswith(")")

    @property
    def is_setting(self) -> bool:
        return self.before.endswith((":", "=")) and self.after[:1] in ("", ",", ";", "}")

    @property
    def has_page_key(self) -> bool:
        return bool(PAGE_KEY.search(self.before[-40:]))

    @property
    def has_file_key(self) -> bool:
        return bool(FILE_KEY.search(self.before[-40:]))

    @property
    def has_folder_key(self) -> bool:
        return bool(FOLDER_KEY.search(self.before[-40:]))

    @property
    def has_bare_key(self) -> bool:
        """Whether its key has no quotes, and so is not in JSON that a program has printed."""
        return bool(BARE_KEY.search(self.before))

    @property
    def key(self) -> str | None:
        """The variable or property that it is given to, or the function whose first argument it is."""
        found = KEY.search(self.before[-50:])
        return found[1] if found else None

    def without_stamp(self) -> tuple[str, str] | None:
        """The address and the rest of the string, if all that is appended to it is a time stamp."""
        if "?" not in self.value:
            return (self.value, "") if STAMPED_QUERY.match(self.code, self.end) else None
        if not (
            STAMPED.match(self.code, self.end)
            or STAMP_KEY.search(self.value)
            or guesses.names_file(self.value)
        ):
            return None
        cut = max(self.value.rfind("&"), self.value.index("?"))
        return self.value[:cut], self.value[cut + 1 :]


def following(code: str, end: int) -> str:
    """The first two characters, past any space, after the string literal that ends at `end`."""
    after = AFTER.match(code, end + 1)
    return after[1] if after else ""
