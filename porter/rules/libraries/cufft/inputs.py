"""Real-to-complex transforms, whose input cuFFT keeps and rocFFT may use as scratch memory."""

from collections.abc import Iterator

from porter.model import Outcome
from porter.rules import Stage, rule
from porter.rules.codes import API_DIFFERS
from porter.syntax.masking import words
from porter.unit import Unit

_FORWARD = ("cufftExecR2C", "cufftExecD2Z")


@rule(*_FORWARD, stage=Stage.SURVEY)
def overwritten_inputs(unit: Unit) -> Iterator[Outcome]:
    for call in unit.calls(_FORWARD):
        buffers = {"".join(words(unit.source.code_of(each))[-1:]) for each in call.arguments[1:]}
        if len(buffers) == 2:
            message = (
                "rocFFT may overwrite the input of an out-of-place real transform, which cuFFT"
                " keeps; if it is read again, transform a copy"
            )
            yield API_DIFFERS.at(call.name, message)
