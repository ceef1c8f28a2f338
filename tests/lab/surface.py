"""The public surface of the `archiver` that is imported, as one-line statements that can be compared.

To list a release, run this file on a checkout of it:

    PYTHONPATH=RELEASE python -P tests/lab/surface.py > tests/fixtures/release-N.txt
"""

import ast
import dataclasses
import inspect
import io
import json
import sys
import tempfile
import typing
from contextlib import chdir, redirect_stderr, redirect_stdout
from enum import Enum
from pathlib import Path
from unittest import mock

import respx

import archiver
from archiver import limits
from archiver.terminal.app import COMMANDS, load
from tests.lab.site import Reply, leaf, link, moved, page, png, serving

ELASTICSEARCH = "http://127.0.0.1:9"
# SITE stands for the test site's URL. Between them, these leave no list of objects empty.
FIRST_RUN = ("SITE --retries 0 --exclude /skipped --json",)
AFTER_A_CHANGE = (
    "--update --prune --json",
    "status --json",
    "why /old --json",
    "verify --json",
    "rebuild --json",
    "changes --json",
    "changes --runs --json",
    "changes /a/ --json",
    "search apple --json",
    *(f"links --{query} --json" for query in ("to /a/", "from /", "broken", "orphans", "external")),
    *(f"links --{query} --json" for query in ("redirects", "tree")),
    "report --json",
    "find SITE --retries 0 --json",
    "config --json",
    "export site --output site --json",
    "export redirects --format nginx --output rules --json",
    "export redirects --format json",
    "export warc --output a.warc.gz --json",
    "export wacz --output a.wacz --json",
    "export jsonl --output a.jsonl --json",
    "export jsonl",
    "export graph --output a.csv --json",
    f"export elasticsearch --url {ELASTICSEARCH} --index site --json",
    "export neo4j --url bolt://127.0.0.1:9 --json",
    "--version",
    "--no-such-flag",
    "SITE",
    "SITE --target-folder limited --max-files 1",
    "status --target-folder nowhere",
)


def python_api(known_as):
    """Names, signatures and fields. `known_as` gives the path under which to list a class that has moved."""
    pending, seen = [], set()

    def label(kind):
        return known_as.get(kind, f"{kind.__module__}.{kind.__qualname__}")

    def classes_in(subject, annotation):
        if isinstance(annotation, type) and annotation.__module__.startswith("archiver"):
            pending.append(annotation)
            yield f"{subject} uses {label(annotation)}"
        for argument in annotation if isinstance(annotation, list) else typing.get_args(annotation):
            yield from classes_in(subject, argument)

    def function(subject, member):
        yield f"function {subject}{' is async' * inspect.iscoroutinefunction(member)}"
        for position, parameter in enumerate(_parameters(member)):
            if parameter.kind is parameter.VAR_KEYWORD:
                yield f"function {subject} takes **options"
                continue
            yield f"function {subject} takes {parameter.name}"
            if parameter.kind is not parameter.KEYWORD_ONLY:
                yield f"function {subject} takes {parameter.name} at position {position}"
            if parameter.default is parameter.empty:
                yield f"function {subject} requires {parameter.name}"
            else:
                yield f"function {subject} takes {parameter.name}={parameter.default!r}"
        for name, annotation in _annotations(member).items():
            yield from classes_in(f"function {subject} {name}", annotation)

    def members(kind):
        subject = label(kind)
        yield f"class {subject}"
        if issubclass(kind, Enum):
            yield from (f"enum {subject}.{member.name} = {member.value!r}" for member in kind)
        if issubclass(kind, Exception):
            yield from (f"exception {subject} is a {base.__name__}" for base in kind.__mro__[1:-2])
            yield f"exception {subject} exits {kind.exit_code}"
        if dataclasses.is_dataclass(kind) or issubclass(kind, tuple):
            for name, annotation in _annotations(kind).items():
                yield f"attribute {subject}.{name}"
                yield from classes_in(f"attribute {subject}.{name}", annotation)
        for name, member in inspect.getmembers(kind):
            if name.startswith("_") and (name != "__init__" or kind is not archiver.Archive):
                continue
            if isinstance(member, property):
                yield f"attribute {subject}.{name}"
            elif inspect.isfunction(member):
                yield from function(f"{subject}.{name}", member)

    for name in archiver.__all__:
        value = getattr(archiver, name)
        yield f"name archiver.{name}"
        if inspect.isfunction(value):
            yield from function(f"archiver.{name}", value)
        elif isinstance(value, Enum):
            yield f"name archiver.{name} = {value.value!r}"
        yield from classes_in(f"name archiver.{name}", value)
    while pending:
        if (kind := pending.pop()) not in seen:
            seen.add(kind)
            yield from members(kind)


def _imported_by(nodes):
    names = {}
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            exec(ast.unparse(node), names)
    return names


