"""nvcc's options inside CMake's strings, lists and generator expressions."""

import re
from functools import cached_property

from porter.analysis.builds import codes, flags
from porter.analysis.builds.cmake.draft import Draft
from porter.analysis.builds.cmake.scope import CMakeScope
from porter.analysis.builds.libraries import find_library
from porter.buildfiles.cmake_syntax import Command, items, plain
from porter.buildfiles.cmake_variables import assignment
from porter.buildfiles.words import Word
from porter.syntax.masking import run_start

_FOR_NVCC = re.compile(
    r"(?i:NVCC|CUDA\w*_(?:FLAGS|OPTIONS|OPTS))|LANG\w*:[\w,]*CUDA|_CUDA_COMPILER\}"
)
_COMPILER = re.compile(r"\$\{(?:CMAKE_CUDA_COMPILER|\w+_NVCC_EXECUTABLE)\}|(?:.*/)?nvcc")
_STRING_OF_OPTIONS = re.compile(r"CMAKE_\w+_FLAGS|COMPILE_FLAGS|LINK_FLAGS")
_CONDITION = r"\$<(?:[^<>:]*|\$<(?:[^<>]|\$<(?:[^<>]|\$<[^<>]*>)*>)*>):"
_EMPTY_EXPRESSION = re.compile(rf"[ ;]?{_CONDITION}(?:SHELL:)?[\s;\"]*>")
_TAKES_OPTIONS = re.compile(
    r"set|list|string|set_\w*propert\w+|(?:target|add)_(?:compile|link)_\w+|add_definitions"
    r"|add_custom_\w+|execute_process|cuda_add_\w+"
)
_HOLDS_LIBRARIES = ("set", "list", "target_link_libraries")
_RUNS = ("add_custom_command", "add_custom_target", "execute_process")
_NO_PAYLOAD = re.compile(r"|PUBLIC|PRIVATE|INTERFACE|BEFORE")
_GAP = " \t\r\n;"
_TARGETS = '"--offload-arch=$<JOIN:${CMAKE_HIP_ARCHITECTURES},$<COMMA>>"'


class Options:
    def __init__(self, scope: CMakeScope) -> None:
        self.scope, self.text_of = scope, scope.unit.source.text_of

    def _mentions_nvcc(self, command: Command) -> bool:
        return command.name.startswith("cuda_add") or bool(
            _FOR_NVCC.search(self.text_of(command.span))
        )

    @cached_property
    def _nvcc_variables(self) -> set[str]:
        return self.scope.feeding(self._mentions_nvcc)

    @cached_property
    def _string_variables(self) -> set[str]:
        return self.scope.feeding(lambda c: any(map(_STRING_OF_OPTIONS.match, c.values[:2])))

    @cached_property
    def _overruled(self) -> frozenset[str]:
        """Not line tables: CMake would drop the second `-Xarch_device` that they need."""
        text = " ".join(value for command in self.scope.commands for value in command.values)
        return flags.overruled_in(text) - {flags.LINE_TABLES}

    def port(self, draft: Draft) -> None:
        command = draft.command
        if not _TAKES_OPTIONS.fullmatch(command.name) or "-" not in self.text_of(command.span):
            return
        assigned = assignment(command)
        if command.name in ("list", "string") and not assigned:
            return
        variable = assigned[0] if assigned else ""
        if command.name in _RUNS:
            ranges = _compiler_commands(draft)
        else:
            stop = draft.values.index("CACHE") if "CACHE" in draft.values else len(draft.texts)
            ranges = [range(assigned[1] if assigned else 0, stop)]
        for_nvcc = command.name in _RUNS or self._mentions_nvcc(command)
        for_nvcc = for_nvcc or bool(variable and variable in self._nvcc_variables)
        before = list(draft.texts)
        for indices in ranges:
            self._translate(draft, indices, for_nvcc, variable)
            if command.name in _RUNS:
                _call_clang(draft, indices)
        if draft.texts != before:
            _tidy(draft, assigned)

    def _translate(self, draft: Draft, indices: range, for_nvcc: bool, variable: str) -> None:
        found = [(index, item) for index in indices for item in items(draft.texts[index])]
        texts = [item.text for _, item in found]
        new: dict[int, dict[Word, list[str]]] = {}
        for rewrite in flags.rewrites(texts, for_nvcc, self._overruled):
            index, item = found[rewrite.stop - 1]
            if draft.name in _HOLDS_LIBRARIES and find_library(texts[rewrite.first][2:]):
                continue  # libraries become targets, which know where they are
            if rewrite.advice:
                draft.remarks.append(rewrite.advice.at(draft.command.arguments[index].span))
            if rewrite.words == tuple(texts[rewrite.first : rewrite.stop]):
                continue
            # CMake names the targets itself, and decides whether to compile or to link.
            unwanted = (flags.ARCH,) if draft.name in _RUNS else (flags.ARCH, "-c")
            for other_index, other in found[rewrite.first : rewrite.stop]:
                new.setdefault(other_index, {})[other] = []
            new[index][item] = [word for word in rewrite.words if word not in unwanted]
        names = (i for i, value in enumerate(draft.values) if _STRING_OF_OPTIONS.match(value))
        string_after = next(names, len(draft.texts))
        for index, replacements in new.items():
            if _would_split_expression(draft.texts[index], replacements):
                draft.texts[index] = f'"{_rewritten(draft.texts[index], replacements, ";")}"'
                continue
            separator = self._separator(draft, index, variable, index > string_after)
            draft.texts[index] = _rewritten(draft.texts[index], replacements, separator)

    def _separator(self, draft: Draft, index: int, variable: str, is_string: bool) -> str:
        text = draft.texts[index]
        if not text.startswith('"') or "SHELL:" in text:
            return " "
        if is_string or draft.name == "string" or variable in self._string_variables:
            return " "
        return " " if " " in text and ";" not in text else ";"


