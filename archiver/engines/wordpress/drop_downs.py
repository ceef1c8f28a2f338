"""Making WordPress's category drop-downs work without a server."""

from collections.abc import Iterator

from archiver.documents.adapting import ScannedPage
from archiver.documents.forms import elements
from archiver.documents.html_scanner import Splice, Tag, script_removal
from archiver.documents.packed_scripts import unpacked
from archiver.regexes import regex

SCRIPT_HOME = regex(r"""["'](https?://[^"'?\s]+?)/?\?""")
GO_TO_CHOICE = "if(this.value&&this.value!='-1'&&this.value!='0')location.href=this.value"
# Code that goes to the choice itself has URLs for choices already.
BUILDS_URL = regex(r"location\.href\s*+=(?!=|\s*this\.)|\.submit\(\)")
MOST_DROP_DOWNS = 50


def category_edits(page: ScannedPage, home: str) -> Iterator[Splice]:
    """Their script builds `?cat=N` from the choice. Give each choice its URL instead."""
    text, tags, _ = page
    for form, inside in elements(text, tags, "form"):
        if any(tag.name == "select" and tag.get("name") == "cat" for tag in inside):
            yield form.edited({"action": None})
    candidates = [
        (select, inside)
        for select, inside in elements(text, tags, "select")
        if select.get("name") in ("cat", "category_name") or "postform" in select.words("class")
    ]
    for select, inside in candidates[:MOST_DROP_DOWNS]:
        script = next((tag for tag in tags if tag.name == "script" and _drives(text, tag, select)), None)
        code = _code(text, script) if script else select.get("onchange")
        if not BUILDS_URL.search(code):
            continue
        named_home = SCRIPT_HOME.search(code)
        prefix = f"{named_home[1] + '/' if named_home else home}?{select.get('name')}="
        if script:
            yield script_removal(text, script)
        yield select.edited({"onchange": GO_TO_CHOICE})
        for option in inside:
            if option.name == "option" and option.get("value") not in ("", "-1", "0"):
                yield option.edited({"value": prefix + option.get("value")})


def _drives(text: str, script: Tag, select: Tag) -> bool:
    code = _code(text, script) if select.get("id") else ""
    names_select = any(f"{quote}{select.get('id')}{quote}" in code for quote in "\"'")
    return names_select and len(code) < 3000 and bool(BUILDS_URL.search(code))


def _code(text: str, script: Tag) -> str:
    return text[script.end : script.content_end] or unpacked(script.get("src") or script.get("data-src"))
