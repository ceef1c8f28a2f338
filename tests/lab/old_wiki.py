"""The wiki and forum of tests/fixtures/wiki-0001.tar.gz, which the first release archived through a proxy.

That release knew neither, so it saved their machinery. It was stopped with job runners still in its queue.
"""

from pathlib import Path
from urllib.parse import urlsplit

from tests.lab.site import NOT_FOUND, Reply, Request, Route, leaf, link, page, png

ORIGIN = "http://wiki.test"
ARCHIVE = Path(__file__).parents[1] / "fixtures" / "wiki-0001.tar.gz"
GENERATOR = '<meta name="generator" content="DokuWiki"/><link rel=icon href="/lib/exe/icon.png">'


def article(name: str, night: int, more: str = "") -> Reply:
    tools = "".join(
        link(f"/doku.php?id={name}&amp;do={tool}", tool) for tool in ("edit", "revisions", "index")
    )
    runner = f'<img src="/lib/exe/taskrunner.php?id={name}&amp;{night}">'
    return page(f"ok-{name}-{night} {more}{tools}{runner}", GENERATOR)


def topic(night: int) -> Reply:
    return Reply(f'<body id="phpbb">ok-topic-{night} <p id="p7">{link("?p=7#p7", "post")}'.encode())


def through_proxy(night: int) -> dict[str, Route]:
    onward = link("/doku.php?id=pears&amp;s[]=tree", "pears") + link(
        "/forum/viewtopic.php?f=2&amp;t=1", "topic"
    )
    routes = {
        "/": article("start", night, onward),
        "/doku.php?id=pears&s[]=tree": article("pears", night),
        "/doku.php?id=pears": article("pears", night),
        "/doku.php?id=start&do=revisions": page(link(f"/doku.php?id=start&amp;rev={night}", "old")),
    }

    def answer(request: Request) -> Reply:
        parts = urlsplit(request.target)
        if parts.path.startswith("/lib/"):
            return png(parts.query)
        if parts.path == "/forum/viewtopic.php":
            return topic(night)
        other = leaf(parts.query) if parts.path == "/doku.php" else NOT_FOUND
        return routes.get(request.target.removeprefix(ORIGIN), other)

    return {"*": answer}
