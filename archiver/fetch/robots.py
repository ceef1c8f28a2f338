"""robots.txt by RFC 9309. Protego matches the paths; the file is tidied and the agent chosen here."""

import json
import re

from protego import Protego

from archiver import limits
from archiver.regexes import regex

WHOLE_OR_CUT_MARK = regex(rb"\A(\xef(\xbb\xbf?)?)+")
NOT_ASCII = regex(rb"[\x80-\xff]")
AGENT_LINE = regex(r"^[ \t]*user[- ]?agent[ \t]*[: \t][ \t]*(.*)", re.IGNORECASE | re.MULTILINE)
DISALLOW_LINE = regex(r"^[ \t]*di\w+[ \t]*:?[ \t]*[^\s:#]", re.IGNORECASE | re.MULTILINE)
TOKEN = regex(r"[\w-]*")
OUR_GROUP, OTHER_GROUP = "ours", "theirs"


def product_token(user_agent: str) -> str:
    """The name that a robots.txt calls an agent by: `foobot` for `Mozilla/5.0 (compatible; FooBot/2)`."""
    return TOKEN.findall(user_agent.rpartition("compatible;")[2].strip().lower())[0] or ""


def _ascii_text(body: bytes) -> str:
    # Bytes that are not valid UTF-8 are kept as they are, because a rule may name a path in Latin-1.
    if not (encoding := json.detect_encoding(body)).startswith("utf-8"):
        body = body.decode(encoding, "replace").encode()
    if len(body) > limits.ROBOTS_BYTES:
        # Half a rule would match more than the whole one.
        body = body[: limits.ROBOTS_BYTES].rpartition(b"\n")[0]
    body = WHOLE_OR_CUT_MARK.sub(b"", body).replace(b"\r", b"\n")
    body = re.sub(rb"(?<=[:\n ])\xc2\xa0|\xc2\xa0(?=\n)", b" ", body)  # pasted no-break spaces
    return NOT_ASCII.sub(lambda byte: b"%%%02X" % ord(byte[0]), body).decode("ascii")


class Robots:
    """The rules that one robots.txt sets for one user agent."""

    def __init__(self, body: bytes, user_agent: str) -> None:
        token = product_token(user_agent)

        # Protego would also take a group for "arch" to mean "archiver".
        def rename(line: re.Match[str]) -> str:
            if line[1].partition("#")[0].split()[:1] == ["*"]:
                return "User-agent: *"
            is_ours = bool(token) and product_token(line[1]) == token
            return f"User-agent: {OUR_GROUP if is_ours else OTHER_GROUP}"

        text = AGENT_LINE.sub(rename, _ascii_text(body))
        self._rules = Protego.parse(text)
        self._forbids_nothing = not DISALLOW_LINE.search(text)
        self.crawl_delay: float | None = self._rules.crawl_delay(OUR_GROUP)
        self.sitemaps: tuple[str, ...] = tuple(dict.fromkeys(self._rules.sitemaps))

    def allows(self, url: str) -> bool:
        return self._forbids_nothing or self._rules.can_fetch(url, OUR_GROUP)
