"""The strings that a JavaScript expression may give, as far as the code around it shows.

This is no interpreter. It follows concatenations, templates, lists, counting loops and the nearest assignment
to a name, which is enough for the ways in which scripts build addresses.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from archiver.documents import guesses
from archiver.documents.js_strings import unescape
from archiver.regexes import regex

STRING = r"""(?:"(?:[^"\\\n]|\\.){0,2000}+"|'(?:[^'\\\n]|\\.){0,2000}+')"""
TEMPLATE = r"`(?:[^`\\$]|\\.|\$(?!\{)|\$\{[^{}`]{0,200}+\}){0,4000}+`"
BRACKETS = r"\((?:[^()]|\((?:[^()]|\([^()]{0,80}+\)){0,120}+\)){0,200}+\)"
OPERAND = rf"(?:(?:new\s++)?[\w$]++|{BRACKETS})(?:\??\.(?!concat\()[\w$]++|\[[^\[\]]{{0,80}}+\]|{BRACKETS})*+"
ANY_TERM = f"(?:{STRING}|{TEMPLATE}|{OPERAND})"
TERM = regex(rf"\s*+({ANY_TERM})")
# Compilers turn a template into calls of `concat`.
JOINER = regex(r"\s*+(?:\+(?![+=])|(?P<concat>\)?\.concat\()|(?P<comma>,))")
EARLIER_TERMS = regex(rf"(?<![\w$.])(?:{ANY_TERM}(?:\s*+\+\s*+|\)?\.concat\((?:{ANY_TERM},\s*+)?))++\Z")
SUBSTITUTION = regex(r"\$\{([^{}]*+)\}")
LIST = rf"""(?:\[|(?:new\s++)?Array\()(?:{STRING}|[\d\s,]|\[(?:{STRING}|[\d\s,])*+\]){{1,4000}}+[\])]"""
LIST_AT = regex(LIST)
ITEM = regex(rf"{STRING}|\d++")
CHOICE = regex(rf"(?:[^?]*+\?(?!\.)|(?=.*\|\|))(?P<first>(?:{STRING}|[^:|])++)(?::|\|\|)(?P<second>.+)")
UNCHANGED = regex(r"(?:encodeURI(?:Component)?|escape|String|)\((.+)\)|(.+)\.(?:toString\(\)|trim\(\))")
PADDED = regex(r"""(.+)\.padStart\((\d),\s*["']0["']\)""")
PLUS_ONE = regex(r"\s*([\w$]+)\s*\+\s*1\s*")
ATTRIBUTE = regex(r"""\.(?:getAttribute|attr|data)\(\s*["']([\w-]+)["']\s*\)\Z|\[["']([\w-]+)["']\]\Z""")
NEW_URL = regex(
    rf"new\s+URL\(\s*(?P<path>{ANY_TERM}(?:\s*\+\s*{ANY_TERM})*+)\s*,(?P<base>.+)\)(?:\.href|\.toString\(\))?"
)
PAGE_ITSELF = regex(r"\s*(?:window\.|document\.|self\.)?(?:location(?:\.href|\.origin)?|baseURI)\s*")
NAME = regex(r"(?:\A|(?P<dot>\.))(?P<name>[\w$]+)(?:\[[^\[\]]*\])*\Z")
OWN_ADDRESS = regex(r"currentScript|import\.meta\.url|[sS]cript\w*(?:\[[^\[\]]*\])?\.src\b")
# Scripts cut the last name off an address to get their own folder, unless the address is the page's.
CUTS_OFF_NAME = regex(
    r"""(?!.*location).*(?:lastIndexOf\(\s*["']/|\[\^\\?/\][*+]\$|\.slice\(0,\s*-1\)\.join\(\s*["']/)"""
)
COUNT = r"""\s*=\s*(?P<first>\d+)\s*;\s*{0}\s*<(?P<inclusive>=)?\s*(?P<last>[\w$.]+)"""
CALLBACK = regex(
    rf"(?:(?P<list>{LIST}|[\w$.]+)\s*\.(?:forEach|map)\(\s*(?:async\s*)?(?:function\s*[\w$]*\s*)?\(?"
    rf"|\.each\((?P<each>{LIST}|[\w$.]+),\s*function\s*\([\w$]+,"
    r"|function\s+(?P<declared>[\w$]+)\s*\("
    r"|(?P<assigned>[\w$]+)\s*[:=]\s*(?:async\s*)?(?:function\s*)?\(?)\s*\Z"
)
BINDING = (
    r"{0}(?<![\w$]{0})(?:(?P<assigned>(?P<element>\[\w+\])?[\"']?\s*(?::|=(?![=>])))\s*"
    r"|\s+of\s+(?P<of>)|(?P<parameter>\s*=>|(?:\s*,\s*[\w$]+)*\s*\)\s*(?:=>|\{{)))"
)
WHOLE_EXPRESSION = regex(rf"(?:{STRING}|{TEMPLATE}|{BRACKETS}|\[[^\[\]]*+\]|[^,;\n(){{}}\[\]\"'`])*+")
# The variable in which a manual's page tells its scripts the way to the manual's top.
WAY_UP = regex(r"rel(?:ative)?(?:path|root)|(?:pathto|url|content)root|rootpath|toroot")
LOOK_BACK = 300
REACH = 20_000  # how far from its use a name's value is looked for
SHORT_NAME_REACH = 3000  # a minifier gives its short names to many things
MOST_VALUES = 500
LONGEST_EXPRESSION = 1000
DEEPEST = 10


