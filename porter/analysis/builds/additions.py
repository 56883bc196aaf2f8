"""Options that a compiler command must gain, because nvcc's defaults are not hipcc's."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import takewhile

from porter.analysis.builds import codes, flags, nvtx, toolkit
from porter.analysis.builds.dialects import HIP_ARCH, MAKE, ROCM_PATH, Dialect
from porter.analysis.builds.libraries import is_rocm_library
from porter.buildfiles.script import Statement
from porter.buildfiles.variables import Build, CompilerRun, extends
from porter.buildfiles.words import sole_reference
from porter.model import Change, Outcome, Span, insertion
from porter.unit import Unit

_NAMES_TARGETS = re.compile(r"\"?--?(?:arch|gencode|generate-code|gpu-architecture|offload-arch)\b")
_NAMES_LEVEL = re.compile(r"-O|--optimize")
_RELOCATABLE = re.compile(r"-dc|--device-c|-fgpu-rdc|(?:-rdc|--relocatable-device-code)(?:=true)?")
_DEVICE_LINK = frozenset({"-dlink", "--device-link"})
_GPU_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.M)
_HOLDS_OPTIONS = re.compile(r"(?i)(?<!LD)(?<!LD_)(?<!LINK)FLAGS$|OPTS$|OPTIONS$")
_MOST_SOURCES = 200
# The warnings are for what gcc accepts in C and clang refuses.
_AS_C = "-x c -Wno-implicit-function-declaration -Wno-implicit-int -Wno-int-conversion"
_C_STANDARD = "-std=gnu17"
_WHY_C = "nvcc hands C files to the C compiler, without the options that are for C++."


class Additions:
    def __init__(self, unit: Unit, build: Build, dialect: Dialect) -> None:
        self.unit, self.build, self.dialect = unit, build, dialect
        self.rocm = dialect.refer(ROCM_PATH)
        self._ends: dict[tuple[str, bool], int | None] = {}
        gpu_words = {word for call in build.calls if call.on_gpu for word in call.words}
        self.relocatable = any(map(_RELOCATABLE.fullmatch, gpu_words))
        self.device_link = "--emit-static-lib" in gpu_words or bool(gpu_words & _DEVICE_LINK)
        self.host_links = any(
            not call.on_gpu and call.links and _links_rocm(call) for call in build.calls
        )

    def outcomes(self) -> Iterator[Outcome]:
        added: dict[int, dict[str, str]] = {}
        for call in self.build.calls:
            if call.command.path != self.unit.path or call.is_query:
                continue
            after_compiler = call.command.words[call.head].end
            if call.on_gpu and _compiles_c(call):
                yield from self._as_c(call, added.setdefault(after_compiler, {}))
                if all(source.endswith(".c") for source in call.sources):
                    continue
            if call.links and self._lacks_roctx(call):
                folder = "" if call.on_gpu else f"-L{self.rocm}/lib "
                at_end = added.setdefault(_end_of_arguments(call.command), {})
                at_end[f"{folder}-l{nvtx.LIBRARY}"] = "NVTX was only headers; ROCTx is a library."
            shared = self._flags_variable(call)
            for option, reason in self._gpu(call) if call.on_gpu else self._host(call):
                is_own = shared is None or option.startswith(("-fgpu-rdc", "-L", "-x "))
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
        words = call.words
        links_device = self.relocatable and call.links
        if links_device and not self.device_link and not any(map(_RELOCATABLE.fullmatch, words)):
            yield "-fgpu-rdc", "hipcc links relocatable device code only when it is told to."
        if not call.compiles and not links_device:
            return
        if not self.build.always_has(call.command.texts, _NAMES_TARGETS.match) and not any(
            text.startswith("$(foreach") and "arch" in text for text in self._own_words(call)
        ):
            option = f"--offload-arch={self.dialect.refer(HIP_ARCH)}"
            yield option, "With no target, hipcc builds for the GPU that it finds, or an old one."
        if not call.compiles:
            return
        if not self.build.always_has(call.command.texts, _NAMES_LEVEL.match):
            yield flags.OPTIMISE_DEVICE, "nvcc optimises device code by default; clang does not."
        if flags.ALLOW_NARROWING not in words:
            yield flags.ALLOW_NARROWING, "clang refuses narrowing conversions that nvcc allows."
        if self.host_links and not any(re.search(r"-f(?:PIC|pic|PIE)", word) for word in words):
            yield "-fPIC", "The host compiler links position-independent programs."
        if re.search(r"\.c .*-x[ =]cu\b", " ".join(call.command.texts)):
            yield "-x hip", "clang applies -x only to the files after it."

    def _own_words(self, call: CompilerRun) -> list[str]:
        values = (value for name in call.variables for value in self.build.values.get(name, ()))
        return [*call.command.texts, *(t for v in values if not v.branch for t in v.texts)]

    def _host(self, call: CompilerRun) -> Iterator[tuple[str, str]]:
        if call.compiles and not _has_folder(call, "-I") and self._includes_gpu_headers(call):
            option = f"-I{self.rocm}/include {flags.PLATFORM_DEFINE}"
            yield option, "Host files need HIP's headers, which ask for the platform."
        if call.links and _links_rocm(call) and not _has_folder(call, "-L"):
            yield f"-L{self.rocm}/lib", "ROCm's libraries are not on the linker's own path."

    def _as_c(self, call: CompilerRun, options: dict[str, str]) -> Iterator[Outcome]:
        command = call.command
        if call.links or not all(source.endswith(".c") for source in call.sources):
            message = (
                "this command compiles C files beside others, and hipcc gives all the same options;"
                " compile them in a command of their own, with -x c"
            )
            yield codes.UNTRANSLATED.at(command.words[call.head].span, message)
            return
        options[_AS_C] = _WHY_C
        if self._includes_gpu_headers(call):
            options[f"-I{self.rocm}/include {flags.PLATFORM_DEFINE}"] = _WHY_C
        if any("++" in word and re.match(r"--?std\b|c\+\+", word) for word in call.words):
            end = _end_of_arguments(command)
            yield Change(Span(end, end), _WHY_C, [insertion(end, f" {_C_STANDARD}")])

    def _lacks_roctx(self, call: CompilerRun) -> bool:
        users = nvtx.nvtx_users(self.unit.project)
        if not users or any(map(nvtx.NAMED.search, call.words)):
            return False
        makers = (
            [other for other in self.build.calls if not other.links] if call.has_objects else []
        )
        patterns = {self._pattern(source) for maker in (call, *makers) for source in maker.sources}
        return any(fnmatchcase(user, pattern) for user in users for pattern in patterns)

    def _built_in_c_rule(self) -> Iterator[Change]:
        """Make's own rule for C files runs `$(CC)`, and has no recipe that could be edited."""
        build, text = self.build, self.unit.source.text
        is_set_here = any(value.path == self.unit.path for value in build.values.get("CC", ()))
        if self.dialect != MAKE or not is_set_here or "nvcc" not in build.compilers("$(CC)"):
            return
        if any(source.endswith(".c") for call in build.calls for source in call.sources):
            return
        named = (word.text for s in build.statements for word in (*s.words, *s.inputs))
        stems = {name[:-2] for name in named if name.endswith((".o", ".c")) and "$" not in name}
        objects = {stem for stem in stems if f"{stem}.o" in text or ".c=.o" in text}
        if any(
            self._files(f"{s}.c") and not self._files(f"{s}.cu") for s in objects if "%" not in s
        ):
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
        users = [call for call in self.build.calls if name in call.variables]
        values = self.build.values.get(name, [])
        if (
            (on_gpu and name in self.build.host_variables)
            or any(call.command.path != self.unit.path or call.on_gpu != on_gpu for call in users)
            or any(value.path != self.unit.path for value in values)
        ):
            return None
        fresh = [value for value in values if not extends(value)] or values[:1]
        return fresh[-1].words[-1].end if fresh and _can_grow(fresh[-1], self.dialect) else None

    def _includes_gpu_headers(self, call: CompilerRun) -> bool:
        project = self.unit.project
        pending = [path for source in call.sources for path in self._files(source)]
        seen = set(pending)
        for path in pending:
            for written in _GPU_INCLUDE.findall(project.read(path) or b""):
                header = written.decode("utf-8", "replace")
                if header.startswith(("hip", "roc", "rccl")) or project.tables.header(header):
                    return True
            fresh = [other for other in project.included(path) if other not in seen]
            seen.update(fresh)
            pending += fresh[: max(_MOST_SOURCES - len(pending), 0)]
        return False

    def _pattern(self, source: str) -> str:
        """A glob for the project's files that a word such as `$(SRC)/%.cpp` may name."""
        pattern = re.sub(r"\$[({][^(){}]*[)}]/?|\$\w+/?|%", "*", source.strip("\"'"))
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.unit.path), pattern))

    def _files(self, source: str) -> list[str]:
        pattern = self._pattern(source)
        paths = self.unit.project.paths
        if "*" not in pattern:
            return [pattern] if pattern in paths else []
        head = pattern.partition("*")[0]
        found = (p for p in paths if p.startswith(head) and fnmatchcase(p, pattern))
        return sorted(found)[:_MOST_SOURCES]


