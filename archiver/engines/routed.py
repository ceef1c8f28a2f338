"""Frameworks of which one thing is known: a router takes their pages over in the browser."""

from archiver.engines.engine import Engine, generator
from archiver.regexes import regex


class Routed(Engine):
    """The base of the engines for such frameworks."""

    has_server = False
    has_router = True


class Nuxt(Routed):
    """The engine for Nuxt."""

    name = "nuxt"
    title = "Nuxt"
    hints = ("/_nuxt/", "data-n-head")
    evidence = regex(r"<(?:script|link)\b[^<>]*/_nuxt/|<html\b[^<>]*\sdata-n-head")


class SvelteKit(Routed):
    """The engine for SvelteKit."""

    name = "sveltekit"
    title = "SvelteKit"
    hints = ("_app/immutable/", "data-sveltekit-")
    evidence = regex(r"<link\b[^<>]*_app/immutable/|<body\b[^<>]*\sdata-sveltekit-")


class Docusaurus(Routed):
    """The engine for Docusaurus, from version 2."""

    name = "docusaurus"
    title = "Docusaurus"
    hints = ("Docusaurus v",)
    evidence = regex(generator("Docusaurus v"))


class Gatsby(Routed):
    """The engine for Gatsby."""

    name = "gatsby"
    title = "Gatsby"
    hints = ("Gatsby ", "gatsby")
    evidence = regex(generator(r"Gatsby \d") + r"""|<div id=["']?___gatsby|\bgatsby-global-css\b""")


class VuePress(Routed):
    """The engine for VuePress."""

    name = "vuepress"
    title = "VuePress"
    hints = ("VuePress ",)
    evidence = regex(generator(r"VuePress \d"))


class Gridsome(Routed):
    """The engine for Gridsome."""

    name = "gridsome"
    title = "Gridsome"
    hints = ("Gridsome v",)
    evidence = regex(generator("Gridsome v"))


class Rspress(Routed):
    """The engine for Rspress."""

    name = "rspress"
    title = "Rspress"
    hints = ("Rspress v",)
    evidence = regex(generator("Rspress v"))


class ReactRouter(Routed):
    """The engine for Remix and for React Router, which it became."""

    name = "react-router"
    title = "Remix or React Router"
    hints = ("entry.client-",)
    evidence = regex(r"<link\b[^<>]*/entry\.client-[\w-]+\.js")


class Angular(Routed):
    """The engine for pages that Angular has rendered on the server."""

    name = "angular"
    title = "Angular"
    hints = ("ng-server-context",)
    evidence = regex(r"<[\w-]+\s[^<>]*\bng-server-context=")


ROUTED = (
    *(Nuxt(), SvelteKit(), Docusaurus(), Gatsby(), VuePress()),
    *(Gridsome(), Rspress(), ReactRouter(), Angular()),
)