def _annotations(subject):
    """They may name what the module imports only for type checkers."""
    module = sys.modules[subject.__module__]
    blocks = [node for node in ast.parse(inspect.getsource(module)).body if isinstance(node, ast.If)]
    hidden = _imported_by(node for block in blocks for node in block.body)
    return typing.get_type_hints(subject, localns=vars(module) | hidden)


def _parameters(function):
    """Where `**options` only goes on to an imported function of the same name, that function's keywords."""
    own = inspect.signature(function).parameters
    if "options" not in own or own["options"].kind is not inspect.Parameter.VAR_KEYWORD:
        return list(own.values())
    body = ast.parse(inspect.getsource(function).strip()).body[0].body
    if (target := _imported_by(body).get(function.__name__)) is None:
        return list(own.values())
    further = [each for each in inspect.signature(target).parameters.values() if each.name not in own]
    return [*list(own.values())[:-1], *(each for each in further if each.kind is each.KEYWORD_ONLY)]


def command_line():
    """Every command's flags and arguments."""
    for name in COMMANDS:
        yield f"command {name}"
        parameters = load(name).params
        arguments = [each for each in parameters if each.param_type_name == "argument"]
        for parameter in parameters:
            if parameter in arguments:
                spellings, form = [f"argument {arguments.index(parameter) + 1}"], ""
            else:
                spellings = parameter.opts + parameter.secondary_opts
                form = " alone" if parameter.is_flag else " with a value"
            for spelling in spellings:
                yield f"command {name} takes {spelling}{form}"
                if parameter.multiple or parameter.nargs == -1:
                    yield f"command {name} takes {spelling} many times"
            if parameter.required:
                yield f"command {name} requires {spellings[0]}"


def outputs():
    """The exit codes and JSON keys of real commands, which write to the working folder."""
    with serving(_routes()) as site:
        yield from _run_each(FIRST_RUN, site)
        site.routes |= {"/a/": page("apple pie"), "/moves": moved("/new"), "/new": leaf("moves")}
        del site.routes["/goes"]
        with respx.mock(base_url=ELASTICSEARCH) as router, mock.patch("neo4j.GraphDatabase.driver") as driver:
            _stand_in_for_servers(router, driver)
            yield from _run_each(AFTER_A_CHANGE, site)
    for error in (KeyboardInterrupt, BrokenPipeError):
        with redirect_stdout(mock.Mock(**{"write.side_effect": error})), redirect_stderr(io.StringIO()):
            code = archiver.run(None, ["status"])
        yield f"run `status` exits {code} on {error.__name__}"


def _routes():
    paths = ("/a/", "/old", "/dead", "/fails", "/skipped", "/goes", "/moves", "/x/", "/deep")
    front = "".join(link(path, "page") for path in (*paths, "http://127.0.0.2:9/"))
    return {
        "/": page(front + '<img src="/p.png">', '<title>Front</title><meta name="author" content="A">'),
        "/a/": page("apple"),
        "/old": moved("/a/"),
        "/fails": Reply(status=500),
        "/goes": leaf("goes"),
        "/moves": leaf("moves"),
        "/deep": page(link("/" + "x" * limits.URL_LENGTH, "past a limit on input")),
        **{"/x" * depth + "/": page(link("x/", "deeper")) for depth in range(1, 40)},
        "/p.png": png(),
        "/orphan": leaf("orphan"),
        "/sitemap.xml": Reply(b"<urlset><url><loc>http://HOST/orphan</loc></url></urlset>", "text/xml"),
    }


def _stand_in_for_servers(router, driver):
    def accept_all(request):
        items = [{"index": {"status": 201}} for _ in request.content.splitlines()[::2]]
        return respx.MockResponse(json={"items": items})

    router.get("/site/_mapping").respond(404, json={"error": "no such index"})
    router.post("/site/_bulk").mock(side_effect=accept_all)
    router.route().respond(json={"deleted": 0})
    driver.return_value.execute_query.return_value.records = []


def _run_each(commands, site):
    for command in commands:
        out = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
        with redirect_stdout(out), redirect_stderr(io.StringIO()) as messages:
            code = archiver.run(None, command.replace("SITE", site.url).split())
        yield f"run `{command}` exits {code}"
        if "json" in command:
            printed = out.buffer.getvalue().decode()
            assert printed, f"{command}: {messages.getvalue()}"
            first, _ = json.JSONDecoder().raw_decode(printed)
            yield from (f"run `{command}` prints {key}" for key in _keys(first))


def _keys(value, path=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from _keys(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(inner, f"{path}[]")


if __name__ == "__main__":
    print(f"Listing {Path(archiver.__file__).parent}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        statements = {*python_api({}), *command_line(), *outputs()}
    print(*sorted(statements), sep="\n")
