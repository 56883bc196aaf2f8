"""How porter's time grows with its input, for each of the shapes in `tools/shapes`.

python -m tools.benchmark_speed --shapes [PATTERN]
"""

import gc
import time
from bisect import bisect_left
from fnmatch import fnmatch
from pathlib import Path

from porter.engine.tree import Wanted, port_tree
from porter.limits import GC_THRESHOLDS
from porter.project.discover import Tree
from porter.settings import Settings
from tools.shapes import builds, includes, python, single_files
from tools.shapes.texts import Files, Shape

SHAPES = {**includes.SHAPES, **single_files.SHAPES, **builds.SHAPES, **python.SHAPES}
MOST_GROWTH = 12


def size(files: Files) -> int:
    return sum(map(len, files.values()))


def cpu_seconds(files: Files, keep_cuda: bool) -> float:
    """Of a port in this process, so that start-up hides nothing."""
    data = {path: text.encode() for path, text in files.items()}
    tree = Tree.of_files(Path("/nonexistent"), data)
    gc.collect()
    start = time.process_time()
    port = port_tree(tree, Settings(jobs=1, keep_cuda=keep_cuda), Wanted(patch=True))
    seconds = time.process_time() - start
    if failures := [f for f in port.findings if f.code in ("internal-error", "limit-exceeded")]:
        raise SystemExit(str(failures[0]))
    return seconds


def growth(shape: Shape, n: int, runs: int, keep_cuda: bool) -> tuple[float, float, float]:
    """The least seconds at size `n` and at ten times the bytes, and their ratio for just that."""
    small = shape(n)
    steps = range(n, 10 * n, max(1, n // 10))
    at = bisect_left(steps, 10 * size(small), key=lambda each: size(shape(each)))
    large = shape(steps[at] if at < len(steps) else 10 * n)
    cpu_seconds(small, keep_cuda)  # loads what this shape needs
    rounds = [(cpu_seconds(small, keep_cuda), cpu_seconds(large, keep_cuda)) for _ in range(runs)]
    short, long = map(min, zip(*rounds, strict=True))
    return short, long, long / short * 10 * size(small) / size(large)


def report_growth(pattern: str, n: int, runs: int, keep_cuda: bool) -> bool:
    """Whether every shape that matches is within `MOST_GROWTH`."""
    gc.set_threshold(*GC_THRESHOLDS)  # as the command does
    ratios = []
    for name in (name for name in SHAPES if fnmatch(name, pattern)):
        short, long, ratio = growth(SHAPES[name], n, runs, keep_cuda)
        ratios.append(ratio)
        verdict = "  too slow" if ratio > MOST_GROWTH else ""
        print(f"{name:44} {short:6.3f} s {long:7.3f} s {ratio:5.1f} times{verdict}", flush=True)
    if not ratios:
        raise SystemExit(f"no shape matches '{pattern}'")
    print(f"{len(ratios)} shapes; ten times the input took at most {max(ratios):.1f} times as long")
    return max(ratios) <= MOST_GROWTH
