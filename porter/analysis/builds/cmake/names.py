"""CMake's variables, libraries and paths for CUDA, wherever they stand in a command."""

import re
from functools import lru_cache
from typing import NamedTuple

from porter.analysis.builds import codes, toolkit
from porter.analysis.builds.cmake import language
from porter.analysis.builds.cmake.draft import Draft
from porter.analysis.builds.cmake.scope import CMakeScope, own_libraries
from porter.analysis.builds.libraries import Library, find_library
from porter.buildfiles.cmake_variables import assignment
from porter.buildfiles.variables import any_word
from porter.tables.builds import CMAKE_NAMES, with_version

_NAME = re.compile(r"(?<![\w/.:-])(?<!ENV\{)(?:CMAKE_CUDA|CUDA|cuda_std)\w+(?![\w/.])")
_LIBRARY = re.compile(
    r"(?<![\w:])(?:CUDA::(?P<target>[\w-]+)|\$\{CUDA_(?:(?P<variable>\w+)_)?LIBRAR(?:Y|IES)\})"
)
_LANGUAGE_TEST = re.compile(r"(\$<(?:COMPILE|LINK)_LANG\w+:(?:\w+,)*)CUDA\b(,NVIDIA)?")
_SPELLINGS = {"cublaslt": "cublasLt", "nvtoolsext": "nvToolsExt", "cudart_static": "cudart"}
_IS_ROOT = any_word(rf"{toolkit.ROOT.pattern}\Z")
_LINKS = ("target_link_libraries", "link_libraries")
_TESTS = ("if", "elseif", "while")


class Name(NamedTuple):
    hip: str
    kinds: tuple[str, ...]


@lru_cache(maxsize=1024)
def find_name(name: str) -> Name | None:
    for row in CMAKE_NAMES:
        if match := re.fullmatch(row.cuda, name):
            return Name(match.expand(with_version(row.hip)), row.kind)
    return None


def drop_setting(draft: Draft) -> None:
    """Drops a command that sets something that only nvcc, or NVIDIA's architectures, can use."""
    changed = assignment(draft.command)
    name = changed[0] if changed else "".join(draft.values[1:2]) if draft.name == "list" else ""
    row = find_name(name)
    if row and "unset" in row.kinds and draft.value(0) not in ("GET", "LENGTH", "JOIN", "FIND"):
        draft.drop()


def port_names(draft: Draft, scope: CMakeScope) -> None:
    reads_capability = _reads_capability(draft)
    for index, text in enumerate(draft.texts):
        if "CUDA" in text or "cuda" in text or "}/lib64" in text:
            text = _LANGUAGE_TEST.sub(lambda m: f"{m[1]}HIP{',Clang' if m[2] else ''}", text)
            text = text.replace("$<CUDA_COMPILER_ID:NVIDIA>", "$<HIP_COMPILER_ID:Clang>")
            draft.texts[index] = text
            _paths(draft, index, scope)
            _variables(draft, index, scope, reads_capability)
        if draft.name != "message":
            _libraries(draft, index, scope)
    if draft.name in _LINKS:
        _link_runtime_once(draft)
    values = draft.values
    is_changed = values != draft.command.values
    if is_changed and "NVIDIA" in values and "CMAKE_HIP_COMPILER_ID" in " ".join(values):
        draft.texts[values.index("NVIDIA")] = '"Clang"'
    if draft.name in (*_LINKS, "list") and is_changed:
        rest = values[{"link_libraries": 0, "list": 2}.get(draft.name, 1) :]
        if all(value in ("", "PUBLIC", "PRIVATE", "INTERFACE") for value in rest):
            draft.is_dropped = draft.name != "list" or values[0] == "APPEND"


def _link_runtime_once(draft: Draft) -> None:
    """Several of the toolkit's libraries become `hip::host`."""
    is_linked = False
    for index, text in enumerate(draft.texts):
        if text in ("PUBLIC", "PRIVATE", "INTERFACE"):
            is_linked = False
        elif text == "hip::host":
            if is_linked and draft.command.arguments[index].text != text:
                draft.texts[index] = ""
            is_linked = True


