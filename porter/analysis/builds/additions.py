"""Options that a compiler command must gain, because nvcc's defaults are not hipcc's."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import takewhile

from porter.analysis.builds import codes, flags, nvtx, toolkit
from porter.analysis.builds.dialects import HIP_ARCH, MAKE, ROCM_PATH, Dialect
from porter.analysis.builds.libraries import is_rocm_library
from porter.analysis.host_compilers import units_for_hipcc
from porter.buildfiles import relocatable
from porter.buildfiles.build import Build, CompilerRun, sources_in
from porter.buildfiles.graphs import Search
from porter.buildfiles.paths import files_matching
from porter.buildfiles.script import Statement
from porter.buildfiles.variables import Test, any_word
from porter.buildfiles.words import sole_reference
from porter.caches import per_project
from porter.model import Change, Outcome, Span, insertion
from porter.project.index import Project
from porter.unit import Unit

_NAMES_TARGETS = any_word(r"\"?--?(?:arch|gencode|generate-code|gpu-architecture|offload-arch)\b")
_HAS_LOOP = any_word(r"foreach")
_LOOPS_OVER_TARGETS = any_word(r"\$\(foreach.*arch")
_NAMES_LEVEL = any_word(r"-O|--optimize")
_NAMES_LANGUAGE = any_word(r"--?x(?:=?(?:cu|hip|c|c\+\+))?\Z")
_NAMES_CPP_STANDARD = any_word(r"--?std\b.*\+\+|c\+\+")
_NAMES_ROCTX = any_word(rf".*(?:{nvtx.NAMED.pattern})")
_ALLOWS_NARROWING = any_word(rf"{flags.ALLOW_NARROWING}\Z")
_ALLOWS_UNDEFINED = any_word(r"-fno-strict-return\Z")
_IS_POSITION_INDEPENDENT = any_word(r".*-f(?:PIC|pic|PIE)")
_WARNINGS_STOP = any_word(r"-Werror\Z")
DEVICE_LINK = any_word(r"(?:-dlink|--device-link|--emit-static-lib)\Z")
_HOLDS_OPTIONS = re.compile(r"(?i)(?<!LD)(?<!LD_)(?<!LINK)FLAGS$|OPTS$|OPTIONS$")
# The warnings are for what gcc accepts in C and clang refuses.
_AS_C = "-x c -Wno-implicit-function-declaration -Wno-implicit-int -Wno-int-conversion"
_C_STANDARD = "-std=gnu17"
_WHY_C = "nvcc hands C files to the C compiler, without the options that are for C++."


class Additions:
    def __init__(
        self, unit: Unit, statements: list[Statement], build: Build, dialect: Dialect
    ) -> None:
        self.unit, self.statements, self.build, self.dialect = unit, statements, build, dialect
        self.rocm = dialect.refer(ROCM_PATH)
        self._folder = posixpath.dirname(unit.path)
        self._ends: dict[tuple[str, bool], int | None] = {}

    def outcomes(self) -> Iterator[Outcome]:
        added: dict[int, dict[str, str]] = {}
        commands = (statement for statement in self.statements if statement.kind == "command")
        for call in filter(None, map(self.build.call_of, commands)):
            if call.is_query:
                continue
            after_compiler = call.command.words[call.head].end
            if call.on_gpu and _compiles_c(call):
                yield from self._as_c(call, added.setdefault(after_compiler, {}))
                if not call.has_source(_names_other_source):
                    continue
            if call.links and self._lacks_roctx(call):
                folder = "" if call.on_gpu else f"-L{self.rocm}/lib "
                at_end = added.setdefault(_end_of_arguments(call.command), {})
                at_end[f"{folder}-l{nvtx.LIBRARY}"] = "NVTX was only headers; ROCTx is a library."
            shared = self._flags_variable(call)
            for option, reason in self._gpu(call) if call.on_gpu else self._host(call):
                is_own = shared is None or option.startswith(
                    (relocatable.HIPCC_OPTION, "-L", "-x ")
                )
                offset = shared if shared is not None and not is_own else after_compiler
                added.setdefault(offset, {})[option] = reason
        yield from self._built_in_c_rule()
        for offset, options in added.items():
            if options:
                edit = insertion(offset, "".join(f" {option}" for option in options))
                yield Change(
                    Span(offset, offset), " ".join(dict.fromkeys(options.values())), [edit]
                )

    def _gpu(self, call: CompilerRun) -> Iterator[tuple[str, str]]:
        project, build, texts = self.unit.project, self.build, call.command.texts
        links_device = build.asks_for_relocatable_code and call.links
        if links_device and not (
            _has_device_link(project, build) or call.has(relocatable.is_requested)
        ):
            reason = "hipcc links relocatable device code only when it is told to."
            yield relocatable.HIPCC_OPTION, reason
        if not call.compiles and not links_device:
            return
        if not build.variables.always_has(texts, _NAMES_TARGETS) and not self._loops(call):
            option = f"--offload-arch={self.dialect.refer(HIP_ARCH)}"
            yield option, "With no target, hipcc builds for the GPU that it finds, or an old one."
        if not call.compiles:
            return
        if not build.variables.always_has(texts, _NAMES_LEVEL):
            yield flags.OPTIMISE_DEVICE, "nvcc optimises device code by default; clang does not."
        if not call.has(_ALLOWS_NARROWING):
            yield flags.ALLOW_NARROWING, "clang refuses narrowing conversions that nvcc allows."
        if not call.has(_ALLOWS_UNDEFINED):
            reason = "Kernels rely on nvcc's leniency with pointer casts and missing returns."
            yield flags.ALLOW_UNDEFINED, reason
        if _host_compiler_links(project, build) and not call.has(_IS_POSITION_INDEPENDENT):
            yield "-fPIC", "The host compiler links position-independent programs."
        if re.search(r"-x[ =]cu\b", " ".join(texts).partition(".c ")[2]):
            yield "-x hip", "clang applies -x only to the files after it."

    def _loops(self, call: CompilerRun) -> bool:
        """Whether a `foreach` names the targets."""
        if _LOOPS_OVER_TARGETS(call.command.texts):
            return True
        return call.has(_HAS_LOOP) and self.build.variables.outside_conditionals.has(
            call.words, _LOOPS_OVER_TARGETS
        )

    def _host(self, call: CompilerRun) -> Iterator[tuple[str, str]]:
        if (
            call.compiles
            and not call.has(_names_toolkit_headers)
            and self._includes_gpu_headers(call)
        ):
            option = f"-I{self.rocm}/include {flags.PLATFORM_DEFINE}"
            yield option, "Host files need HIP's headers, which ask for the platform."
        if call.compiles and call.has(_WARNINGS_STOP) and self._includes_gpu_headers(call):
            yield flags.ALLOW_UNCHECKED, "HIP warns of each status that is not checked."
        if call.links and call.has(_names_rocm_library) and not call.has(_names_toolkit_libraries):
            yield f"-L{self.rocm}/lib", "ROCm's libraries are not on the linker's own path."

    def _as_c(self, call: CompilerRun, options: dict[str, str]) -> Iterator[Outcome]:
        command = call.command
        if compiles_c_beside_others(call):
            message = (
                "this command compiles C files beside others, and hipcc gives all the same options;"
                " compile them in a command of their own, with -x c"
            )
            yield codes.UNTRANSLATED.at(command.words[call.head].span, message)
            return
        options[_AS_C] = _WHY_C
        if self._includes_gpu_headers(call):
            options[f"-I{self.rocm}/include {flags.PLATFORM_DEFINE}"] = _WHY_C
        if call.has(_NAMES_CPP_STANDARD):
            end = _end_of_arguments(command)
            yield Change(Span(end, end), _WHY_C, [insertion(end, f" {_C_STANDARD}")])

    def _lacks_roctx(self, call: CompilerRun) -> bool:
        project = self.unit.project
        if not nvtx.nvtx_users(project) or call.has(_NAMES_ROCTX):
            return False
        return call.has_source(_uses_nvtx(project, self._folder)) or (
            call.has_objects and _compiles_nvtx(project, self.build, self._folder)
        )

    def _built_in_c_rule(self) -> Iterator[Change]:
        """Make's own rule for C files runs `$(CC)`, and has no recipe that could be edited."""
        project, build, text = self.unit.project, self.build, self.unit.source.text
        is_set_here = any(s.is_value and s.name == "CC" for s in self.statements)
        if (
            self.dialect != MAKE
            or not is_set_here
            or "nvcc" not in build.programs.of_variable("CC")
        ):
            return
        stems = _c_files_without_rule(project, build, self._folder)
        if any(f"{stem}.o" in text or ".c=.o" in text for stem in stems):
            recipe = f"$(CC) {_AS_C} $(CFLAGS) $(CPPFLAGS) -c $< -o $@ {_C_STANDARD}"
            rule = "\n" * (not text.endswith("\n")) + f"\n%.o: %.c\n\t{recipe}\n"
            yield Change(Span(len(text), len(text)), _WHY_C, [insertion(len(text), rule)])

    def _flags_variable(self, call: CompilerRun) -> int | None:
        """The end of an assignment that this command always sees, and only commands like it."""
        for word in call.command.words[call.head + 1 :]:
            if _HOLDS_OPTIONS.search(name := sole_reference(word.text) or ""):
                key = (name, call.on_gpu)
                if key not in self._ends:
                    self._ends[key] = self._end_of(*key)
                if self._ends[key] is not None:
                    return self._ends[key]
        return None

    def _end_of(self, name: str, on_gpu: bool) -> int | None:
        build, path = self.build, self.unit.path
        if (on_gpu and name in build.host_variables) or not build.serves_only(name, path, on_gpu):
            return None
        values = build.variables.values_if_all_in(name, path)
        fresh = [value for value in values if not value.extends] or values[:1]
        return fresh[-1].words[-1].end if fresh and _can_grow(fresh[-1], self.dialect) else None

    def _includes_gpu_headers(self, call: CompilerRun) -> bool:
        return call.has_source(uses_gpu_headers(self.unit.project, self._folder))


