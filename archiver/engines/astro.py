"""Astro."""

from archiver.engines.engine import Engine, generator
from archiver.regexes import regex


class Astro(Engine):
    """The engine for Astro."""

    name = "astro"
    title = "Astro"
    hints = ("Astro v", "astro")
    evidence = regex(
        generator("Astro v") + r"|<(?:script|link)\b[^<>]*/_astro/|<(?:html|body)\b[^<>]*\sdata-astro-cid-"
    )
    sitemaps = ("sitemap-index.xml",)
    has_server = False
    needs_server = ("actions and server islands, if it has any",)
