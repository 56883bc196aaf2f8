"""The options that are given with a string of CUDA source."""

from collections.abc import Iterator

from porter.analysis.builds import codes
from porter.analysis.python.blocks import new_imports
from porter.analysis.python.compilers import Compilation
from porter.analysis.python.module import PythonModule
from porter.analysis.python.options import ON_ROCM, OptionLists
from porter.model import Change, Outcome
from porter.settings import Settings


def run_time_options(
    module: PythonModule, compilations: list[Compilation], settings: Settings
) -> Iterator[Outcome]:
    if settings.keep_cuda:
        yield from _for_both_vendors(module, compilations)
        return
    lists = OptionLists(module)
    for compilation in compilations:
        # CuPy and PyTorch name the target themselves. A direct call of the compiler does not.
        is_direct = module.key(compilation.call.func) == "nvrtcCompileProgram"
        lists.arch = settings.targets[0].name if is_direct else ""
        yield from lists.port(compilation.options, for_nvcc=True)


def _for_both_vendors(module: PythonModule, compilations: list[Compilation]) -> Iterator[Outcome]:
    """A package that runs on both says which it is on. The others' options stay NVIDIA's."""
    cupy = next((local for local, full, _ in module.imports if full == "cupy"), "cupy")
    tests = {"cupy": f"{cupy}.cuda.runtime.is_hip", "torch": ON_ROCM}
    lists = OptionLists(module)
    for package, test in tests.items():
        lists.test, lists.tested = test, []
        own = (each for each in compilations if _package(module, each) == package)
        outcomes = list(lists.port([o for each in own for o in each.options], for_nvcc=True))
        yield from new_imports(module, package, lists.tested, test.partition(".")[0])
        yield from outcomes
    others = [
        o for each in compilations if _package(module, each) not in tests for o in each.options
    ]
    for outcome in lists.port(others, for_nvcc=True):
        if isinstance(outcome, Change):
            message = "this option stays NVIDIA's; give hipRTC its own, where you call it for AMD"
            yield codes.FLAG.at(outcome.at, message)


def _package(module: PythonModule, compilation: Compilation) -> str:
    return module.qualified(compilation.call.func).partition(".")[0]
