"""Code that an ordinary Linux build leaves out, where a fault does not stop the port."""

import re
from functools import cached_property

from porter.buildfiles.facts import mentions_macro
from porter.model import Span
from porter.project.visible import MOST_INCLUDERS, VisibleFiles
from porter.semantic.macros import events_in
from porter.syntax.conditions import Assumptions
from porter.syntax.directives import Macro
from porter.syntax.expressions import MaybeInt
from porter.syntax.masking import words

_OTHER_SYSTEMS = re.compile(r"_*(?:WIN32|WIN64|WINDOWS|MSC_VER|APPLE|QNX\w*|ANDROID|CYGWIN)_*")
# The compiler, the system or a toolkit may define these.
_PREDEFINED = re.compile(
    r"_\w*|(?:CU|NV|HIP|THRUST|NCCL)\w*_(?:VERSION|VER_\w+|MAJOR|H_*|MINOR|VERSION_CODE)|linux|unix"
)
# RCCL defines NCCL's version macros itself. These are of the header that the tables come from.
_ROCM_VERSIONS = {"NCCL_VERSION_CODE": 21304, "NCCL_MAJOR": 2, "NCCL_MINOR": 13}
_NCCL_VERSION = Macro("NCCL_VERSION", ("X", "Y", "Z"), "(X * 10000 + Y * 100 + Z)", Span(0, 0), 0)


class OrdinaryBuild(Assumptions):
    """A macro that no source, build file, compiler or toolkit can define is undefined."""

    def __init__(self, files: VisibleFiles) -> None:
        super().__init__()
        self.files = files

    def is_defined(self, name: str) -> bool | None:
        files = self.files
        if files.macros(name):
            return None
        if _OTHER_SYSTEMS.fullmatch(name):
            return False
        if _PREDEFINED.fullmatch(name) or files.project.tables.name(name):
            return None
        return None if mentions_macro(files.project, files.source.path, name) else False

    def number(self, name: str) -> MaybeInt:
        own = self.files.macros(name)
        return _ROCM_VERSIONS[name] if name in _ROCM_VERSIONS and not own else super().number(name)

    def macro(self, name: str) -> Macro | None:
        return _NCCL_VERSION if name == _NCCL_VERSION.name else self._own_switch(name)

    def _own_switch(self, name: str) -> Macro | None:
        """As `#define USE_ASM 0`: the one definition, which no build file overrides."""
        files = self.files
        events = files.visible.gather(events_in, name) if files.macros(name) else []
        if len(events) != 1 or mentions_macro(files.project, files.source.path, name):
            return None
        source, at, macro = events[0]
        tests = [words(branch.condition) for _, branch in source.branches_at(at)]
        is_number = macro and macro.parameters is None and macro.text.strip().isdigit()
        return macro if is_number and tests in ([], [["defined", name]]) else None

    def condition_at(self, offset: int) -> str | None:
        """The directive that keeps the code at `offset` out of the build, if one does."""
        return self._own_condition(offset) or self._condition_of_includes

    def _own_condition(self, offset: int) -> str | None:
        source = self.files.source
        for conditional, branch in source.branches_at(offset):
            if self.takes([(conditional, branch)]) is False:
                last = self.possible(conditional)[-1]
                taken = last if last and last.body.start < branch.body.start else None
                written = " ".join(source.code_of((taken or branch).directive.span).split())
                return f"the `#else` of `{written}`" if taken else f"`{written}`"
        return None

    @cached_property
    def _condition_of_includes(self) -> str | None:
        project, path = self.files.project, self.files.source.path
        includers = project.includers(path)
        if len(includers) > MOST_INCLUDERS:
            return None
        conditions = [
            OrdinaryBuild(VisibleFiles(source, project))._own_condition(include.span.start)
            for source in filter(None, map(project.source, includers))
            for include in project.includes_of(source.path, path)
        ]
        return conditions[0] if conditions and all(conditions) else None
