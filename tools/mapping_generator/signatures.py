"""Asking the compiler where a call or member that CUDA accepts fails once renamed."""

import re
from collections.abc import Iterator

from porter.tables import Row
from tools.mapping_generator.declarations import Declarations, Signature, errors_by_line, includes
from tools.mapping_generator.declarations import parse as parse_unit
from tools.mapping_generator.headers import Rocm


class _Unportable(Exception):
    """A parameter's type has no HIP twin. The type's own row tells the user."""


def _renamed(text: str, rows: dict[str, Row]) -> str:
    def rename(word: re.Match[str]) -> str:
        row = rows.get(word[0])
        if row and (row.status == "none" or row.since):
            raise _Unportable
        return row.hip if row else word[0]

    return re.sub(r"\w+", rename, re.sub(r"\b(?:struct|enum|union) ", "", text))


def _call(hip: str, signature: Signature, rows: dict[str, Row]) -> str:
    types = [_renamed(each, rows) for each in signature.types]
    parameters = ", ".join(f"Same<{each}> a{at}" for at, each in enumerate(types))
    arguments = ", ".join(f"a{at}" for at in range(len(types)))
    result = _renamed(signature.result, rows)
    return f"({parameters}) -> Same<{result}> {{ return {hip}({arguments}); }}"


def failing_calls(
    cuda: Declarations, rows: dict[str, Row], rocm: Rocm
) -> Iterator[tuple[Row, Signature]]:
    """Each signature, of any CUDA release, that the row's HIP function cannot be called with."""
    prelude = includes([*rocm.headers]) + "template <class T> using Same = T;\n"
    probes: list[tuple[Row, Signature]] = []
    lines: list[str] = []
    for row in rows.values():
        is_ported = row.status != "none" and not row.since
        plain = is_ported and row.hip in rocm.oldest and "::" not in row.hip
        for signature in cuda[row.cuda].signatures if plain and row.cuda in cuda else ():
            try:
                call = _call(row.hip, signature, rows)
            except _Unportable:
                continue
            lines.append(f"__host__ __device__ inline auto probe{len(lines)}{call}\n")
            probes.append((row, signature))
    errors = errors_by_line(parse_unit(prelude + "".join(lines), rocm.options, bodies=True))
    first = prelude.count("\n") + 1
    return (probe for line, probe in enumerate(probes, first) if line in errors)


def missing_members(
    cuda: Declarations, rows: dict[str, Row], rocm: Rocm
) -> Iterator[tuple[str, str]]:
    """Each struct that has a HIP twin, with each member that the twin lacks."""
    for name, row in sorted(rows.items()):
        if name not in cuda or row.hip not in rocm.oldest or re.search(r"::|_st$|_v\d$", name):
            continue
        twin = rocm.oldest.resolved(row.hip)
        # HIP's vectors inherit their members, so none is listed.
        if "HIP_vector_type" not in twin.canonical:
            ours = {member.partition(".")[0] for member in cuda.resolved(name).fields}
            for member in sorted(ours.difference(twin.fields)):
                if not re.match("reserved|pad", member):
                    yield name, member


def typedefs_for_tags(
    cuda: Declarations, rows: dict[str, Row], rocm: Rocm
) -> Iterator[tuple[str, str]]:
    """Each tag whose twin cannot follow `struct`, `union` or `enum`, with the twin's own tag."""
    tags = [
        row
        for name, row in sorted(rows.items())
        if name in cuda and cuda[name].canonical == name
        if row.hip in rocm.oldest and "::" not in row.hip
    ]
    own_tags = [rocm.oldest.resolved(row.hip).canonical for row in tags]
    names = sorted({row.hip for row in tags} | set(filter(str.isidentifier, own_tags)))
    probes = [(name, keyword) for name in names for keyword in ("struct", "union", "enum")]
    prelude = includes(rocm.headers)
    text = "".join(f"using T{at} = {word} ::{name};\n" for at, (name, word) in enumerate(probes))
    errors = errors_by_line(parse_unit(prelude + text, rocm.options))
    first = prelude.count("\n") + 1
    real = {name for line, (name, _) in enumerate(probes, first) if line not in errors}
    for row, own in zip(tags, own_tags, strict=True):
        if row.hip not in real and not row.cuda.endswith("_t"):
            yield row.cuda, own if own in real else ""
