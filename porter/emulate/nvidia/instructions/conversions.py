"""Moves and conversions."""

from porter.emulate.nvidia.instructions.floats import ROUNDINGS
from porter.emulate.nvidia.instructions.registry import rule
from porter.emulate.nvidia.ptx import size_of
from porter.emulate.nvidia.step import Step, is_float

_TO_WHOLE = tuple(f"{rounding}i" for rounding in ROUNDINGS)


@rule("mov")
def _move(step: Step) -> str:
    (value,) = step.sources()
    return step.write(value)


@rule("cvt")
def _convert(step: Step) -> str:
    if step.take("pack"):
        return _pack_integers(step)
    target, source = step.types
    if target.endswith("x2"):
        return _convert_pair(step, target[:-2], source)
    (value,) = step.sources()
    if is_float(target):
        return step.write(_to_floats(step, target, source, [value])[0], target)
    saturates = step.take("sat")
    if is_float(source):
        value = f"{step.take('ftz')}({value})"
        return step.write(f"to_integer<{target}>({value}, {step.take(*_TO_WHOLE)[:2]})", target)
    return step.write(f"clamp<{target}>({value})" if saturates else value, target)


def _to_floats(step: Step, target: str, source: str, values: list[str]) -> list[str]:
    rounding, whole = step.take(*ROUNDINGS, "rna") or "rn", step.take(*_TO_WHOLE)
    flush, finish, finite = step.take("ftz"), step.take("sat", "relu"), step.flag("satfinite")

    def convert(value: str) -> str:
        if source[0] in "su":
            return f"{finish}(from_integer<{target}>({value}, {rounding}))"
        wide = f"widen({flush if source == 'f32' else ''}({value}))"
        wide = f"whole({wide}, {whole[:2]})" if whole else wide
        narrowed = f"narrow<{target}>({wide}, {rounding}, {finite})"
        return f"{finish}({flush if target == 'f32' else ''}({narrowed}))"

    return [convert(value) for value in values]


def _convert_pair(step: Step, target: str, source: str) -> str:
    """The first of two operands goes into the upper half."""
    values = step.sources()[::-1]
    if source.endswith("x2"):
        source = source[:-2]
        bits = _bits(source)
        values = [f"{source}{{u{bits}({values[0]} >> {shift})}}" for shift in (0, bits)]
    low, high = _to_floats(step, target, source, values)
    return step.write(f"{low}.bits | u32({high}.bits) << {_bits(target)}", f"{target}x2")


def _bits(type_: str) -> int:
    return 8 * size_of(type_) or 8  # the 8-bit formats are named for their fields


def _pack_integers(step: Step) -> str:
    step.take("sat")
    target = step.types[0]
    bits, signed = int(target[1:]), int(target[0] == "s")
    high, low = (
        f"u32(clamp_to({step.read(place, 's32')}, {bits}, {signed}) & {2**bits - 1})"
        for place in (1, 2)
    )
    rest = f" | {step.read(3, 'u32')} << {2 * bits}" if bits < 16 else ""
    return step.write(f"{low} | {high} << {bits}{rest}", "u32")
