"""What a group of scripts does: the values of its variables, and the compilers that it runs.

Conditionals are not decided: a variable stands for all its values at once. Ported and unported
text read alike, so that a file's port does not depend on whether its neighbours are done.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from porter.buildfiles.script import Script, Statement
from porter.buildfiles.words import references, sole_reference

Compiler = Literal["nvcc", "hipcc", "host"]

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
_UNSET: dict[str, Compiler] = {"NVCC": "nvcc", "CC": "host", "CXX": "host", "FC": "host"}
_NO_LINK = frozenset(
    "-c --compile -dc --device-c -E -S -M -MM -ptx --ptx -cubin --cubin -fatbin --fatbin".split()
)
_SOURCE = re.compile(r"(?!-).*\.(cu|hip|c|cc|cpp|cxx|C)[\"']?")
# Make's built-in rules: the program, then the variables that it is given.
_BUILT_IN_RULES = {
    "CC": ("CFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS"),
    "CXX": ("CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS"),
}
# `$(SOURCES:.cu=.o)` and its kin do not pass their variable's words on.
_RENAMES = re.compile(r"\$[({](?:[\w.-]+:[^-=]|(?:pat)?subst \S*\.c|basename |shell (?!echo))")
# As in `$(Q)$(NVCC)`, where `Q` is `@` or nothing.
_QUIET_PREFIX = re.compile(r"\A\$+[({]\w+[)}](?=\$+[({]\w+[)}]\Z|(?:nvcc|hipcc|g\+\+|gcc)\Z)")
_QUERIES = frozenset("--version -V --help -h --list-gpu-arch --list-gpu-code".split())
_DEEPEST = 50


class Expansion(NamedTuple):
    words: list[str]
    variables: set[str]


class CompilerRun(NamedTuple):
    """A command that runs a compiler, which is its word number `head`."""

    command: Statement
    head: int
    compilers: frozenset[Compiler]
    words: list[str]
    variables: set[str]
    sources: list[str]
    has_objects: bool

    @property
    def on_gpu(self) -> bool:
        return "nvcc" in self.compilers or "hipcc" in self.compilers

    @property
    def links(self) -> bool:
        return _NO_LINK.isdisjoint(self.words) and not self.is_query

    @property
    def is_query(self) -> bool:
        return not _QUERIES.isdisjoint(self.command.texts)

    @property
    def compiles(self) -> bool:
        return not self.is_query and (bool(self.sources) or not self.links or not self.has_objects)


class Build:
    def __init__(self, scripts: Sequence[Script]) -> None:
        self.statements = [statement for script in scripts for statement in script.statements]
        self.values: dict[str, list[Statement]] = {}
        for statement in self.statements:
            if statement.kind in ("assignment", "command") and statement.name:
                self.values.setdefault(statement.name, []).append(statement)
        self._compilers: dict[str, frozenset[Compiler]] = {}

    def expand(self, texts: Iterable[str]) -> Expansion:
        """Every word that `texts` may become, in no order, and the variables on the way."""
        found = Expansion([], set())
        pending = list(texts)
        for text in pending:
            if _RENAMES.match(text):
                found.words.extend(["*.o"] if ".o" in text else [])
                continue
            is_call = text.startswith(("$(", "${")) and " " in text
            found.words.extend(re.split(r"[\s,()]+", text) if is_call else [text])
            for name in references(text):
                if name not in found.variables:
                    found.variables.add(name)
                    pending += [w.text for value in self.values.get(name, ()) for w in value.words]
        return found

    def always_has(self, texts: Iterable[str], wanted: Callable[[str], object]) -> bool:
        """Whether some word is `wanted` whichever way the conditionals go."""
        known: dict[str, bool] = {}

        def in_words(texts: Iterable[str], depth: int) -> bool:
            return any(
                wanted(text) or ((name := sole_reference(text)) and in_variable(name, depth + 1))
                for text in texts
            )

        def in_variable(name: str, depth: int) -> bool:
            if name not in known and depth < _DEEPEST:
                known[name] = False
                values = self.values.get(name, [])
                having = [value for value in values if in_words(value.texts, depth)]
                fresh = [value for value in values if not extends(value)]
                known[name] = any(not v.branch and extends(v) for v in having) or (
                    all(value in having for value in fresh)
                    and (len(fresh) > 1 or any(not value.branch for value in fresh))
                )
            return known.get(name, False)

        return in_words(texts, 0)

    def compilers(self, text: str, depth: int = 0) -> frozenset[Compiler]:
        """The compilers that a word may name."""
        text = _QUIET_PREFIX.sub("", text.lstrip("@+-"))
        if match := _GPU_COMPILER.search(text):
            return frozenset({"nvcc" if match[1] == "nvcc" else "hipcc"})
        name = f"{text}()" if f"{text}()" in self.values else sole_reference(text)
        if name is None:
            return frozenset({"host"} if _HOST_COMPILER.fullmatch(text.strip("\"'")) else ())
        if name not in self._compilers and depth < _DEEPEST:
            self._compilers[name] = frozenset()
            values = self.values.get(name, [])
            found = {c for value in values for c in self.program(value, depth + 1)[1]}
            if name in _UNSET and not found:
                found.add(_UNSET[name])
            self._compilers[name] = frozenset(found)
        return self._compilers.get(name, frozenset())

    def program(self, statement: Statement, depth: int = 0) -> tuple[int, frozenset[Compiler]]:
        """Which word of a command or a value is a compiler, and which compilers it may be."""
        for index, word in enumerate(statement.words[:8]):
            if not re.match(r"\w+=", word.text) and (found := self.compilers(word.text, depth)):
                return index, found
            if not _BEFORE_A_PROGRAM.fullmatch(word.text.lstrip("@+-")) or word.text == "$(MAKE)":
                break
        return 0, frozenset()

    @cached_property
    def calls(self) -> list[CompilerRun]:
        calls = []
        for command in self.statements:
            head, compilers = self.program(command) if command.kind == "command" else (0, None)
            if compilers:
                texts = command.texts[head:]
                words, variables = self.expand(texts)
                inputs = [word.text for word in command.inputs]
                automatic = {text[-2:] for text in texts if text.lstrip("$") in "^+?<"}
                if not automatic.isdisjoint(("$^", "$+", "$?")):
                    named = self.expand(inputs).words
                else:
                    named = self.expand(inputs[:1]).words if "$<" in automatic else []
                sources = [word for word in (*words, *named) if _SOURCE.fullmatch(word)]
                has_objects = any(word.endswith((".o", ".obj", ".a")) for word in (*words, *named))
                calls.append(
                    CompilerRun(command, head, compilers, words, variables, sources, has_objects)
                )
        return calls

    @cached_property
    def gpu_variables(self) -> set[str]:
        """The variables that reach the GPU compiler."""
        found = {name for call in self.calls if call.on_gpu for name in call.variables}
        for program, names in _BUILT_IN_RULES.items():
            if self.compilers(f"$({program})") - {"host"}:
                found |= self.expand(f"$({name})" for name in (program, *names)).variables
        named = (
            name for name in self.values if re.search(r"NVCC|GENCODE|^(CUDA|CU|NV)_?FLAGS", name)
        )
        return found | self.expand(f"$({name})" for name in named).variables

    @cached_property
    def host_variables(self) -> set[str]:
        """The variables that reach a compiler that is not the GPU's."""
        found = {name for call in self.calls if "host" in call.compilers for name in call.variables}
        for program, names in _BUILT_IN_RULES.items():
            if "host" in self.compilers(f"$({program})") and (
                program in self.values or not self.compilers("$(CC)") - {"host"}
            ):
                found |= self.expand(f"$({name})" for name in names).variables
        return found


def extends(assignment: Statement) -> bool:
    """Whether an assignment keeps the variable's old words."""
    return assignment.operator.text == "+=" or any(
        assignment.name in references(word.text) for word in assignment.words
    )
