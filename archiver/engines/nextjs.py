"""Next.js."""

from archiver.engines.engine import Engine
from archiver.regexes import regex


class NextJs(Engine):
    """The engine for Next.js, with either of its routers."""

    name = "nextjs"
    title = "Next.js"
    hints = ("/_next/static/",)
    evidence = regex(r"<(?:script|link)\b[^<>]*/_next/static/")
    has_server = False
    has_router = True
    needs_server = ("API routes and server actions, if it has any",)
