"""The command with which a plain `make`, with nothing set on its command line, compiles a file."""

import posixpath
import re
import shlex
from collections.abc import Iterator

from porter.buildfiles import relocatable
from porter.buildfiles.facts import asks_for_relocatable_code
from porter.buildfiles.includes import script_of
from porter.buildfiles.make_values import MakeValues
from porter.buildfiles.script import Step
from porter.buildfiles.words import split_words
from porter.caches import per_project
from porter.project.index import Project

_COMPILES = re.compile(r"(?:^|\s)-(?:[cDIo]|dc|std)")
_FILE_NAME = re.compile(r"%?[\w.+-]+")


def make_arguments(project: Project, makefile: str, unit: str) -> list[str]:
    """Those of the first recipe that compiles the unit by name or pattern; else all `...FLAGS`."""
    return _run(project, makefile).arguments(unit)


@per_project
def _run(project: Project, makefile: str) -> "_Run":
    return _Run(project, makefile)


class _Run:
    def __init__(self, project: Project, makefile: str) -> None:
        self._project, self._folder = project, posixpath.dirname(makefile)
        self._variables = MakeValues()
        self._files = {makefile}
        recipes = []
        reading = [self._live_steps(makefile)]
        while reading:
            step = next(reading[-1], None)
            if step is None:
                reading.pop()
            elif step.kind == "assignment":
                self._variables.assign(step.operator, *step.texts)
            elif step.kind == "include":
                reading += [self._live_steps(path) for path in self._unread(step.texts[0])[::-1]]
            else:
                recipes.append(step.texts)
        self._recipes = self._by_file_name(recipes)

    def arguments(self, unit: str) -> list[str]:
        name = posixpath.basename(unit)
        recipe = self._recipes.get(name) or self._recipes.get("%" + posixpath.splitext(name)[1])
        if not recipe:
            recipe = " ".join(f"$({n})" for n in self._variables.names if n.endswith("FLAGS"))
            # The request may stand in a recipe that loops over files, or in an outer Makefile.
            if asks_for_relocatable_code(self._project, unit):
                recipe += f" {relocatable.HIPCC_OPTION}"
        command = self._variables.expand(recipe)
        try:
            return shlex.split(command)
        except ValueError:
            return command.split()

    def _by_file_name(self, recipes: list[tuple[str, ...]]) -> dict[str, str]:
        """The first recipe that compiles, for each file name and each pattern such as `%.cu`."""
        found: dict[str, str] = {}
        seen: set[str] = set()  # so that a long variable is searched once, not for each recipe
        rules: set[str] = set()
        compiles: dict[str, bool] = {}
        expand = self._variables.expand
        for rule, recipe in recipes:
            words = _words(recipe)
            for word in words:
                if word not in compiles:
                    compiles[word] = bool(_COMPILES.search(expand(word)))
            if not any(compiles[word] for word in words):
                continue
            if rule not in rules:
                rules.add(rule)
                words += _words(rule)
                if suffix_rule := re.match(r"(\.\w+)(?:\.\w+)?\s*:", rule):  # `.cu.o:`
                    found.setdefault(f"%{suffix_rule[1]}", recipe)
            for word in set(words) - seen:
                seen.add(word)
                for name in _FILE_NAME.findall(expand(word)):
                    found.setdefault(name, recipe)
        return found

    def _unread(self, written: str) -> list[str]:
        names = self._variables.expand(written).split()
        paths = dict.fromkeys(posixpath.normpath(posixpath.join(self._folder, n)) for n in names)
        fresh = [path for path in paths if path in self._project.paths and path not in self._files]
        self._files.update(fresh)
        return fresh

    def _live_steps(self, path: str) -> Iterator[Step]:
        """A condition is judged only once the steps before it have been taken."""
        source = self._project.source(path)
        is_live = True
        decided: list[tuple[bool, bool]] = []  # whether a branch is taken, and the `if` is live
        for step in script_of(source, "make").steps if source else ():
            if step.kind == "if":
                decided.append((not is_live, is_live))
            if step.kind in ("if", "else") and decided:
                is_taken, is_inside_live = decided[-1]
                is_live = not is_taken and self._holds(step)
                decided[-1] = is_taken or is_live, is_inside_live
            elif step.kind == "endif" and decided:
                is_live = decided.pop()[1]
            elif is_live and step.kind not in ("else", "endif"):
                yield step

    def _holds(self, step: Step) -> bool:
        if not step.operator:
            return True
        sides = [self._variables.expand(text).strip() for text in step.texts]
        if step.operator.endswith("def"):
            holds = any(map(self._variables.has_value, sides))
        else:
            holds = len(set(sides)) == 1
        return holds != step.operator.startswith("ifn")


def _words(text: str) -> list[str]:
    return [word.text for word in split_words(text, 0, len(text))]
