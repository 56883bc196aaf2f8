"""Build scripts of PyTorch extensions. PyTorch runs hipcc on ROCm, but with nvcc's options."""

import posixpath
import re
from collections.abc import Iterator

import libcst as cst

from porter.analysis import pytorch
from porter.analysis.builds import codes as build_codes
from porter.analysis.python import blocks, codes
from porter.analysis.python.builders import Builder, appended, builders, new_item
from porter.analysis.python.flow import Flow
from porter.analysis.python.header_flags import HeaderFlags
from porter.analysis.python.module import PythonModule, argument
from porter.analysis.python.option_sources import leads_by_module, roots
from porter.analysis.python.options import ON_ROCM, OptionLists
from porter.analysis.python.toolkit_home import cuda_home
from porter.languages import SUPPORT_FOLDER
from porter.model import Change, Outcome, requirement
from porter.tables.python import BUILD_OPTIONS
from porter.unit import Unit

Imports = dict[str, list[cst.CSTNode]]

_CUDA_ONLY = {
    "torch.version.cuda": "torch.version.cuda is None on ROCm",
    "torch.cuda.get_device_capability": "on ROCm this is AMD's version, such as (9, 4) for gfx942",
    "torch.cuda.get_arch_list": "on ROCm this lists names such as gfx942",
}


def port_extension(unit: Unit, module: PythonModule) -> Iterator[Outcome]:
    lists = OptionLists(module, ON_ROCM)
    leads = leads_by_module(unit.project).get(unit.path, set())
    outcomes: list[Outcome] = []
    for option in BUILD_OPTIONS:
        prefix = "-l" if option.words == "libraries" else ""
        outcomes += lists.port(roots(module, option, leads), option.words == "nvcc", prefix)
    imports: Imports = {"torch": [*lists.tested]}
    for change, node in cuda_home(module):
        outcomes.append(change)
        imports["torch"].append(node)
    script = next((s for s in pytorch.scripts(unit.project) if s.path == unit.path), None)
    if script and (calls := builders(module)):
        outcomes += _builder_calls(unit, module, script, calls, imports)
    for package, uses in sorted(imports.items()):
        yield from blocks.new_imports(module, package, uses)
    yield from outcomes
    yield from _cuda_only(module)


def _builder_calls(
    unit: Unit, module: PythonModule, script: pytorch.Script, calls: list[Builder], imports: Imports
) -> Iterator[Outcome]:
    project, keep_cuda = unit.project, unit.settings.keep_cuda
    at = module.span(calls[0].call.func)
    if keep_cuda:
        yield requirement(at, "build:torch")
    if pytorch.rests_on_support_folder(project, script, keep_cuda):
        if keep_cuda:
            for_host = pytorch.has_cuda_in_host_code(project, script)
            yield from HeaderFlags(module, unit.path, for_host, imports).outcomes(calls)
        yield from _unshipped_support(unit, module, calls)
    if folders := pytorch.folders_to_translate(project, script):
        for call in (each.call for each in calls if each.is_load):
            yield from _include_paths(module, call, script, folders, imports)


def _unshipped_support(unit: Unit, module: PythonModule, calls: list[Builder]) -> Iterator[Outcome]:
    project, folder = unit.project, posixpath.dirname(unit.path)
    load = next((each.call for each in calls if each.is_load), None)
    if load and pytorch.is_packaged(project, unit.path):
        message = (
            f"this compiles at run time, and an installed package has no {SUPPORT_FOLDER}/;"
            " on ROCm, install it with its extension built, or with `pip install -e`"
        )
        yield codes.NOT_SHIPPED.at(module.span(load.func), message)
    manifest = project.read(posixpath.join(folder, "MANIFEST.in"))
    if not load and manifest is not None and SUPPORT_FOLDER.encode() not in manifest:
        message = f"a source distribution needs {SUPPORT_FOLDER}/ too; name it in MANIFEST.in"
        yield codes.NOT_SHIPPED.at(module.span(calls[0].call.func), message, "note")


def _include_paths(
    module: PythonModule,
    call: cst.Call,
    script: pytorch.Script,
    folders: list[str],
    imports: Imports,
) -> Iterator[Change]:
    """`load` translates no header but those under `extra_include_paths`."""
    given = argument(call, "extra_include_paths", None)
    is_empty = all(
        isinstance(node, cst.List) or module.key(node) in (*module.values, "None")
        for node in Flow(module).into([given] if given else [])
    )
    if not is_empty or any(each.star for each in call.args):
        return
    places = (posixpath.relpath(f"/{folder}", f"/{script.folder}") for folder in folders)
    listed = ", ".join(f"os.path.join(os.path.dirname(__file__), {place!r})" for place in places)
    paths = f"[{listed}] if {ON_ROCM} else []"
    if given:
        edits = appended(module, given, f"({paths})")
    else:
        edits = [new_item(module, call, f"extra_include_paths={paths}")]
    for package in ("os", "torch"):
        imports.setdefault(package, []).append(call)
    reason = "On ROCm, PyTorch must translate these headers, which include its own."
    yield Change(module.span(call.func), reason, edits)


def _cuda_only(module: PythonModule) -> Iterator[Outcome]:
    if not re.search(r"CUDAExtension|\bsetup\(", module.text):
        return
    endings = {name.rpartition(".")[2] for name in _CUDA_ONLY}
    for attribute in (each for each in module.find(cst.Attribute) if each.attr.value in endings):
        cause = _CUDA_ONLY.get(module.qualified(attribute))
        if cause and not module.is_for_one_platform(attribute):
            yield codes.CUDA_ONLY.at(module.span(attribute), f"{cause}; test {ON_ROCM} first")
    for literal in module.find(cst.SimpleString):
        if literal.raw_value == "TORCH_CUDA_ARCH_LIST" and not module.is_for_one_platform(literal):
            message = "on ROCm, PyTorch reads its targets from PYTORCH_ROCM_ARCH"
            yield build_codes.ARCHITECTURE.at(module.span(literal), message, "note")