@per_project
def _has_device_link(project: Project, build: Build) -> bool:
    return any(call.on_gpu and call.has(DEVICE_LINK) for call in build.calls)


@per_project
def _host_compiler_links(project: Project, build: Build) -> bool:
    return any(
        not call.on_gpu and call.links and call.has(_names_rocm_library) for call in build.calls
    )


@per_project
def _compiles_nvtx(project: Project, build: Build, folder: str) -> bool:
    """Whether some object is made from a source that uses NVTX."""
    test = _uses_nvtx(project, folder)
    return any(not call.links and call.has_source(test) for call in build.calls)


@per_project
def _c_files_without_rule(project: Project, build: Build, folder: str) -> list[str]:
    """The stems of the C files that the scripts name, if no recipe compiles any."""
    if any(call.has_source(_names_c_source) for call in build.calls):
        return []
    return [
        stem
        for stems in build.variables.summaries(_stems)
        for stem in stems
        if _files(project, folder, f"{stem}.c") and not _files(project, folder, f"{stem}.cu")
    ]


def _stems(statements: list[Statement]) -> set[str]:
    rules = {(s.path, s.inputs[0].start): s.inputs for s in statements if s.inputs}
    lists = (*(statement.words for statement in statements), *rules.values())
    names = (word.text for words in lists for word in words)
    return {n[:-2] for n in names if n.endswith((".o", ".c")) and "$" not in n and "%" not in n}


