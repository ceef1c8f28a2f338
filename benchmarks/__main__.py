"""Time archiver beside its peers. The report is Markdown on stdout; a missed target exits 1."""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

import pytest

from benchmarks.bench import Bench
from benchmarks.rows import ROWS
from benchmarks.tools import PEERS


def names_among(choices: Collection[str]) -> Callable[[str], list[str]]:
    def read(typed: str) -> list[str]:
        names = [name for name in typed.split(",") if name]
        if set(names) - set(choices):
            raise argparse.ArgumentTypeError(f"choose among {','.join(choices)}")
        return names

    return read


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--only", type=names_among(ROWS), default=ROWS, help=f"some of {','.join(ROWS)}")
    parser.add_argument(
        "--peers", type=names_among(PEERS), default=PEERS, help=f"some of {','.join(PEERS)}, or '' for none"
    )
    parser.add_argument("--runs", type=int, default=3, help="how many runs each median is taken from")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the generated blogs' page counts")
    parser.add_argument("--scratch", help="where to write the copies; the largest row needs 10 GB")
    options = parser.parse_args()

    print(f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}, ", end="")
    print(f"medians of {options.runs}.")
    missed: list[str] = []
    for name in options.only:
        print(f"\n### {name}: {ROWS[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
            bench = Bench(Path(scratch), options.runs, options.scale, options.peers)
            try:
                ROWS[name](bench)
            except pytest.skip.Exception as lack:  # how the lab says that a server is not installed
                print(f"\nNot run: it {lack.msg}.")
            missed += [f"- {name}: {line}" for line in bench.missed]
    if missed:
        print("\n### Missed targets\n", *missed, sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
