"""A call of each function and operator in CUDA's headers that takes and gives plain values."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from porter.tables.names import built_in_names
from tools.mapping_generator.declarations import Signature, declared_by
from tools.mapping_generator.headers import toolkit_options
from tools.sweeps.model import Case
from tools.sweeps.program import OPERANDS, TYPES

_HEADERS = ("cuda_runtime.h", "cuda_fp8.h", "cuComplex.h", "math_constants.h")
_LEFT_OUT = re.compile(
    r"(?:clock|cuda|__(?:prof|pm\d|nanosleep|cvta)).*"  # no value that two GPUs would share
    r"|printf|__assert\w+|nanf?|r?normf?"  # they take a string or an array
    r"|__(?:barrier|internal|nv_(?!cvt)|builtin|cuda|float_simpl|\w+Atomic[A-Z]).*"
    r"|\w+_(?:impl|internal)"  # these two lines are private
    r"|(?:__)?(?:all|any|ballot)"  # the sweep's GPU has no votes without a mask
)
# They take as many steps as their order.
_BESSEL = re.compile(r"[jy]nf?")
_ALIASES = {
    "cuComplex": "float2",
    "cuFloatComplex": "float2",
    "cuDoubleComplex": "double2",
    "size_t": "unsigned long",
    "__nv_fp8_storage_t": "unsigned char",
    "__nv_fp8x2_storage_t": "unsigned short",
}
_CHOICES = {
    "__nv_saturation_t": ("__NV_NOSAT", "__NV_SATFINITE"),
    "__nv_fp8_interpretation_t": ("__NV_E4M3", "__NV_E5M2"),
}
_QUALIFIERS = re.compile(r"\b(?:const|volatile|struct|enum)\b|[&*]")


def cases(folders: Sequence[Path]) -> list[Case]:
    """With some that only the host can call, which nvcc then refuses."""
    with toolkit_options(folders) as options:
        options.append("-D__CUDA_ARCH__=900")
        declared = declared_by(_HEADERS, options, str(folders[0].resolve()))
    found = [
        case
        for name, declaration in sorted(declared.items())
        if not _LEFT_OUT.fullmatch(name)
        for own in declaration.signatures
        for signature in _with_other_arguments(name, own)
        for case in _calls(name, signature)
    ]
    constants = (n for n in built_in_names() if re.fullmatch(r"CUDART_(?!CB|V\w*N$)\w+", n))
    found += [Case(name, (), ("", "u32"), f"type = put(out[0], {name});") for name in constants]
    return found


def _with_other_arguments(name: str, signature: Signature) -> Iterator[Signature]:
    """The C++ library overloads the mathematical functions, and templates have no signature."""
    yield signature
    if name[0].isalpha() and not name.startswith("atomic") and "double" in signature.types:
        for other in ("float", "int"):
            types = tuple(each.replace("double", other) for each in signature.types)
            yield Signature(signature.result, types, signature.names)
            yield Signature(signature.result, (types[0], *signature.types[1:]), signature.names)
        if name == "pow":
            yield from (
                Signature("double", (x, "int"), signature.names) for x in ("float", "double")
            )


def _plain(type_: str) -> str:
    return " ".join(_QUALIFIERS.sub("", type_).split())


def _value_type(type_: str) -> str:
    return TYPES.get(_ALIASES.get(_plain(type_), _plain(type_)), "")


def _calls(name: str, signature: Signature) -> Iterator[Case]:
    """One for each choice of the enums that it takes."""
    for at, type_ in enumerate(signature.types):
        if choices := _CHOICES.get(_plain(type_)):
            for choice in choices:
                types = (*signature.types[:at], choice, *signature.types[at + 1 :])
                yield from _calls(name, Signature(signature.result, types, signature.names))
            return
    is_known = all(_value_type(type_) or type_.startswith("__NV_") for type_ in signature.types)
    is_void = signature.result == "void"
    if is_known and (is_void or _value_type(signature.result)) and "*" not in signature.result:
        case = _call(name, signature, is_void)
        if 0 < len(case.operands) <= OPERANDS:
            yield case


def _call(name: str, signature: Signature, is_void: bool) -> Case:
    """What a pointer leads to starts as an operand, and is a result afterwards."""
    operands, setup, arguments = list[str](), [], []
    results = ["", "u32"]
    slots = [1, 0] if is_void else [1]
    for type_, parameter in zip(signature.types, signature.names, strict=True):
        plain, variable, given = _plain(type_), "abcde"[min(len(operands), 4)], len(operands)
        if type_.startswith("__NV_") or (parameter == "mask" and "_sync" in name):
            arguments.append(type_ if type_.startswith("__NV_") else "0xffffffff")
            continue
        if parameter == "width" and "shfl" in name:
            arguments.append("8")
            continue
        operands.append("u3" if _BESSEL.fullmatch(name) and not operands else _value_type(type_))
        if "*" in type_ and slots:
            slot = slots.pop(0)
            results[slot] = operands[-1]
            setup.append(
                f"out[{slot}] = in[{given}]; {plain}* {variable} = ({plain}*)(out + {slot});"
            )
        else:
            setup.append(f"{plain} {variable} = get<{plain}>(in[{given}]);")
        arguments.append(variable)
    call = _written(name, arguments, signature)
    statement = f"{call};" if is_void else f"type = put(out[0], {call});"
    shown = (_plain(type_) + "*" * ("*" in type_) for type_ in signature.types)
    label = f"{name}({', '.join(shown)})"
    return Case(label, tuple(operands), (results[0], results[1]), " ".join([*setup, statement]))


def _written(name: str, arguments: list[str], signature: Signature) -> str:
    sign = name.removeprefix("operator")
    if sign == name:
        return f"{name}({', '.join(arguments)})"
    if len(arguments) == 1:
        return f"{sign}a"
    return f"a{sign}" if signature.types[1] in ("int", "const int") else f"a {sign} b"
