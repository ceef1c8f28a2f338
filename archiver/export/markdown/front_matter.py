"""The YAML at the top of a Markdown file."""

import json
import re

from archiver.export.markdown.entries import Entry

# JSON's strings and lists are YAML too, but for characters that YAML forbids or takes for the end of a line.
# A brace that opens a shortcode or a Liquid tag is escaped as well, for tools that read the whole file.
NEEDS_ESCAPE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]|\\{(?=[{%])")


def front_matter(entry: Entry, old_url: str, picture: str | None) -> str:
    facts = entry.first.article.facts
    values = {
        "author": facts.author,
        "description": facts.description,
        "categories": facts.categories,
        "tags": facts.tags,
        "image": picture,
        "url": entry.path and f"/{entry.path}",  # for Hugo, which has its own place for the front page
        "permalink": f"/{entry.path}",  # for Jekyll and Eleventy
        "old_url": old_url,
        "aliases": entry.aliases,
        "old_addresses": entry.other_addresses,
    }
    lines = [f"title: {quoted(facts.title)}", *([f"date: {facts.date}"] if facts.date else [])]
    lines += [f"{key}: {quoted(value)}" for key, value in values.items() if value]
    return "\n".join(["---", *lines, "---", ""])


def quoted(value: object) -> str:
    return NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
