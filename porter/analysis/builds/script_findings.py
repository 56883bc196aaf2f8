"""What is left for a person in a Makefile or a shell script."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from porter.analysis.builds import codes
from porter.analysis.builds.architectures import NVIDIA_ARCHITECTURE
from porter.buildfiles import relocatable
from porter.buildfiles.build import Build, CompilerRun, sources_in
from porter.buildfiles.script import Statement
from porter.buildfiles.variables import any_word
from porter.buildfiles.words import Word
from porter.model import Remark
from porter.tables.builds import TOOLS

_ONLY_FOR_NVCC = re.compile(
    r"-arch=(?:sm|compute)_|-gencode|--generate-code|-Xptxas|-+use_fast_math"
)
_NVCC_CALL = re.compile(r"[\"']?(?:[\w./-]*/)?nvcc +(?:-|\S+\.cu\b)")
_TARGETS_NVIDIA = any_word(r".*(?:cuda-gpu-arch|offload-arch=sm_)")
_PACKAGE = re.compile(r"(?:cuda|cudart|cublas|cufft|curand|cusolver|cusparse|nvrtc)(?:-|$)")


@cache
def tool_advice() -> dict[str, str]:
    return {name: row.advice for row in TOOLS for name in row.programs}


def findings(
    statements: list[Statement], build: Build, architectures: set[str]
) -> Iterator[Remark]:
    uses_nvcc = build.runs_gpu_compiler
    for statement in statements:
        if statement.only_prints or not statement.words:
            continue
        yield from _tools(statement)
        first, call = statement.words[0], build.call_of(statement)
        if call and call.is_query and "nvcc" in call.compilers:
            message = "hipcc answers in its own words and numbers; check whatever reads this output"
            yield codes.TOOL.at(statement.words[call.head].span, message)
        elif remarks := [*_beyond_any_compiler(statement, call)]:
            yield from remarks
        elif not call and (hint := hidden_nvcc(statement)):
            message = "porter cannot tell how this command runs nvcc; give it hipcc and its options"
            yield codes.UNTRANSLATED.at(hint.span, message)
        elif statement.kind == "setting" and statement.name == "CC":
            if "nvcc" in build.programs.of_command(statement)[1]:
                message = "hipcc becomes another build's C compiler; give that build cc, or -x c"
                yield codes.UNTRANSLATED.at(first.span, message)
        elif statement.kind == "test" and uses_nvcc:
            for word in statement.words:
                if NVIDIA_ARCHITECTURE.fullmatch(word.text):
                    message = (
                        f"this test is for {word.text}, but the targets now come from HIP_ARCH"
                    )
                    yield codes.ARCHITECTURE.at(word.span, message)
        elif uses_nvcc and _is_stale_architecture(statement, architectures):
            message = f"{statement.name} no longer chooses the GPU; set HIP_ARCH to do that"
            yield codes.ARCHITECTURE.at(first.span, message)
        yield from _cmake_settings(statement)


def findings_with_wrapper(statements: list[Statement], build: Build) -> Iterator[Remark]:
    """Those that remain when `porter_support/bin/nvcc` takes nvcc's place."""
    for statement in statements:
        if statement.words and not statement.only_prints:
            yield from _tools(statement)
            yield from _beyond_any_compiler(statement, build.call_of(statement))


def _beyond_any_compiler(statement: Statement, call: CompilerRun | None) -> Iterator[Remark]:
    first = statement.words[0]
    if call and not call.on_gpu and call.has_source(_names_cuda_source):
        if call.has(_TARGETS_NVIDIA):
            message = "this command builds CUDA with clang; run hipcc --offload-arch instead"
            yield codes.UNTRANSLATED.at(first.span, message)
    elif first.text in ("module", "ml", "spack"):
        for word in statement.words:
            if re.match(r"(?i)(?:cuda|nvhpc)", word.text):
                yield codes.TOOL.at(word.span, f"load ROCm in place of {word.text}")
    elif first.text.endswith("pkg-config") and any(map(_PACKAGE.match, statement.texts)):
        message = "ROCm has no pkg-config files; name its libraries, as in -lamdhip64"
        yield codes.UNTRANSLATED.at(first.span, message)


def _names_cuda_source(texts: Sequence[str]) -> bool:
    return any(source.endswith(".cu") for source in sources_in(texts))


def hidden_nvcc(statement: Statement) -> Word | None:
    """A call of nvcc, or an option that only it takes, in a command whose program is another."""
    if statement.kind != "command" or statement.words[0].text.startswith("-"):
        return None
    for word, following in zip(statement.words, [*statement.texts[1:], ""], strict=True):
        if _ONLY_FOR_NVCC.match(word.text) or _NVCC_CALL.match(f"{word.text} {following}"):
            return word
        name, equals, _ = word.text.partition("=")
        if equals and name.startswith("-") and name in relocatable.spellings():
            return word
    return None


def _is_stale_architecture(statement: Statement, architectures: set[str]) -> bool:
    is_left = statement.kind == "assignment" and statement.name not in architectures
    return is_left and bool(NVIDIA_ARCHITECTURE.fullmatch(statement.words[0].text))


def _cmake_settings(statement: Statement) -> Iterator[Remark]:
    for word in statement.words:
        if re.match(r"-DCMAKE_CUDA_(?!ARCHITECTURES[:=])", word.text):
            message = "the ported project reads CMAKE_HIP_ variables, and needs no compiler path"
            yield codes.UNTRANSLATED.at(word.span, message)


def _tools(statement: Statement) -> Iterator[Remark]:
    for word in statement.words[:4]:
        name = word.text.rpartition("/")[2].strip("\"'")
        name = name.lstrip("@+-") if word is statement.words[0] else name
        if advice := tool_advice().get(name):
            yield codes.TOOL.at(word.span, f"{name} is NVIDIA's: {advice}")
