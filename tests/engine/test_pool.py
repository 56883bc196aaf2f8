import gc
import multiprocessing
import os
import signal

import pytest

from porter.engine.pool import map_on_processes
from porter.errors import PorterError

PATHS = [f"file{number}" for number in range(1000)]


@pytest.mark.parametrize("count", [0, 1, 7, 1000])
def test_each_path_gives_one_result_in_order(count):
    results = map_on_processes(str.upper, PATHS[:count], 3)
    assert list(results) == [path.upper() for path in PATHS[:count]]


def test_a_few_paths_are_worked_on_at_once():
    both = multiprocessing.get_context("fork").Barrier(2)

    def meet(path):
        both.wait(timeout=120)
        return os.getpid()

    assert len(set(map_on_processes(meet, PATHS[:2], 2)) - {os.getpid()}) == 2


def test_a_killed_worker_is_a_clear_error():
    with pytest.raises(PorterError, match="try -j 1"):
        list(map_on_processes(lambda path: signal.raise_signal(signal.SIGKILL), PATHS, 2))


def test_nothing_of_the_caller_is_frozen_meanwhile():
    before = gc.get_freeze_count()
    assert max(gc.get_freeze_count() for _ in map_on_processes(str.upper, PATHS[:4], 2)) <= before
