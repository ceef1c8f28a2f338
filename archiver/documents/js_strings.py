"""Finds the string literals of JavaScript and JSON, skipping comments and regular expressions."""

import re
from collections.abc import Iterator

from archiver.regexes import regex

TOKEN = regex(
    r""""(?:[^"\\\n]++|\\\r\n|\\.)*+"?|'(?:[^'\\\n]++|\\\r\n|\\.)*+'?|/(?:/[^\r\n]*+|\*.*?(?:\*/|\Z))?|`""",
    re.S,
)
TOKEN_OR_BRACE = regex(TOKEN.pattern + r"|\{|\}", re.DOTALL)
CODE_AND_WORDS = regex(r"""(?:[^"'`/]++|"[^"\\\n/.]*+"|'[^'\\\n/.]*+')*+""")
TEMPLATE_TEXT = regex(r"(?:[^`\\$]++|\\.|\$(?!\{))*+", re.DOTALL)
# Bounded, so that a long line of slashes which are not patterns stays cheap.
PATTERN = regex(r"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,20000}+\]){1,20000}+/")
KEYWORD_END = regex(r"(?<![\w$.])(?:return|typeof|case|in|of|void|delete|throw|else|do|yield|await)\Z")
ESCAPE = regex(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
CONTROL_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
NEEDS_ESCAPE = regex(r"""[\0-\x1f"'`\\<$\u2028\u2029]""")
ESCAPED_SLASH = regex(r"\\{1,3}(?:/|u002[fF])")  # more than once in JSON inside a string
IS_TESTED = regex(r"[a-z]*\.(?:test|exec)\(")
LOOK_BACK = 40
LONGEST_AFTER_BRACKET = 300


def literal_spans(code: str, *, passes_words: bool = False) -> Iterator[tuple[int, int]]:
    """Where the text between each pair of quotes is. A template has a part on each side of a `${}`.

    With `passes_words`, strings that have no dot, slash or escape may be left out, which is much quicker.
    """
    position = no_pattern_before = 0
    open_braces: list[bool] = []  # inside templates; true where the brace leads back into the template
    while True:
        if passes_words and not open_braces and (words := CODE_AND_WORDS.match(code, position)):
            position = words.end()
        token = (TOKEN_OR_BRACE if open_braces else TOKEN).search(code, position)
        if token is None:
            return
        start, position = token.span()
        first = code[start]
        if first in "\"'":
            if position - start > 1 and code[position - 1] == first:
                yield start + 1, position - 1
        elif first == "{":
            open_braces.append(False)
        elif first == "`" or (first == "}" and open_braces.pop()):
            text = TEMPLATE_TEXT.match(code, position)
            end = text.end() if text else position
            yield position, end
            position = end + 1
            if code.startswith("${", end):
                open_braces.append(True)
                position += 1
        elif token[0] == "/" and start >= no_pattern_before and _expects_operand(code, start):
            if pattern := PATTERN.match(code, start):
                position = pattern.end()
            else:
                line_end = code.find("\n", start)
                no_pattern_before = min(start + 20000, line_end if line_end >= 0 else len(code))


def _expects_operand(code: str, position: int) -> bool:
    """Whether a slash here starts a regular expression rather than divides."""
    before = code[max(0, position - LOOK_BACK) : position].rstrip()
    if before.endswith(("++", "--", "<")):
        return False
    if before.endswith(")"):  # the end of a condition, or of a sum that is divided
        pattern = PATTERN.match(code, position, position + LONGEST_AFTER_BRACKET)
        return bool(pattern and IS_TESTED.match(code, pattern.end()))
    return not before or before[-1] in "(,=:[!&|?{};+-*%>~^" or bool(KEYWORD_END.search(before))


def unescape(literal: str) -> str:
    if "\\" not in literal:
        return literal
    # Through UTF-16, to join escaped surrogate pairs and replace lone halves.
    return ESCAPE.sub(_character, literal).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(escape: re.Match[str]) -> str:
    if digits := escape[1] or escape[2] or escape[3]:
        return chr(int(digits, 16))
    return CONTROL_ESCAPES.get(escape[4], escape[4])


def escape_like(literal: str, value: str) -> str:
    """`value` as it can stand in any quotes, with its slashes written as they were in `literal`."""
    value = NEEDS_ESCAPE.sub(lambda unsafe: f"\\u{ord(unsafe[0]):04x}", value)
    slash = ESCAPED_SLASH.search(literal)
    return value.replace("/", slash[0]) if slash else value
