"""The options that a tree's own Makefile or CMake files give a unit, read without running them."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from porter.project.index import Project
from porter.verify.flags import SEPARATE_COMPILATION, Option, read_options

_ASSIGNMENT = re.compile(r"(?:(?:export|override)\s+)*([\w.-]+)\s*([:+?]*)=\s*(.*)")
_REFERENCE = re.compile(r"\$[({]([^(){}$]*)[)}]")
_CONDITION = re.compile(r"(else\b\s*)?(?:(ifn?(?:eq|def))\b\s*(.*))?")
_CMAKE_COMMAND = re.compile(r"(?m)^[ \t]*(\w+)[ \t]*\(([^)]*)")
_CMAKE_STANDARD = re.compile(r"(?:(?:CXX|HIP|CUDA)_STANDARD\s+|(?:cxx|hip|cuda)_std_)(\d\d)\b")
_MOST_EXPANSIONS = 20
_LONGEST_EXPANSION = 100_000


def options_from_build_files(project: Project, root: Path, unit: str) -> list[Option]:
    """From the nearest folder, at or above the unit, that holds a Makefile or CMakeLists.txt."""
    folders = [folder.as_posix() for folder in Path(unit).parents]
    for depth, folder in enumerate(folders):
        for name in ("GNUmakefile", "makefile", "Makefile"):
            if _text(project, folder, name):
                return list(
                    read_options(_Makefile(project, folder, name).words(unit), root / folder)
                )
        if _text(project, folder, "CMakeLists.txt"):
            return [
                o for outer in folders[depth:][::-1] for o in _cmake(project, root, outer, unit)
            ]
    return []


def _text(project: Project, folder: str, name: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, name))
    data = project.read(path) if path in project.paths else None
    return (data or b"").decode("utf-8", "surrogateescape").replace("\r\n", "\n")


def _split(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()


def _expand(text: str, variables: dict[str, str]) -> str:
    """Functions such as `$(shell ...)` and unknown variables become nothing."""
    for _ in range(_MOST_EXPANSIONS):
        room = _LONGEST_EXPANSION

        def value(reference: re.Match[str]) -> str:
            nonlocal room
            found = variables.get(reference[1].partition(":")[0], "")
            room -= len(found)
            return found if room > 0 else ""

        text, count = _REFERENCE.subn(value, text)
        if not count:
            break
    return text


class _Makefile:
    """The variables and recipes of a plain `make`, with nothing set on its command line."""

    def __init__(self, project: Project, folder: str, name: str) -> None:
        self._project, self._folder = project, folder
        self._variables = {"CURDIR": ".", "PWD": "."}
        self._recipes: list[tuple[str, str]] = []
        self._files: set[str] = set()
        self._read(name)

    def words(self, unit: str) -> list[str]:
        """The first recipe that compiles the unit, by its name or by a pattern."""
        suffix, name = Path(unit).suffix, Path(unit).name
        recipes = [
            (_expand(head, self._variables), _expand(recipe, self._variables))
            for head, recipe in self._recipes
        ]
        for mention in (rf"(?<![\w.-]){re.escape(name)}\b", rf"(?:%|^){re.escape(suffix)}\b"):
            for head, recipe in recipes:
                compiles = re.search(r"\s-(?:[cDIo]|dc|std)", recipe)
                if compiles and re.search(mention, f"{head} {recipe}"):
                    return _split(recipe)
        flags = (value for key, value in self._variables.items() if key.endswith("FLAGS"))
        return _split(_expand(" ".join(flags), self._variables))

    def _read(self, name: str) -> None:
        self._files.add(name)
        head = ""
        for line in self._live_lines(_text(self._project, self._folder, name)):
            if line.startswith("\t") and head:
                self._recipes.append((head, line))
            elif assignment := _ASSIGNMENT.fullmatch(line.strip()):
                head = ""
                self._assign(*assignment.groups())
            elif included := re.fullmatch(r"\s*[-s]?include\s(.*)", line):
                for other in _expand(included[1], self._variables).split():
                    if other not in self._files:
                        self._read(other)
            elif ":" in line:
                head = line

    def _assign(self, name: str, operator: str, value: str) -> None:
        if operator == "+":
            value = f"{self._variables.get(name, '')} {value}"
        elif operator == "?":
            value = self._variables.get(name, value)
        elif operator:
            value = _expand(value, self._variables)
        self._variables[name] = value

    def _live_lines(self, text: str) -> Iterator[str]:
        branches: list[tuple[bool, bool]] = []  # whether it is live, and whether one has been
        for line in re.sub(r"(?<!\\)#.*", "", text.replace("\\\n", " ")).split("\n"):
            condition = _CONDITION.fullmatch(line.strip())
            if condition and condition[0]:
                is_else, keyword, test = condition.groups()
                taken = branches.pop()[1] if is_else and branches else False
                live = not taken and (not keyword or self._holds(keyword, test))
                branches.append((live, taken or live))
            elif line.strip() == "endif":
                del branches[-1:]
            elif not branches or all(live for live, _ in branches):
                yield line

    def _holds(self, keyword: str, test: str) -> bool:
        test = _expand(test, self._variables).strip()
        if keyword.endswith("def"):
            holds = bool(self._variables.get(test))
        else:
            sides = test[1:-1].split(",", 1) if test.startswith("(") else _split(test)
            holds = len({side.strip() for side in sides}) == 1
        return holds != keyword.startswith("ifn")


def _cmake(project: Project, root: Path, folder: str, unit: str) -> Iterator[Option]:
    """Definitions under an `if` are passed over; a folder too many does no harm."""
    text = re.sub(r"#.*", "", _text(project, folder, "CMakeLists.txt"))
    variables = dict.fromkeys(("CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"), ".")
    variables |= dict.fromkeys(("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"), root.as_posix())
    commands = [(name.lower(), arguments) for name, arguments in _CMAKE_COMMAND.findall(text)]
    targets = [a.split() for name, a in commands if re.search("add_(?:executable|library)", name)]
    own = [words[0] for words in targets if any(Path(unit).name in word for word in words)]
    depth = 0
    for name, arguments in commands:
        words = _split(_expand(arguments, variables))
        depth += (name == "if") - (name == "endif")
        if name.startswith("target_"):
            is_for_another = own and arguments.split()[:1] != own[:1]
            words = [] if is_for_another else words[1:]
        words = [word for word in words if word not in ("PUBLIC", "PRIVATE", "INTERFACE", "SYSTEM")]
        if name == "set" and words and not depth:
            variables[words[0]] = " ".join(words[1:])
        if name.endswith("include_directories"):
            yield from read_options((f"-I{word}" for word in words), root / folder)
        elif name.endswith("compile_definitions") and not depth:
            yield from read_options((f"-D{w.removeprefix('-D')}" for w in words), root / folder)
        elif re.search("(?:add_definitions|compile_options)$", name) and not depth:
            yield from read_options(words, root / folder)
    if standards := _CMAKE_STANDARD.findall(text):
        yield Option("-std=", f"c++{standards[-1]}")
    if re.search(r"-fgpu-rdc|SEPARABLE_COMPILATION\s+(?:ON|TRUE)", text):
        yield SEPARATE_COMPILATION
