"""cuBLAS gives the same bits on each run. rocBLAS may add up with atomics, unless told not to."""

from collections.abc import Iterator

from porter.model import Outcome
from porter.rules import Stage, rule
from porter.rules.codes import API_DIFFERS
from porter.unit import Unit

_CREATORS = ("cublasCreate", "cublasCreate_v2")


@rule(*_CREATORS, stage=Stage.SURVEY)
def blas_atomics(unit: Unit) -> Iterator[Outcome]:
    for call in [] if "cublasSetAtomicsMode" in unit.source.names else unit.calls(_CREATORS)[:1]:
        message = (
            "rocBLAS may use atomics, so that the last bits vary from run to run; if they must"
            " not, call hipblasSetAtomicsMode with HIPBLAS_ATOMICS_NOT_ALLOWED"
        )
        yield API_DIFFERS.at(call.name, message, "note")
