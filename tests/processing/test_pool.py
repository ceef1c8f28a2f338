import asyncio
import os
import subprocess
import sys

import pytest

from archiver.processing import pool
from archiver.processing.pool import ProcessDied, ProcessPool, map_in_processes
from tests.lab.copies import crawl
from tests.lab.site import menu

LARGE = pool.INLINE_BYTES + 1
LEAVES_PAGES_OPEN = """
import sys
from archiver import Archive
from archiver.processing import pool
pool.INLINE_BYTES = 0  # so that other processes do the reading
pages = Archive(sys.argv[1]).pages()
print(next(pages).path)
"""


def in_processes(function, jobs):
    return list(map_in_processes(function, jobs, lambda _: LARGE))


def test_jobs_and_results_larger_than_a_pipe_come_back_in_order():
    jobs = [letter * 3_000_000 for letter in "abcdefghi"]
    assert in_processes(str.upper, jobs) == [job.upper() for job in jobs]


def test_a_job_that_ends_its_process_is_named():
    with pytest.raises(ProcessDied) as died:
        in_processes(os._exit, [7])
    assert died.value.args == (7,)


def test_the_error_of_a_job_is_raised_here():
    with pytest.raises(ValueError, match="many"):
        in_processes(int, ["1", "many"])


@pytest.mark.parametrize("executable", [None, "", "/no/python", "false"])
def test_the_work_is_done_here_if_no_process_starts(monkeypatch, executable):
    async def in_a_pool():
        async with ProcessPool() as processes:
            return await processes.run(LARGE, os.getpid)

    monkeypatch.setattr(sys, "executable", executable)
    assert in_processes(int, "123") == [1, 2, 3]
    assert asyncio.run(in_a_pool()) == os.getpid()


def test_a_loop_of_small_calls_comes_to_use_a_process():
    async def first_other_process():
        async with ProcessPool(inline_seconds=0) as processes:
            for _ in range(5_000_000):
                if (pid := await processes.run(1, os.getpid)) != os.getpid():
                    break
        return pid

    assert asyncio.run(first_other_process()) != os.getpid()


def test_a_program_that_leaves_the_pages_unfinished_ends(serve, tmp_path):
    crawl(serve(menu({f"/{number}": str(number) for number in range(100)})), tmp_path)
    command = [sys.executable, "-c", LEAVES_PAGES_OPEN, tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout, result.stderr) == (0, "index.html\n", "")
