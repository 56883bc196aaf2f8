import pytest

from porter.engine.pool import batches, map_on_processes

PATHS = [f"file{number}" for number in range(1000)]


@pytest.mark.parametrize("count", [0, 1, 7, 1000])
def test_batches_hold_each_path_once_and_in_order(count):
    assert [path for batch in batches(PATHS[:count], 2) for path in batch] == PATHS[:count]


def test_batches_shrink_to_single_paths():
    sizes = [len(batch) for batch in batches(PATHS, 2)]
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] > sizes[-1] == 1


def test_results_keep_the_order_of_the_paths():
    assert list(map_on_processes(str.upper, PATHS, 3)) == [path.upper() for path in PATHS]
