"""Symbol copies in a build that gives each host thread its own default stream."""

from collections.abc import Iterator

from porter.buildfiles.facts import mentions_macro
from porter.model import Outcome, requirement
from porter.rules import Stage, rule
from porter.unit import Unit

_COPIES = [f"cudaMemcpy{way}Symbol{when}" for way in ("To", "From") for when in ("", "Async")]
_MACRO = "CUDA_API_PER_THREAD_DEFAULT_STREAM"


@rule(*_COPIES, stage=Stage.SURVEY)
def per_thread_stream(unit: Unit) -> Iterator[Outcome]:
    def is_in_build(*words: str) -> bool:
        return all(mentions_macro(unit.project, unit.path, word) for word in words)

    is_asked_for = is_in_build(_MACRO) or is_in_build("stream", "per", "thread")
    if not unit.path.endswith(".c") and (is_asked_for or unit.files.mentioning(_MACRO)):
        yield from (
            requirement(call.name, "runtime:perThreadSymbols") for call in unit.calls(_COPIES)
        )