class Expression(NamedTuple):
    source: str


class Unknown(NamedTuple):
    """A value that this code does not give. Its name is empty if no other document can give it either."""

    name: str = ""


OWN_FOLDER = Unknown("the script's own folder")
Term = str | Expression
Pieces = tuple[str | Unknown, ...]


def shared_name(name: str) -> str:
    """One name for `data-file-name`, `fileName` and `file_name`."""
    return name.lower().removeprefix("data-").replace("-", "").replace("_", "")


def concatenation_start(code: str, position: int) -> int:
    """Where the concatenation starts, of which the term at `position` is a part."""
    window = max(0, position - LOOK_BACK)
    if not code[max(0, position - 20) : position].rstrip().endswith(("+", "(", ",")):
        return position
    earlier = EARLIER_TERMS.search(code, window, position)
    return earlier.start() if earlier else position


def terms_at(code: str, position: int) -> tuple[list[Term], int]:
    """The terms of the concatenation that starts here, and its end."""
    terms: list[Term] = []
    end, in_concat = position, False
    while term := TERM.match(code, position):
        source, end = term[1], term.end()
        if source[0] == "`":
            for index, part in enumerate(SUBSTITUTION.split(source[1:-1])):
                terms.append(Expression(part.strip()) if index % 2 else unescape(part))
        else:
            terms.append(unescape(source[1:-1]) if source[0] in "\"'" else Expression(source))
        joiner = JOINER.match(code, end)
        if joiner is None or (joiner["comma"] and not in_concat):
            break
        position, in_concat = joiner.end(), bool(joiner["concat"])
    return terms, end