@per_project
def _uses_nvtx(project: Project, folder: str) -> Test:
    return _test_of_sources(project, folder, nvtx.nvtx_users(project).__contains__)


@per_project
def uses_gpu_headers(project: Project, folder: str) -> Test:
    return _test_of_sources(project, folder, _reaches_gpu_header(project))


@per_project
def _reaches_gpu_header(project: Project) -> Search[str]:
    def includes_one(path: str) -> bool:
        source = project.source(path)
        headers = [include.header for include in source.includes] if source else []
        return any(
            h.startswith(("hip", "roc", "rccl")) or project.tables.header(h) for h in headers
        )

    return Search(includes_one, project.included)


@per_project
def needs_hipcc(project: Project, folder: str) -> Test:
    return _test_of_sources(project, folder, units_for_hipcc(project).__contains__)


def _test_of_sources(project: Project, folder: str, is_wanted: Callable[[str], bool]) -> Test:
    """A test for a word that names a wanted source, from a script in `folder`."""

    @cache
    def names_one(source: str) -> bool:
        return any(map(is_wanted, _files(project, folder, source)))

    return lambda texts: any(map(names_one, sources_in(texts)))


def _files(project: Project, folder: str, source: str) -> list[str]:
    """The project's files that a word such as `$(SRC)/%.cpp` may name."""
    pattern = re.sub(r"\$[({][^(){}]*[)}]/?|\$\w+/?|%", "*", source.strip("\"'"))
    return files_matching(project, posixpath.normpath(posixpath.join(folder, pattern)))


def _end_of_arguments(command: Statement) -> int:
    arguments = takewhile(lambda word: not re.match(r"\d?[<>]", word.text), command.words)
    return max((word.end for word in arguments), default=command.span.end)


def compiles_c_beside_others(call: CompilerRun) -> bool:
    """hipcc's `-x c` would reach the other sources, or the objects of a link."""
    return _compiles_c(call) and (call.links or call.has_source(_names_other_source))


def _compiles_c(call: CompilerRun) -> bool:
    return call.has_source(_names_c_source) and not call.has(_NAMES_LANGUAGE)


def _names_c_source(texts: Sequence[str]) -> bool:
    return any(source.endswith(".c") for source in sources_in(texts))


def _names_other_source(texts: Sequence[str]) -> bool:
    return any(not source.endswith(".c") for source in sources_in(texts))


def _names_toolkit_headers(texts: Sequence[str]) -> bool:
    return any("/include" in text and _is_in_toolkit(text) for text in texts)


def _names_toolkit_libraries(texts: Sequence[str]) -> bool:
    return any("/lib" in text and _is_in_toolkit(text) for text in texts)


def _is_in_toolkit(text: str) -> bool:
    is_under_root = toolkit.ROOT.search(text) or re.search(r"\$[({]?(?:CUDA|ROCM)", text)
    return bool(is_under_root) and "nvcc" not in text


def _names_rocm_library(texts: Sequence[str]) -> bool:
    libraries = [text for text in texts if text.startswith("-l")]
    return any(is_rocm_library(text[2:]) for text in flags.translate(libraries, for_nvcc=False))


def _can_grow(value: Statement, dialect: Dialect) -> bool:
    if value.branch or not value.words or value.kind != "assignment":
        return False
    is_quoted = value.span.end != value.words[-1].end
    return dialect == MAKE or is_quoted