def _end_of_arguments(command: Statement) -> int:
    arguments = takewhile(lambda word: not re.match(r"\d?[<>]", word.text), command.words)
    return max((word.end for word in arguments), default=command.span.end)


def _compiles_c(call: CompilerRun) -> bool:
    names_language = any(re.fullmatch(r"--?x(?:=?(?:cu|hip|c|c\+\+))?", w) for w in call.words)
    return not names_language and any(source.endswith(".c") for source in call.sources)


def _has_folder(call: CompilerRun, option: str) -> bool:
    """Whether the command already names the toolkit's headers (-I) or its libraries (-L)."""
    folder = "/include" if option == "-I" else "/lib"
    return any(
        folder in word and (toolkit.ROOT.search(word) or re.search(r"\$[({]?(?:CUDA|ROCM)", word))
        for word in call.words
        if "nvcc" not in word
    )


def _links_rocm(call: CompilerRun) -> bool:
    libraries = [word for word in call.words if word.startswith("-l")]
    return any(is_rocm_library(word[2:]) for word in flags.translate(libraries, for_nvcc=False))


def _can_grow(value: Statement, dialect: Dialect) -> bool:
    if value.branch or not value.words or value.kind != "assignment":
        return False
    is_quoted = value.span.end != value.words[-1].end
    return dialect == MAKE or is_quoted
