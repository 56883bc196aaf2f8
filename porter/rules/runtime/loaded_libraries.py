"""NVIDIA's libraries, loaded by name at run time. Strings stay, so this still asks for them."""

import re
from collections.abc import Iterator

from porter.model import Outcome
from porter.rules import rule
from porter.rules.codes import API_DIFFERS
from porter.unit import Unit

_LOADERS = ("dlopen", "LoadLibrary", "LoadLibraryA", "LoadLibraryW")
_LIBRARY = re.compile(
    r'"(?:[^"]*/)?((?:lib|nv)?(?:cuda|cublas|cufft|curand|cusparse|cusolver|cudnn|nvrtc|nccl|nvidia)'
    r'[\w-]*\.(?:so|dll)[.\d]*)"'
)


@rule(*_LOADERS)
def loaded_libraries(unit: Unit) -> Iterator[Outcome]:
    for call in unit.calls(_LOADERS):
        if library := _LIBRARY.search(unit.source.text_of(call.inside)):
            yield API_DIFFERS.at(
                call.name,
                f"this still loads NVIDIA's `{library[1]}`; load ROCm's library, such as"
                " libamdhip64.so, and look up HIP's names in it",
            )
