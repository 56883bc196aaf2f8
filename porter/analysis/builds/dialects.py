"""How Make and the shell spell the two variables that a ported script may need."""

from typing import NamedTuple

from porter.buildfiles.includes import ScriptLanguage

ROCM_PATH = "ROCM_PATH"
HIP_ARCH = "HIP_ARCH"


class Dialect(NamedTuple):
    """Templates for a reference, a default that the user can override, and a command's output."""

    language: ScriptLanguage
    reference: str
    default: str
    output: str

    def refer(self, name: str) -> str:
        return self.reference.format(name=name)

    def define(self, name: str, targets: str) -> str:
        value = targets if name == HIP_ARCH else self.output.format("hipconfig --rocmpath")
        return self.default.format(name=name, value=value)


MAKE = Dialect("make", "$({name})", "{name} ?= {value}\n", "$(shell {})")
SHELL = Dialect("shell", "${{{name}}}", "{name}=${{{name}:-{value}}}\n", "$({})")
