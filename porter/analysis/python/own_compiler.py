"""A `setup.py` that finds and runs nvcc by itself. For AMD it finds `porter_support/bin/nvcc`."""

import posixpath
import re
from collections.abc import Iterator

import libcst as cst

from porter.analysis.python import blocks
from porter.analysis.python.module import PythonModule
from porter.languages import SUPPORT_FOLDER
from porter.model import Change, Span, replace, requirement
from porter.unit import Unit

_TOOLKIT = "hip_toolkit"
_HOST_COMPILERS = {"CC": "gcc", "CXX": "g++"}
_NAMES_TOOLKIT = re.compile(r"CUDA_?(?:HOME|PATH|ROOT|DIR|INSTALL_PATH|TOOLKIT\w*)")
_NAMES_COMPILER = ("NVCC", "CUDACXX", "NVCC_PATH")
_FIXED_PLACE = re.compile(r"/(?:usr/local|opt)/cuda[-\d.]*(/[\w/.-]*)?")
# A script may check that these exist. They stay empty, since the host compilers find ROCm's.
_FOLDERS = ("include", "lib", "lib64")
_REASON = f"For AMD, {SUPPORT_FOLDER}/ stands in for the CUDA toolkit."


def port_own_compiler(unit: Unit, module: PythonModule) -> Iterator[Change]:
    hosts = (f"build:host:{name}" for name in _HOST_COMPILERS.values())
    yield requirement(Span(0, 0), "build:setup", "build:nvcc", *hosts)
    strings = module.in_order(module.find(cst.SimpleString))
    if _TOOLKIT not in module.values:
        place = _after_imports(module)
        yield from blocks.new_imports(module, "os", [place.statement])
        lines = _switch(unit, module, {string.raw_value for string in strings})
        yield blocks.lines_before(module, place, lines, _REASON)
    for string in strings:
        fixed = _FIXED_PLACE.fullmatch(string.raw_value)
        is_whole = not isinstance(module.parents[string], cst.ConcatenatedString)
        if fixed and is_whole and not module.is_for_one_platform(string):
            new = f'{_TOOLKIT} + "{fixed[1]}"' if fixed[1] else _TOOLKIT
            if unit.settings.keep_cuda:
                new += f" if {_TOOLKIT} else {module.code(string)}"
            yield replace(module.span(string), new if new == _TOOLKIT else f"({new})", _REASON)


def _after_imports(module: PythonModule) -> blocks.Place:
    body = module.tree.body
    docstrings = int(module.tree.get_docstring() is not None)
    code = (each for each in body[docstrings:] if not blocks.is_import(each))
    return blocks.Place(module.tree, next(code, body[-1]))


def _switch(unit: Unit, module: PythonModule, strings: set[str]) -> list[str]:
    folder = posixpath.relpath(f"/{SUPPORT_FOLDER}", f"/{posixpath.dirname(unit.path)}")
    variables = {name: f'"{compiler}"' for name, compiler in _HOST_COMPILERS.items()}
    variables |= dict.fromkeys(sorted(filter(_NAMES_TOOLKIT.fullmatch, strings)), _TOOLKIT)
    variables |= {name: f'{_TOOLKIT} + "/bin/nvcc"' for name in _NAMES_COMPILER if name in strings}
    lines = [
        f'{_TOOLKIT} = os.path.abspath(os.path.join(os.path.dirname(__file__), "{folder}"))',
        f'os.environ["PATH"] = {_TOOLKIT} + "/bin:" + os.environ["PATH"]',
        f"os.environ.update({', '.join(f'{name}={value}' for name, value in variables.items())})",
    ]
    parts = {part for string in strings for part in string.split("/")}
    for name in _FOLDERS:
        if name in parts and not (name == "include" and unit.settings.keep_cuda):
            lines.append(f'os.makedirs({_TOOLKIT} + "/{name}", exist_ok=True)')
    if not unit.settings.keep_cuda:
        return [f"# {_REASON}", *lines, ""]
    indented = (module.tree.default_indent + line for line in lines)
    test = 'if os.environ.get("USE_HIP") == "1":'
    return [f"# {_REASON}", f"{_TOOLKIT} = None", test, *indented, ""]