def _would_split_expression(argument: str, replacements: dict[Word, list[str]]) -> bool:
    """Whether an unquoted generator expression gains words. CMake would cut it between them."""
    is_whole = argument.startswith("$<") and argument.count("$<") == argument.count(">")
    return is_whole and '"' not in argument and any(len(new) > 1 for new in replacements.values())


def _rewritten(argument: str, replacements: dict[Word, list[str]], separator: str) -> str:
    parts: list[str] = []  # the new text from its end backwards, with none empty
    end = len(argument)
    for item, words in sorted(replacements.items(), reverse=True):
        if item.end < end:
            parts.append(argument[item.end : end])
        end = item.start
        if words:
            parts.append(separator.join(words))
            continue
        # A removed option takes the gap before it, or else the gap after it.
        gap = run_start(argument, end, _GAP)
        opens_string = gap == 1 and argument[0] == '"' and parts and parts[-1].startswith(" ")
        if gap < end and not opens_string:
            end = gap
        elif parts and (rest := parts.pop().lstrip(_GAP)):
            parts.append(rest)
    text = argument[:end] + "".join(reversed(parts))
    while (shorter := _EMPTY_EXPRESSION.sub("", text)) != text:
        text = shorter
    return "" if plain(text).strip(" ;") in ("", "SHELL:") else text


def _tidy(draft: Draft, assigned: tuple[str, int] | None) -> None:
    """Drops a command that no longer does anything, and keeps the shape of one that must stay."""
    values = draft.values
    if assigned:
        name, start = assigned
        rest = [value.strip(" ;") for value in values[start:] if value]
        if rest == [f"${{{name}}}"] or (not rest and draft.name != "set"):
            draft.drop()
        elif not rest or rest[0] in ("CACHE", "PARENT_SCOPE"):
            draft.texts[start] = '""'
    elif draft.name.startswith(("target_", "add_compile", "add_link", "add_definitions")):
        if all(map(_NO_PAYLOAD.fullmatch, values[draft.name.startswith("target_") :])):
            draft.drop()
    elif draft.name.endswith("properties"):
        draft.texts = [text or '""' for text in draft.texts]


def _compiler_commands(draft: Draft) -> list[range]:
    values = draft.values
    starts = [i + 1 for i, v in enumerate(values[:-1]) if v == "COMMAND"]
    return [
        range(
            start,
            next((i for i in range(start, len(values)) if _is_keyword(values[i])), len(values)),
        )
        for start in starts
        if _COMPILER.fullmatch(values[start])
    ]


def _is_keyword(value: str) -> bool:
    return value != "ARGS" and bool(re.fullmatch(r"[A-Z][A-Z_]{3,}", value))


def _call_clang(draft: Draft, indices: range) -> None:
    """CMake's HIP compiler is clang itself, which needs telling what hipcc would guess."""
    texts = draft.texts[indices.start : indices.stop]
    if draft.name == "execute_process":
        message = "this runs nvcc to learn something; clang will not answer in the same way"
        draft.remark(codes.TOOL, indices.start, message)
        return
    has_objects = any(plain(text).endswith((".o", ".a")) for text in texts[1:-1])
    language = "" if has_objects and "-c" not in texts else "-x hip "
    draft.texts[indices.start] = f"${{CMAKE_HIP_COMPILER}} {language}-O3 {_TARGETS}"
