"""The rules by opcode, and by whether an instruction's last type is a floating-point one."""

from collections.abc import Callable

from porter.emulate.nvidia.step import Step

Rule = Callable[[Step], str]

RULES: dict[tuple[str, bool], Rule] = {}


def rule(opcodes: str, floats: bool | None = None) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        for opcode in opcodes.split():
            for on_floats in (False, True) if floats is None else (floats,):
                RULES[opcode, on_floats] = function
        return function

    return register
