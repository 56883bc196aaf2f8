"""Code that an ordinary Linux build leaves out, where a fault does not stop the port."""

import re

from porter.buildfiles.mentions import build_mentions
from porter.project.visible import VisibleFiles
from porter.syntax.directives import Branch
from porter.syntax.expressions import MaybeInt, evaluate

_OTHER_SYSTEMS = re.compile(r"_*(?:WIN32|WIN64|WINDOWS|MSC_VER|APPLE|QNX\w*|ANDROID|CYGWIN)_*")
# The compiler, the system or a toolkit may define these.
_PREDEFINED = re.compile(
    r"_\w*|(?:CU|NV|HIP|THRUST|NCCL)\w*_(?:VERSION|VER_\w+|MAJOR|H_*)|linux|unix"
)
_MOST_INCLUDERS = 12


class OptionalCode:
    def __init__(self, files: VisibleFiles) -> None:
        self.files = files
        self._values: dict[str, MaybeInt] = {}
        self._by_branch: dict[Branch, str | None] = {}
        self._whole_file: str | bool | None = False

    def condition_at(self, offset: int) -> str | None:
        """The directive that keeps the code at `offset` out of an ordinary build, if one does."""
        if isinstance(self._whole_file, bool):
            self._whole_file = self._condition_of_includes()
        return self._own_condition(offset) or self._whole_file

    def _own_condition(self, offset: int) -> str | None:
        source = self.files.source
        for conditional, branch in source.branches_at(offset):
            if branch not in self._by_branch:
                earlier = conditional[: conditional.index(branch)]
                taken = next((b for b in earlier if evaluate(b.condition, self._value)), None)
                is_off = taken or evaluate(branch.condition, self._value) == 0
                written = " ".join(source.code_of((taken or branch).directive.span).split())
                shown = f"the `#else` of `{written}`" if taken else f"`{written}`"
                self._by_branch[branch] = shown if is_off else None
            if self._by_branch[branch]:
                return self._by_branch[branch]
        return None

    def _condition_of_includes(self) -> str | None:
        project, path = self.files.project, self.files.source.path
        includers = project.includers(path)
        conditions = [
            OptionalCode(VisibleFiles(source, project))._own_condition(include.span.start)
            for includer in (includers if len(includers) <= _MOST_INCLUDERS else ())
            if (source := project.source(includer))
            for include in source.includes
            if project.resolve(includer, include) == path
        ]
        return conditions[0] if conditions and all(conditions) else None

    def _value(self, term: str) -> MaybeInt:
        if term not in self._values:
            self._values[term] = 0 if self._is_undefined(term) else None
        return self._values[term]

    def _is_undefined(self, term: str) -> bool:
        name = term.removeprefix("defined(").removesuffix(")")
        files = self.files
        if not name.isidentifier() or files.macros(name):
            return False
        if _OTHER_SYSTEMS.fullmatch(name):
            return True
        if _PREDEFINED.fullmatch(name) or files.project.tables.name(name):
            return False
        return not build_mentions(files.project, files.source.path, rf"(?:\b|-D){name}\b")
