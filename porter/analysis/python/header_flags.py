"""The options that give an extension's sources the headers under CUDA's names, on ROCm.

They are compiler options, since PyTorch would translate the headers of an `include_dirs` folder.
"""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from porter.analysis.python import blocks, codes
from porter.analysis.python.builders import Builder, appended, new_item
from porter.analysis.python.module import PythonModule, argument
from porter.analysis.python.options import ON_ROCM
from porter.languages import FORCED_HEADER, SHADOW_FOLDER
from porter.model import Change, Edit, Outcome, Span, insertion

_REASON = "On ROCm, the sources get CUDA's names from porter's headers."
_COMPILE_ARGS = "extra_compile_args"
_ADDER, _KEYWORD_ADDER = "with_hip_flags", "with_hip_keywords"
_ADDERS = {
    _ADDER: (
        "def with_hip_flags(options, flags, *keys):",
        "\tif not isinstance(options, dict):",
        "\t\treturn [*(options or []), *flags]",
        "\treturn {**options, **{key: [*(options.get(key) or []), *flags] for key in keys}}",
    ),
    _KEYWORD_ADDER: (
        "def with_hip_keywords(keywords, flags, *keys):",
        f'\toptions = with_hip_flags(keywords.get("{_COMPILE_ARGS}") or {{}}, flags, *keys)',
        f'\treturn {{**keywords, "{_COMPILE_ARGS}": options}}',
    ),
}


class _Group(NamedTuple):
    """Calls that share one list of options."""

    scope: blocks.Block
    is_load: bool