def _variables(draft: Draft, index: int, scope: CMakeScope, reads_capability: bool) -> None:
    text = draft.texts[index]
    unquoted = text.strip('"')

    def renamed(match: re.Match[str]) -> str:
        name, row = match[0], find_name(match[0])
        is_reference = text.endswith("${", 0, match.start())
        if not row or "property" in row.kinds or not (is_reference or name == unquoted):
            return name
        if "overridable" in row.kinds and scope.values(name):
            return name
        if "version" in row.kinds:
            draft.needs.append(f"set({name} {row.hip})  # HIP stands in for this CUDA")
            if draft.name != "message":
                message = f"{name} is now {row.hip}, as the version tests in sources are answered"
                draft.remark(codes.UNTRANSLATED, index, message, "note")
            return name
        if not {"package", "headers"}.isdisjoint(row.kinds):
            draft.needs += language.package("hip")
        if "headers" in row.kinds:
            draft.needs.append(language.PLATFORM)
        if row.hip == "CMAKE_HIP_ARCHITECTURES" and reads_capability:
            message = "the architectures are now names such as gfx942; check this use"
            draft.remark(codes.ARCHITECTURE, index, message)
        return row.hip or name

    draft.texts[index] = _NAME.sub(renamed, text)


def _reads_capability(draft: Draft) -> bool:
    if draft.name in _TESTS:
        return any(re.search(r"LESS|GREATER|EQUAL|MATCHES|IN_LIST", v) for v in draft.values)
    return draft.name in ("math", "list", "string") or "definitions" in draft.name


def _is_root_name(name: str) -> bool:
    row = find_name(name)
    return f"${{{row.hip if row else name}}}" == language.ROCM_ROOT


def _paths(draft: Draft, index: int, scope: CMakeScope) -> None:
    def root(reference: str) -> str | None:
        name = re.sub(r"^\$(?:ENV)?\{|\}$", "", reference)
        row = find_name(name)
        if (row and f"${{{row.hip}}}" == language.ROCM_ROOT) or (
            reference.startswith("$ENV") and toolkit.ROOT_NAME.fullmatch(name)
        ):
            return language.ROCM_ROOT
        values = scope.values(name)
        is_root = values and (any(map(_is_root_name, values.references)) or values.passes(_IS_ROOT))
        return reference if is_root else None

    text = draft.texts[index]
    if draft.name == "message" or ("/" not in text and "ENV" not in text):
        return
    draft.texts[index], lost = toolkit.in_rocm(text, language.ROCM_ROOT, root)
    marked = toolkit.in_rocm(text, "\0", lambda reference: root(reference) and "\0")[0]
    if "\0/include" in marked and draft.texts[index] != text:
        draft.needs.append(language.PLATFORM)
    for path in lost:
        message = f"ROCm has no twin of {path}; copy what is needed into the project"
        draft.remark(codes.UNTRANSLATED, index, message)


def _libraries(draft: Draft, index: int, scope: CMakeScope) -> None:
    text, value = draft.texts[index], draft.value(index)

    def target(match: re.Match[str]) -> str:
        name = match["target"] or match["variable"] or "cudart"
        library = find_library(name) or find_library(_SPELLINGS.get(name.lower(), name.lower()))
        if not library or (not match["target"] and scope.values(match[0][2:-1])):
            return match[0]
        if draft.name in _TESTS and not library.target:
            return match[0]
        return _target(draft, index, library, match[0])

    if "CUDA" in text:
        text = _LIBRARY.sub(target, text)
        if text != draft.texts[index]:
            draft.texts[index] = "" if text == '""' and draft.name in _LINKS else text
            return
    if draft.name == "find_library":
        library = find_library(value) if index else None
        if library and library.link:
            draft.texts[index] = text.replace(value, library.link)
            draft.needs += language.package("hip")
    elif library := _named_library(draft, index, scope):
        draft.texts[index] = _target(draft, index, library, value)


def _named_library(draft: Draft, index: int, scope: CMakeScope) -> Library | None:
    """A library that is linked by its plain name, its -l option, or find_library's variable."""
    value = draft.value(index)
    links = draft.name in _LINKS and (index > 0 or draft.name == "link_libraries")
    if links and (reference := re.fullmatch(r"\$\{(\w+)\}", value)):
        found = map(find_library, scope.searched_for(reference[1]))
        return next((library for library in found if library and not library.link), None)
    assigned = assignment(draft.command)
    holds_libraries = assigned and index >= assigned[1] and re.search(r"(?i)lib|link", assigned[0])
    if not links and not holds_libraries and not (assigned and value.startswith("-l")):
        return None
    name = re.sub(r"^-l|^(?:.*/)?lib(?=.*\.)|\.(?:so[.\d]*|a)$", "", value)
    if name == "toolkit" or not (library := find_library(name)):
        return None
    return None if value in own_libraries(scope.unit.project) else library


def _target(draft: Draft, index: int, library: Library, written: str) -> str:
    if library.advice:
        draft.remark(codes.LIBRARY, index, f"{written} was dropped. {library.advice}")
    if library.target:
        draft.needs += language.package(library.package or "hip")
    if library.target and not library.package:
        return f"-L${{hip_LIB_INSTALL_DIR}} -l{library.link}"  # it has no CMake package
    return library.target
