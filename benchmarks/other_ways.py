"""Throughput of --render and --cluster, and what each page costs the coordinator.

python -m benchmarks.other_ways [--pages N] [--rendered-pages N] [--repeats N]
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from archiver.archive import Archive
from benchmarks.copies import missing_from_big_site
from tests.lab.dask_cluster import dask_cluster
from tests.lab.servers import big_site

LATENCY_MS = 10
CONCURRENCY = 32


def cases(pages: int, rendered: int, scheduler: str) -> Iterator[tuple[str, int, dict[str, object]]]:
    yield "one machine", pages, {}
    yield "`--cluster local:2`", pages, {"cluster": "local:2"}
    yield "`--cluster`, two Dask workers", pages, {"cluster": scheduler}
    yield "`--render`", rendered, {"render": True}
    yield "`--render-snapshot --screenshots`", rendered, {"render_snapshot": True, "screenshots": True}
    yield "`--render --cluster`, two Dask workers", rendered, {"render": True, "cluster": scheduler}


def timed(pages: int, options: dict[str, object]) -> tuple[float, float]:
    """Seconds on the clock, and seconds of CPU in this process, which is the coordinator."""
    with big_site(pages, LATENCY_MS) as site, tempfile.TemporaryDirectory() as name:
        folder = Path(name, "copy")
        began, used = time.perf_counter(), time.process_time()
        summary = Archive(folder).crawl(start_urls=[site.url], concurrency=CONCURRENCY, **options)
        spent = time.perf_counter() - began, time.process_time() - used
        if (missing := missing_from_big_site(folder, pages)) or summary.notices:
            raise SystemExit(f"The run with {options} lacks {missing} files. {' '.join(summary.notices)}")
        return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=int, default=4000)
    parser.add_argument("--rendered-pages", type=int, default=60)
    parser.add_argument("--repeats", type=int, default=3, help="the median is shown")
    given = parser.parse_args()
    print("| Run | Pages | Pages a second | Coordinator's CPU a page |\n|---|---|---|---|")
    with dask_cluster(2) as cluster:
        timed(10, {"cluster": cluster.address})  # so that no row pays for the imports
        for label, pages, options in cases(given.pages, given.rendered_pages, cluster.address):
            runs = [timed(pages, options) for _ in range(given.repeats)]
            seconds, cpu = (statistics.median(column) for column in zip(*runs, strict=True))
            print(
                f"| {label} | {pages:,} | {pages / seconds:.1f} | {1000 * cpu / pages:.1f} ms |", flush=True
            )


if __name__ == "__main__":
    main()
