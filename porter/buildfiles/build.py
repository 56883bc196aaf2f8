"""What a group of scripts does: the compilers that it runs, and the variables that reach them.

Ported and unported text read alike, so that a file's port does not depend on whether its
neighbours are done.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from porter.buildfiles import relocatable
from porter.buildfiles.programs import Compilers, Programs, leading_words
from porter.buildfiles.script import Script, Statement
from porter.buildfiles.script_variables import ScriptVariables, words_of
from porter.buildfiles.variables import Test, Variables, Words
from porter.model import Span

_NO_LINK = frozenset(
    "-c --compile -dc --device-c -E -S -M -MM -ptx --ptx -cubin --cubin -fatbin --fatbin".split()
)
_SOURCE = re.compile(r"(?!-).*\.(cu|hip|c|cc|cpp|cxx|C)[\"']?")
# Make's built-in rules: the program, then the variables that it is given.
_BUILT_IN_RULES = {
    "CC": ("CFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS"),
    "CXX": ("CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS"),
}
_NAMED_FOR_GPU = re.compile(r"NVCC|GENCODE|^(CUDA|CU|NV)_?FLAGS")
_QUERIES = frozenset("--version -V --help -h --list-gpu-arch --list-gpu-code".split())


def sources_in(texts: Sequence[str]) -> list[str]:
    return list(filter(_SOURCE.fullmatch, texts))


def _names_objects(texts: Sequence[str]) -> bool:
    return any(text.endswith((".o", ".obj", ".a")) for text in texts)


def _stops_before_link(texts: Sequence[str]) -> bool:
    return not _NO_LINK.isdisjoint(texts)


class CompilerRun(NamedTuple):
    """A command that runs a compiler, which is its word number `head`.

    `inputs` are the prerequisites that it names with `$<` or `$^`.
    """

    command: Statement
    head: int
    compilers: Compilers
    words: Words
    inputs: Words
    variables: Variables

    def has(self, test: Test) -> bool:
        return self.variables.has(self.words, test)

    def has_source(self, test: Test) -> bool:
        """`test` must be false of words that are no sources."""
        lists = (self.words, self.inputs)
        return any(self.variables.has(words, test, only_where=sources_in) for words in lists)

    @property
    def on_gpu(self) -> bool:
        return "nvcc" in self.compilers or "hipcc" in self.compilers

    @property
    def has_objects(self) -> bool:
        return self.has(_names_objects) or self.variables.has(self.inputs, _names_objects)

    @property
    def links(self) -> bool:
        return not self.has(_stops_before_link) and not self.is_query

    @property
    def is_query(self) -> bool:
        return _is_query(self.command)

    @property
    def compiles(self) -> bool:
        if self.is_query:
            return False
        has_sources = self.has(sources_in) or self.variables.has(self.inputs, sources_in)
        return has_sources or not self.links or not self.has_objects


class Build:
    """`common` holds more of the group: files that other groups include too."""

    def __init__(self, scripts: Sequence[Script], common: "Build | None" = None) -> None:
        self.paths = frozenset(script.path for script in scripts)
        self._common = common
        self._inputs: dict[Hashable, Words] = {}
        statements = [statement for script in scripts for statement in script.statements]
        self.variables: ScriptVariables = ScriptVariables(
            statements, common.variables if common else None
        )
        self.programs: Programs = Programs(self.variables, common.programs if common else None)

    def call_of(self, command: Statement) -> CompilerRun | None:
        return self._own_calls.get(command.key)

    @cached_property
    def _own_calls(self) -> dict[tuple[str, Span], CompilerRun]:
        commands = (s for s in self.variables.statements if s.kind == "command")
        calls = (self._call(_Commands([command], self._inputs_of(command))) for command in commands)
        return {call.command.key: call for call in calls if call}

    @cached_property
    def calls(self) -> list[CompilerRun]:
        """In the common files, one call stands for all that differ only in plain words."""
        common = map(self._call, self._common._alike if self._common else ())
        return [*self._own_calls.values(), *filter(None, common)]

    @cached_property
    def _alike(self) -> list["_Commands"]:
        groups: dict[Hashable, list[Statement]] = {}
        for command in self.variables.statements:
            if command.kind == "command":
                words = words_of(command.texts)
                kind = _is_query(command), words.passes(_stops_before_link)
                key = leading_words(command), words.references, kind
                groups.setdefault(key, []).append(command)
        return [_Commands(commands, self._all_inputs(commands)) for commands in groups.values()]

    def _inputs_of(self, command: Statement) -> Words:
        """The commands of one rule share them."""
        count = _named_inputs(command)
        key = (command.path, command.inputs[0].start, count) if count else None
        if key not in self._inputs:
            self._inputs[key] = words_of(word.text for word in command.inputs[:count])
        return self._inputs[key]

    def _all_inputs(self, commands: list[Statement]) -> Words:
        lists = set(map(self._inputs_of, commands))
        texts = [text for words in lists for text in words.texts]
        return Words(texts, (name for words in lists for name in words.references))

    def _call(self, commands: "_Commands") -> CompilerRun | None:
        head, compilers = self.programs.of_command(commands.first)
        if not compilers:
            return None
        words, inputs = commands.words_from(head), commands.inputs
        return CompilerRun(commands.first, head, compilers, words, inputs, self.variables.graph)

    @cached_property
    def runs_gpu_compiler(self) -> bool:
        return any(call.on_gpu for call in self.calls)

    @cached_property
    def asks_for_relocatable_code(self) -> bool:
        return any(call.on_gpu and call.has(relocatable.is_requested) for call in self.calls)

    @cached_property
    def gpu_variables(self) -> set[str]:
        """The variables that reach the GPU compiler."""
        names = [name for call in self.calls if call.on_gpu for name in call.words.references]
        for program, given in _BUILT_IN_RULES.items():
            if self.programs.of_variable(program) - {"host"}:
                names += [program, *given]
        return self.variables.graph.reached(names) | self.variables.reached_from(_named_for_gpu)

    @cached_property
    def host_variables(self) -> set[str]:
        """The variables that reach a compiler that is not the GPU's."""
        calls = (call for call in self.calls if "host" in call.compilers)
        names = [name for call in calls for name in call.words.references]
        compilers = self.programs.of_variable
        for program, given in _BUILT_IN_RULES.items():
            if "host" in compilers(program) and (
                self.variables.is_set(program) or not compilers("CC") - {"host"}
            ):
                names += given
        return self.variables.graph.reached(names)

    def serves_only(self, name: str, path: str, on_gpu: bool) -> bool:
        """Whether every call that a variable reaches is in that file, and of that kind."""
        return self._users.get(name, set()) <= {(path, on_gpu)}

    @cached_property
    def _users(self) -> dict[str, set[tuple[str, bool]]]:
        """Two kinds of user are as good as more, so a variable is passed at most twice."""
        users: dict[str, set[tuple[str, bool]]] = {}
        for call in self.calls:
            user, pending = (call.command.path, call.on_gpu), list(call.words.references)
            for name in pending:
                known = users.setdefault(name, set())
                if user not in known and len(known) < 2:
                    known.add(user)
                    pending += self.variables.graph.successors(name)
        return users


class _Commands:
    """Commands that run the same program."""

    def __init__(self, commands: list[Statement], inputs: Words) -> None:
        self._commands, self.first, self.inputs = commands, commands[0], inputs
        self._words: dict[int, Words] = {}

    def words_from(self, head: int) -> Words:
        if head not in self._words:
            texts = (word.text for command in self._commands for word in command.words[head:])
            self._words[head] = words_of(texts)
        return self._words[head]


def _named_inputs(command: Statement) -> int:
    """How many of its rule's prerequisites a command names."""
    automatic = {text[-2:] for text in command.texts if text.lstrip("$") in "^+?<"}
    if not automatic.isdisjoint(("$^", "$+", "$?")):
        return len(command.inputs)
    return 1 if "$<" in automatic and command.inputs else 0


def _is_query(command: Statement) -> bool:
    return not _QUERIES.isdisjoint(command.texts)


def _named_for_gpu(statements: list[Statement]) -> Iterator[str]:
    return (s.name for s in statements if s.is_value and _NAMED_FOR_GPU.search(s.name))