class Evaluator:
    """A reader of the values that the expressions in one piece of code may have."""

    def __init__(self, code: str) -> None:
        self._code = code

    def joined(self, terms: Sequence[Term], position: int, depth: int = 0) -> list[Pieces]:
        choices = [
            [(term,)] if isinstance(term, str) else self._value(term.source, position, depth)
            for term in terms
        ]
        return [merged(choice) for choice in islice(product(*choices), MOST_VALUES)]

    def _expression(self, source: str, position: int, depth: int) -> list[Pieces]:
        if choice := CHOICE.fullmatch(source):
            sides = choice.group("first", "second")
            return [pieces for side in sides for pieces in self._expression(side, position, depth + 1)]
        if counter := PLUS_ONE.fullmatch(source):
            numbers = self._texts(counter[1], position, depth)
            return [(str(int(number) + 1),) for number in numbers if number.isdecimal()] or [(Unknown(),)]
        terms, end = terms_at(source, 0)
        return [(Unknown(),)] if source[end:].strip() else self.joined(terms, position, depth + 1)

    def _texts(self, source: str, position: int, depth: int) -> list[str]:
        values = self._value(source, position, depth + 1)
        return [pieces[0] for pieces in values if len(pieces) == 1 and isinstance(pieces[0], str)]

    def _value(self, source: str, position: int, depth: int) -> list[Pieces]:
        if depth > DEEPEST or not source:
            return [(Unknown(),)]
        if source.isdecimal():
            return [(source,)]
        if source.endswith("location.origin"):
            return [()]
        if LIST_AT.fullmatch(source):
            return _items(source)
        if padded := PADDED.fullmatch(source):
            return [(text.zfill(int(padded[2])),) for text in self._texts(padded[1], position, depth)]
        if url := NEW_URL.fullmatch(source):
            return self._url(url["path"], url["base"], position, depth)
        if inner := UNCHANGED.fullmatch(source):
            return self._expression(inner[1] or inner[2], position, depth + 1)
        if attribute := ATTRIBUTE.search(source):
            return [(Unknown(shared_name(attribute[1] or attribute[2])),)]
        if not re.fullmatch(OPERAND, source):
            return self._expression(source, position, depth + 1)
        name = NAME.search(source)
        if name is None:
            return [(Unknown(),)]
        if name["dot"]:
            return self._property(name["name"], position)
        return self._variable(name["name"], position, depth)

    def _url(self, path: str, base: str, position: int, depth: int) -> list[Pieces]:
        paths = self._expression(path, position, depth + 1)
        if PAGE_ITSELF.fullmatch(base):
            return paths
        bases = [(OWN_FOLDER,)] if OWN_ADDRESS.search(base) else self._expression(base, position, depth + 1)
        return [
            pieces if _is_rooted(pieces) else merged([folder, pieces])
            for folder, pieces in islice(product(bases, paths), MOST_VALUES)
        ]

    def _bindings(self, name: str, position: int) -> Iterator[re.Match[str]]:
        reach = REACH if len(name) > 2 else SHORT_NAME_REACH
        pattern = re.compile(BINDING.format(re.escape(name)))
        return pattern.finditer(self._code, max(0, position - reach), position + reach)

    def _property(self, name: str, position: int) -> list[Pieces]:
        """Each object with this property may be the one, and so may one from another document."""
        values: list[Pieces] = []
        for binding in self._bindings(name, position):
            literal = ITEM.match(self._code, binding.end()) or LIST_AT.match(self._code, binding.end())
            if binding["assigned"] and literal and not self._code.startswith("+", literal.end()):
                values += _items(literal[0])
        is_minified = len(name) < 3 and name != "id"
        return [*dict.fromkeys(values), (Unknown("" if is_minified else shared_name(name)),)]

    def _variable(self, name: str, position: int, depth: int) -> list[Pieces]:
        code = self._code
        bindings = [
            found
            for found in self._bindings(name, position)
            if code[found.start() - 1 : found.start()] != "."
        ]
        if any(binding["element"] for binding in bindings):
            return self._property(name, position)
        earlier = [binding for binding in bindings if binding.start() < position]
        binding = earlier[-1] if earlier else bindings[0] if bindings and len(name) > 2 else None
        if binding is None:
            return self._property(name, position)[-1:]
        start, end = binding.span()
        if binding["parameter"]:
            way_up = [(Unknown(shared_name(name)),)] if WAY_UP.fullmatch(shared_name(name)) else []
            return self._parameter(start, depth) + way_up
        if count := re.compile(COUNT.format(re.escape(name))).match(code, start + len(name)):
            last = next(filter(str.isdecimal, self._texts(count["last"], start, depth)), "0")
            numbers = range(int(count["first"][:9]), int(last[:9]) + bool(count["inclusive"]))
            return [(str(number),) for number in numbers[:MOST_VALUES]]
        if items := LIST_AT.match(code, end):
            return _items(items[0])
        assigned = WHOLE_EXPRESSION.match(code, end, end + LONGEST_EXPRESSION)
        source = assigned[0] if assigned else ""
        url = NEW_URL.fullmatch(source)
        is_subfolder = url and url["path"][:-1].endswith("/")
        if not is_subfolder and (OWN_ADDRESS.search(source) or CUTS_OFF_NAME.match(source)):
            return [(OWN_FOLDER,)]
        return self._expression(source, start, depth + 1)

    def _parameter(self, position: int, depth: int) -> list[Pieces]:
        """The items of the list that a callback is for, or what a function's calls pass first."""
        callback = CALLBACK.search(self._code, max(0, position - LOOK_BACK), position)
        if callback is None:
            return [(Unknown(),)]
        if items := callback["list"] or callback["each"]:
            return self._value(items, callback.start(), depth + 1)
        name = callback["declared"] or callback["assigned"]
        if len(name) < 3:
            return [(Unknown(),)]
        calls = re.finditer(rf"{re.escape(name)}\(\s*({ITEM.pattern})\s*[,)]", self._code)
        return [*(_items(call[1])[0] for call in islice(calls, MOST_VALUES)), (Unknown(shared_name(name)),)]


def _is_rooted(pieces: Pieces) -> bool:
    return bool(pieces) and isinstance(pieces[0], str) and guesses.is_rooted(pieces[0])


def _items(source: str) -> list[Pieces]:
    return [(item if item.isdecimal() else unescape(item[1:-1]),) for item in ITEM.findall(source)]


def merged(values: Sequence[Pieces]) -> Pieces:
    """The pieces in a row, with neighbouring texts joined and empty ones left out."""
    merged: list[str | Unknown] = []
    for piece in filter(None, chain.from_iterable(values)):
        if isinstance(piece, str) and merged and isinstance(merged[-1], str):
            merged[-1] += piece
        else:
            merged.append(piece)
    return tuple(merged)
