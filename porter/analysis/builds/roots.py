"""The variables of a script that hold the toolkit's root, and the paths that are made of them."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import dropwhile

from porter.analysis.builds import toolkit
from porter.analysis.builds.dialects import ROCM_PATH
from porter.buildfiles.graphs import Search
from porter.buildfiles.script import Statement
from porter.buildfiles.script_variables import ScriptVariables, words_of
from porter.buildfiles.variables import Words, any_word
from porter.buildfiles.words import sole_reference

_ALTERS_FILES = re.compile(
    r"[@+-]*(?:(?:/usr)?/bin/)?(?:rm|rmdir|shred|mv|unlink|ln|chown|chmod|\$\(RM\))"
)
_RUNS_OTHERS = re.compile(
    r"[@+-]*(?:.*/)?(?:docker|podman|ssh|(?:ba)?sh|su|env|xargs|chroot|eval|srun)"
)
_MAY_NAME_TOOLKIT = any_word(r"(?i).*(?:cuda|rocm_path|hpc_sdk)")


class ToolkitRoots:
    """`rocm` is how the script refers to ROCm's root."""

    def __init__(self, variables: ScriptVariables, rocm: str) -> None:
        self._variables, self._rocm = variables, rocm
        self._is_root = Search(self._is_root_itself, self._aliases)
        self._include_folders: dict[str, bool] = {}

    def in_rocm(self, text: str) -> tuple[str, list[str]]:
        """As `toolkit.in_rocm`."""
        return toolkit.in_rocm(text, self._rocm, self._stands_for)

    def _stands_for(self, reference: str) -> str | None:
        name = sole_reference(reference) or ""
        if not self._is_root(name):
            return None
        return reference if self._variables.is_set(name) else self._rocm

    def _is_root_itself(self, name: str) -> bool:
        if not self._variables.is_set(name):
            return bool(toolkit.ROOT_NAME.fullmatch(name)) and len(name) > len("CUDA")
        return name != ROCM_PATH and any(self._variables.value_summaries(name, _has_root_value))

    def _aliases(self, name: str) -> set[str]:
        if name == ROCM_PATH:
            return set()
        return set().union(*self._variables.value_summaries(name, _whole_references))

    def _marked(self, text: str) -> str:
        """`text` with a zero character for each root."""
        return toolkit.in_rocm(text, "\0", lambda written: self._stands_for(written) and "\0")[0]

    def is_include_folder(self, folder: str) -> bool:
        if folder not in self._include_folders:
            name = sole_reference(folder) or ""
            paths = [p for s in self._variables.value_summaries(name, _include_paths) for p in s]
            self._include_folders[folder] = any(
                re.fullmatch(r'"?\0"?/include/?"?', self._marked(path)) for path in (folder, *paths)
            ) or ("CUDA" in folder and f"{self._rocm}/include" in paths)
        return self._include_folders[folder]

    @cached_property
    def is_altered(self) -> bool:
        """Whether any script of the group removes, moves or links a file of the toolkit."""
        return any(map(self._lead_into_toolkit, self._variables.summaries(_altered_files)))

    def is_altered_by(self, command: Statement) -> bool:
        return self.is_altered and self._lead_into_toolkit(_altered_files([command]))

    def _lead_into_toolkit(self, words: Words) -> bool:
        has = self._variables.graph.has
        return has(words, _MAY_NAME_TOOLKIT) and has(words, self._name_toolkit)

    def _name_toolkit(self, texts: Sequence[str]) -> bool:
        return any("\0" in self._marked(text) for text in texts)


def is_root_value(assignment: Statement) -> bool:
    value = " ".join(assignment.texts).strip("\"'")
    if toolkit.ROOT.fullmatch(value.rstrip("/")):
        return not value.endswith("/") or bool(toolkit.ROOT_NAME.fullmatch(assignment.name))
    if not toolkit.ROOT_NAME.fullmatch(assignment.name):
        return sole_reference(value) == ROCM_PATH
    return bool(
        re.match(r"/|~|\$[({]?HOME\b|[A-Z]:|.*(?:nvcc|NVCC|ROCM_PATH)", value)
        or toolkit.ROOT.search(value)
    )


def _has_root_value(values: list[Statement]) -> bool:
    return any(map(is_root_value, values))


def _whole_references(values: list[Statement]) -> set[str]:
    single = (value.words[0].text for value in values if len(value.words) == 1)
    return set(filter(None, map(sole_reference, single)))


def _include_paths(values: list[Statement]) -> set[str]:
    return {text for value in values for text in value.texts if "/include" in text}


def _altered_files(statements: list[Statement]) -> Words:
    files = []
    for command in (statement for statement in statements if statement.kind == "command"):
        texts = [text for text in command.texts if text != "sudo"]
        # It may be behind another program, as in `docker exec box rm` or `ssh host "rm ..."`.
        if texts and not command.only_prints and _RUNS_OTHERS.fullmatch(texts[0]):
            texts = [part for text in texts for part in text.strip("\"'").split()]
            texts = list(dropwhile(lambda text: not _ALTERS_FILES.fullmatch(text), texts))
        if texts and _ALTERS_FILES.fullmatch(texts[0]):
            files += texts[-1:] if "ln" in texts[0] else texts
        elif not {"-delete", "rm", "rmtree"}.isdisjoint(texts):  # `find`, or any other wrapper
            files += texts
    return words_of(files)