class HeaderFlags:
    """`imports` gathers, for each package, the code that comes to need it."""

    def __init__(
        self, module: PythonModule, path: str, for_host: bool, imports: dict[str, list[cst.CSTNode]]
    ) -> None:
        self.module, self.for_host, self.imports = module, for_host, imports
        self._folder = posixpath.relpath(f"/{SHADOW_FOLDER}", f"/{posixpath.dirname(path)}")
        self._adders: dict[str, None] = {}

    def outcomes(self, builders: list[Builder]) -> Iterator[Outcome]:
        groups: dict[_Group, list[Builder]] = {}
        for builder in builders:
            scope = blocks.scope_of(self.module, builder.call)
            groups.setdefault(_Group(scope, builder.is_load), []).append(builder)
        for (_, is_load), group in groups.items():
            yield from self._group(group, "hip_jit_flags" if is_load else "hip_header_flags")

    def _group(self, group: list[Builder], flags: str) -> Iterator[Outcome]:
        module, changed = self.module, []
        self._adders = {}
        for builder in group:
            edits = (self._load if builder.is_load else self._extension)(builder.call, flags)
            at = module.span(builder.call.func)
            if edits is None:
                message = "put this call's `**` arguments side by side, and port again"
                yield codes.HEADERS_NOT_GIVEN.at(at, message)
            elif edits:
                changed.append(builder)
                yield Change(at, _REASON, edits)
        if changed:
            place = blocks.common_place(module, [builder.call for builder in changed])
            if lines := self._definitions(place, flags, changed):
                yield blocks.lines_before(module, place, lines, _REASON)

    def _definitions(self, place: blocks.Place, flags: str, group: list[Builder]) -> list[str]:
        module = self.module
        known = set(self._defined_before(place))
        lines = [] if flags in known else self._flags(place, flags, group)
        gap = [""] * (2 if place.block is module.tree else 1)
        for name in self._adders:
            if name not in known:
                lines += gap * bool(lines)
                lines += [x.replace("\t", module.tree.default_indent) for x in _ADDERS[name]]
        follows_code = place.statement is not place.block.body[0] and all(
            line.comment for line in getattr(place.statement, "leading_lines", ())
        )
        return lines and [""] * follows_code + lines + (gap if self._adders else [""])

    def _defined_before(self, place: blocks.Place) -> Iterator[str]:
        for block, statement in blocks.places_around(self.module, place.statement):
            for earlier in block.body[: list[cst.CSTNode](block.body).index(statement)]:
                match earlier:
                    case cst.FunctionDef(name=name):
                        yield name.value
                    case cst.SimpleStatementLine(body=[cst.Assign(targets=[target])]):
                        yield self.module.key(target.target)

    def _flags(self, place: blocks.Place, flags: str, group: list[Builder]) -> list[str]:
        folder = f'os.path.abspath(os.path.join(os.path.dirname(__file__), "{self._folder}"))'
        packages = ["os", "torch"]
        if group[0].is_load:  # which gives its options to the shell as they are
            folder, packages = f"shlex.quote({folder})", [*packages, "shlex"]
        for package in packages:
            self.imports.setdefault(package, []).append(place.statement)
        # Only a compiler for GPU code is told where ROCm's headers are.
        is_chosen_here = blocks.places_around(self.module, group[0].call)[0] == place
        condition = group[0].condition if len(group) == 1 and is_chosen_here else ""
        indent = self.module.tree.default_indent
        return [
            f"{flags} = []",
            f"if {ON_ROCM}{condition and ' and '}{condition}:  # CUDA's names, for HIP",
            f"{indent}hip_headers = {folder}",
            f'{indent}{flags} = [f"-I{{hip_headers}}", "-include",'
            f' f"{{hip_headers}}/{FORCED_HEADER}"]',
        ]

    def _load(self, call: cst.Call, flags: str) -> list[Edit] | None:
        """On ROCm, hipcc gets `extra_cflags` too."""
        module = self.module
        keyword, position = ("extra_cflags", 2) if self.for_host else ("extra_cuda_cflags", 3)
        given, for_both = argument(call, keyword, position), argument(call, "extra_cflags", 2)
        if any(value and flags in module.code(value) for value in (given, for_both)):
            return []
        if given:
            return appended(module, given, flags)
        if any(each.star == "**" for each in call.args):
            return self._through_keywords(call, _ADDER, flags, [keyword])
        return [new_item(module, call, f"{keyword}={flags}")]

    def _extension(self, call: cst.Call, flags: str) -> list[Edit] | None:
        module = self.module
        compilers = ["cxx", "nvcc"] if self.for_host else ["nvcc"]
        given = argument(call, _COMPILE_ARGS, None)
        if isinstance(given, cst.Dict) and len(_items(given)) == len(given.elements):
            return self._into_dictionary(given, flags, compilers)
        if isinstance(given, cst.List | cst.BinaryOperation) and "|" not in module.code(given):
            return [] if flags in module.code(given) else appended(module, given, flags)
        if isinstance(given, cst.Name) and _is_dictionary(module, given) and not self.for_host:
            name = given.value
            merged = f'{{**{name}, "nvcc": {name}.get("nvcc", []) + {flags}}}'
            return [Edit(module.span(given), merged)]
        if given:
            return self._through(given, _ADDER, flags, compilers)
        if any(each.star == "**" for each in call.args):
            return self._through_keywords(call, _KEYWORD_ADDER, flags, compilers)
        # PyTorch appends to each list, so the two must not be one.
        items = ", ".join(f'"{compiler}": [*{flags}]' for compiler in compilers)
        return [new_item(module, call, f"{_COMPILE_ARGS}={{{items}}}")]

    def _into_dictionary(self, given: cst.Dict, flags: str, compilers: list[str]) -> list[Edit]:
        module, edits = self.module, []
        values = _items(given)
        for name in compilers:
            if name in values and flags not in module.code(values[name]):
                edits += appended(module, values[name], flags)
        if missing := [f'"{name}": [*{flags}]' for name in compilers if name not in values]:
            edits.append(new_item(module, given, ", ".join(missing)))
        return edits

    def _through_keywords(
        self, call: cst.Call, adder: str, flags: str, keys: list[str]
    ) -> list[Edit] | None:
        places = [index for index, each in enumerate(call.args) if each.star == "**"]
        first, last = call.args[places[0]].value, call.args[places[-1]].value
        if first is last:
            return self._through(first, adder, flags, keys)
        if places[-1] - places[0] >= len(places):
            return None
        span = Span(self.module.outer_span(first).start, self.module.outer_span(last).end)
        return self._wrapped(span, f"{adder}({{**", "}", adder, [flags, *map(_quoted, keys)])

    def _through(
        self, value: cst.BaseExpression, adder: str, flags: str, keys: list[str]
    ) -> list[Edit]:
        module, served = self.module, self._served(value, flags)
        missing = [_quoted(key) for key in keys if key not in served]
        if not missing or "extra_cflags" in served:
            return []
        if isinstance(value, cst.Call) and module.key(value.func) == adder:
            return [new_item(module, value, ", ".join(missing))]
        return self._wrapped(module.outer_span(value), f"{adder}(", "", adder, [flags, *missing])

    def _served(self, value: cst.BaseExpression, flags: str) -> set[str]:
        """The keys to which an earlier port has added the options."""
        module = self.module
        if isinstance(value, cst.Call) and module.key(value.func) in _ADDERS and value.args:
            keys = {module.code(each.value).strip("\"'") for each in value.args[1:]}
            return keys | self._served(value.args[0].value, flags)
        items = _items(value) if isinstance(value, cst.Dict) else {}
        return {key for key, options in items.items() if flags in module.code(options)}

    def _wrapped(
        self, span: Span, opening: str, closing: str, adder: str, arguments: list[str]
    ) -> list[Edit]:
        self._adders.update(dict.fromkeys((_ADDER, adder)))
        end = f"{closing}, {', '.join(arguments)})"
        return [insertion(span.start, opening), insertion(span.end, end)]


def _is_dictionary(module: PythonModule, name: cst.Name) -> bool:
    values = module.values.get(name.value, [])
    is_parameter = name.value in module.parameters
    return bool(values) and not is_parameter and all(isinstance(v, cst.Dict) for v in values)


def _items(dictionary: cst.Dict) -> dict[str, cst.BaseExpression]:
    """Those whose keys are literals."""
    return {
        item.key.raw_value: item.value
        for item in dictionary.elements
        if isinstance(item, cst.DictElement) and isinstance(item.key, cst.SimpleString)
    }


def _quoted(key: str) -> str:
    return f'"{key}"'
