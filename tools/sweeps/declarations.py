"""Each mapped type's layout and each constant's value, in CUDA's headers and once ported."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from clang.cindex import CursorKind, TypeKind

from porter.emulate.nvidia.compiler import inspect_nvcc, nvidia_target
from porter.project.mode import shadow_flags
from porter.semantic.types import VECTORS
from porter.settings import Settings
from porter.tables import load_tables
from porter.tables.generated import REORDERED_STRUCTS
from porter.tables.names import built_in_names
from porter.toolchain import require_nvcc
from tools.mapping_generator.curated import SOURCES
from tools.mapping_generator.declarations import errors_by_line, listed_members, parse
from tools.mapping_generator.headers import Rocm, toolkit_options
from tools.mapping_generator.members import is_reordered
from tools.sweeps import values
from tools.sweeps.model import Difference
from tools.sweeps.porting import port_text
from tools.sweeps.running import NVIDIA_ARCH

# CUB has only templates, and the others cannot share a unit with the rest.
_LEFT_OUT = ("cub/cub.cuh", "cublas.h")
# As a type, an integer or a handle, and the bits of a number that may have a fraction.
_PROBES = (
    "typedef {1} probe{0};",
    "enum {{ probe{0} = (long long)({1}) }};",
    "enum {{ probe{0} = __builtin_bit_cast(long long, (double)({1})) }};",
)
_NUMBER = re.compile(r"probe(\d+)")


class _Type(NamedTuple):
    size: int
    alignment: int
    members: tuple[str, ...]
    member_types: dict[str, str]


class _Constant(NamedTuple):
    value: int
    enum: str


def toolkit_folders(hip_sdk: Path) -> list[Path]:
    nvcc = inspect_nvcc(require_nvcc(None), nvidia_target(NVIDIA_ARCH), [])
    return [nvcc.host.api_header.parent, hip_sdk / "cuda/include"]


def names() -> list[str]:
    rows = built_in_names()
    mapped = (name for name in rows if rows[name].status in ("same", "differs"))
    return sorted({*filter(str.isidentifier, mapped), *VECTORS, "dim3"})


def differences(
    chosen: Sequence[str], ports: Sequence[Settings], hip_sdk: Path, counts: Counter[str]
) -> Iterator[Difference]:
    """Every name is tried as a type and as a number, and CUDA's headers tell which it is."""
    wanted = [h for source in SOURCES for h in source.cuda_headers if h not in _LEFT_OUT]
    folders = toolkit_folders(hip_sdk)
    ported = [h for h in wanted if (row := load_tables().header(h)) and row.status != "none"]
    present = [h for h in ported if any((folder / h).exists() for folder in folders)]
    start = [f"#include <{header}>" for header in ("cuda_runtime.h", *present)]
    pairs = enumerate(product(chosen, _PROBES))
    lines = {number: probe.format(number, name) for number, (name, probe) in pairs}
    with toolkit_options(folders) as options:
        ours = _read("\n".join([*start, *lines.values()]), options)
    ours = _one_for_each_name(ours)
    counts["types"] += sum(isinstance(each, _Type) for each in ours.values())
    counts["constants"] += sum(isinstance(each, _Constant) for each in ours.values())
    text = [*start, *(f"{lines[n]} {_use(chosen[n // len(_PROBES)], ours[n], n)}" for n in ours)]
    for settings in ports:
        with TemporaryDirectory(prefix="porter-sweep-") as folder:
            port = port_text("\n".join(text), settings, Path(folder))
            flags = shadow_flags(port.file.parent, port.file.name, "") if settings.keep_cuda else []
            options = [*Rocm(hip_sdk).options, f"-iquote{port.file.parent}", *flags]
            theirs = _read(port.file.read_text(), options)
        for line, number in enumerate(ours, len(start) + 1):
            codes = frozenset(f.code for f in port.findings.get(line, ()))
            is_reported = any(f.severity == "error" for f in port.findings.get(line, ()))
            if number in theirs or not is_reported:
                name = chosen[number // len(_PROBES)]
                for each in _compare(name, ours[number], theirs.get(number)):
                    yield each._replace(facts={**each.facts, "on": settings.mode}, warnings=codes)


def _one_for_each_name(found: dict[int, _Type | _Constant]) -> dict[int, _Type | _Constant]:
    """A constant is kept as bits only if it is no whole number."""
    kept = dict(found)
    for number, bits in found.items():
        whole = found.get(number - 1) if number % len(_PROBES) == 2 else None
        if isinstance(bits, _Constant) and isinstance(whole, _Constant):
            is_whole = values.decode(bits.value % 2**64, "f64") == float(whole.value)
            del kept[number if is_whole else number - 1]
    return kept


def _use(name: str, meaning: _Type | _Constant, number: int) -> str:
    """Code that would go wrong if HIP differed, so that porter can warn at the line."""
    if isinstance(meaning, _Constant):
        cast = f"int use{number} = ({meaning.enum}){meaning.value};"
        return cast if meaning.enum.isidentifier() else ""
    return f"struct use{number} {{ char first; {name} second; }};" * (meaning.size > 0)


def _read(text: str, options: Sequence[str]) -> dict[int, _Type | _Constant]:
    unit, found = parse(text, options), dict[int, _Type | _Constant]()
    for error in unit.diagnostics:
        if error.severity == error.Fatal:
            raise SystemExit(f"cannot read the headers: {error}")
    errors = errors_by_line(unit)
    for cursor in _probes(unit.cursor.get_children()):
        number = _NUMBER.fullmatch(cursor.spelling)
        if not number or cursor.location.line in errors:
            continue
        if cursor.kind == CursorKind.ENUM_CONSTANT_DECL:
            found[int(number[1])] = _Constant(cursor.enum_value, _enum_of(cursor))
        elif (type_ := cursor.type.get_canonical()).kind != TypeKind.FUNCTIONPROTO:
            kinds = {each.spelling: _kind(each.type) for each in type_.get_fields()}
            members = tuple(listed_members(type_))
            found[int(number[1])] = _Type(type_.get_size(), type_.get_align(), members, kinds)
    return found


def _probes(cursors: Iterable[Any]) -> Iterator[Any]:
    for cursor in cursors:
        if cursor.kind == CursorKind.TYPEDEF_DECL:
            yield cursor
        elif cursor.kind == CursorKind.ENUM_DECL:
            yield from (c for c in cursor.get_children() if c.kind == CursorKind.ENUM_CONSTANT_DECL)


def _enum_of(probe: Any) -> str:
    named = (each for each in probe.walk_preorder() if each.kind == CursorKind.DECL_REF_EXPR)
    return next((each.type.get_canonical().spelling for each in named), "")


def _kind(type_: Any) -> str:
    """As far as arithmetic on a member can tell."""
    plain = type_.get_canonical()
    if plain.kind == TypeKind.CONSTANTARRAY:
        return f"{_kind(plain.element_type)}[{plain.element_count}]"
    is_compound = plain.kind in (TypeKind.POINTER, TypeKind.RECORD, TypeKind.ENUM)
    return str(plain.kind.spelling if is_compound else plain.spelling.replace("long long", "long"))


def _compare(
    name: str, ours: _Type | _Constant, theirs: _Type | _Constant | None
) -> Iterator[Difference]:
    if isinstance(ours, _Constant) and isinstance(theirs, _Constant):
        if ours.value != theirs.value:
            facts = {"want": ours.value, "got": theirs.value, "enum": ours.enum}
            yield Difference(name, "value", facts)
    elif isinstance(ours, _Type) and isinstance(theirs, _Type):
        yield from _compare_types(name, ours, theirs)
    else:
        yield Difference(name, "build", {})


def _compare_types(name: str, ours: _Type, theirs: _Type) -> Iterator[Difference]:
    if ours.size <= 0:  # it is only ever pointed to
        return
    if ours.size != theirs.size:
        yield Difference(name, "size", {"want": ours.size, "got": theirs.size})
    if ours.alignment != theirs.alignment:
        yield Difference(name, "alignment", {"want": ours.alignment, "got": theirs.alignment})
    if is_reordered(ours.members, theirs.members):
        is_listed = (name, ours.members, theirs.members) in list(REORDERED_STRUCTS)
        yield Difference(name, "order", {"listed": is_listed})
    for member, kind in ours.member_types.items():
        if theirs.member_types.get(member, kind) != kind and not member.startswith("reserved"):
            facts = {"member": member, "want": kind, "got": theirs.member_types[member]}
            yield Difference(name, "type", facts)
