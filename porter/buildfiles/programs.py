"""Which compilers a word, a variable or a command of a script may stand for."""

import re
from collections.abc import Sequence
from typing import Literal

from porter.buildfiles.graphs import Derived
from porter.buildfiles.script import Statement
from porter.buildfiles.script_variables import ScriptVariables
from porter.buildfiles.words import sole_reference

Compiler = Literal["nvcc", "hipcc", "host"]
Compilers = frozenset[Compiler]

_GPU_COMPILER = re.compile(
    r"(?:^[\"']?|/|:-|(?:which|where|command -v|type -[pP])\s+)(nvcc|hipcc)(?:\.exe)?(?![\w./-])"
)
_HOST_COMPILER = re.compile(
    r"(?:.*[/-])?(?:gcc|g\+\+|cc|c\+\+|CC|clang(?:\+\+)?|mpi(?:cc|cxx|c\+\+|CC|f90|fort)|ic[cx]"
    r"|icp[cx]|gfortran)(?:-[\d.]+)?"
)
_BEFORE_A_PROGRAM = re.compile(
    r"|s?ccache|time|env|exec|eval|srun|sudo|nice|nohup|xargs|timeout|\d+[smh]?"
    r"|if|then|else|do|!|\{|\w+=.*|\$+[({]?\w+[)}]?",
    re.S,
)
_FUNCTION_NAME = re.compile(r"[@+]*[A-Za-z_][\w-]*")
_UNSET: dict[str, Compiler] = {"NVCC": "nvcc", "CC": "host", "CXX": "host", "FC": "host"}
# As in `$(Q)$(NVCC)`, where `Q` is `@` or nothing.
_QUIET_PREFIX = re.compile(r"\A\$+[({]\w+[)}](?=\$+[({]\w+[)}]\Z|(?:nvcc|hipcc|g\+\+|gcc)\Z)")


class Programs:
    def __init__(self, variables: ScriptVariables, common: "Programs | None") -> None:
        self._variables, self._common = variables, common
        self.of_variable: Derived[str, Compilers] = Derived(self._derive, self._needs, frozenset())

    def of_word(self, text: str) -> Compilers:
        text = _bare(text)
        name = self.variable_in(text)
        return self.of_variable(name) if name else _named_by(text)

    def of_command(self, statement: Statement) -> tuple[int, Compilers]:
        """Which word of a command or a value is a compiler, and which compilers it may be."""
        return self.first_in(leading_words(statement))

    def first_in(self, texts: Sequence[str]) -> tuple[int, Compilers]:
        for index, text in enumerate(texts):
            if text and (found := self.of_word(text)):
                return index, found
        return 0, frozenset()

    def variable_in(self, text: str) -> str | None:
        """The variable or shell function that says which program a word is."""
        text = _bare(text)
        if _GPU_COMPILER.search(text):
            return None
        return f"{text}()" if self._variables.is_set(f"{text}()") else sole_reference(text)

    def _values(self, name: str) -> list[tuple[str, ...]]:
        summaries = self._variables.value_summaries(name, _distinct_beginnings)
        return [texts for summary in summaries for texts in summary]

    def _is_inherited(self, name: str) -> bool:
        return self._variables.graph.is_inherited(name) and self._variables.is_set(name)

    def _needs(self, name: str) -> list[str]:
        values = () if self._is_inherited(name) else self._values(name)
        return [other for texts in values for text in texts if (other := self.variable_in(text))]

    def _derive(self, name: str) -> Compilers:
        if self._common and self._is_inherited(name):
            return self._common.of_variable(name)
        found = frozenset(c for texts in self._values(name) for c in self.first_in(texts)[1])
        return frozenset({_UNSET[name]}) if name in _UNSET and not found else found


def leading_words(statement: Statement) -> tuple[str, ...]:
    """The words that may be the program, in their places. Those that cannot are empty."""
    texts = []
    for word in statement.words[:8]:
        text = word.text
        may_be = "$" in text or _FUNCTION_NAME.fullmatch(text) or _named_by(_bare(text))
        texts.append(text if may_be and not re.match(r"\w+=", text) else "")
        if not _BEFORE_A_PROGRAM.fullmatch(text.lstrip("@+-")) or text == "$(MAKE)":
            break
    return tuple(texts)


def host_compilers_in(statement: Statement) -> list[str]:
    """Those that a command or a value starts with, as they are written."""
    texts = (_bare(text).strip("\"'") for text in leading_words(statement))
    return [text for text in texts if _HOST_COMPILER.fullmatch(text)]


def _distinct_beginnings(values: list[Statement]) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(map(leading_words, values)))


def _bare(text: str) -> str:
    return _QUIET_PREFIX.sub("", text.lstrip("@+-"))


def _named_by(text: str) -> Compilers:
    if match := _GPU_COMPILER.search(text):
        return frozenset({"nvcc" if match[1] == "nvcc" else "hipcc"})
    return frozenset({"host"} if _HOST_COMPILER.fullmatch(text.strip("\"'")) else ())


def runs_host_compiler(command: Sequence[str]) -> bool:
    """Whether an expanded command hands a C or C++ source to a host compiler, as nvcc does too."""
    if re.search(r"(?:^| )-+x[ =]?(?:cu|hip)\b", " ".join(command)):
        return False
    compilers = next(filter(None, (_named_by(_bare(word)) for word in command[:3])), frozenset())
    return not compilers.isdisjoint(("host", "nvcc"))
