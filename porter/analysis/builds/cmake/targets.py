"""Targets: their properties, separable compilation, and the language of their `.cu` files."""

import posixpath
import re
from collections.abc import Sequence, Set

from porter.analysis.builds import codes
from porter.analysis.builds.cmake import language
from porter.analysis.builds.cmake.draft import Draft
from porter.analysis.builds.cmake.names import find_name
from porter.analysis.builds.cmake.scope import CMakeScope, interface_libraries
from porter.analysis.builds.libraries import find_library
from porter.buildfiles import relocatable
from porter.buildfiles.cmake_syntax import items, plain
from porter.buildfiles.paths import any_starts_with
from porter.buildfiles.variables import any_word
from porter.caches import per_project
from porter.project.index import Project

_COMPILE_SEPARATELY = "$<$<COMPILE_LANGUAGE:HIP>:-fgpu-rdc>"
_LINK_SEPARATELY = '"$<$<LINK_LANGUAGE:HIP>:-fgpu-rdc;--hip-link>"'
_LINK_OPENMP = "$<$<LINK_LANGUAGE:HIP>:-fopenmp>"
_OLD_OPTIONS = '"$<$<COMPILE_LANGUAGE:HIP>:SHELL:${hip_options}>"'
_NAMES_OPENMP = any_word(r".*(?:-fopenmp|OpenMP_CX*_FLAGS)")
_OLD_STANDARDS = ("98", "03", "11", "14")
_NOT_A_SOURCE = re.compile(r"[A-Z0-9_]+|.*\.(?!cu$)\w+|\$<TARGET_OBJECTS:.*")
ADDS_SOURCES = re.compile(r"target_sources|\w*add_(?:executable|library|module)")


def port_properties(draft: Draft, scope: CMakeScope) -> None:
    """For `set_target_properties`, `set_source_files_properties` and `set_property`."""
    values = draft.values
    is_single = draft.name == "set_property"
    keyword = "PROPERTY" if is_single else "PROPERTIES"
    if keyword not in values:
        return
    start = values.index(keyword)
    targets = [t for t in draft.texts[is_single:start] if t not in ("APPEND", "APPEND_STRING")]
    targets = [t for t in targets if t not in interface_libraries(scope.unit.project)]
    for index in range(start + 1, start + 2 if is_single else len(values), 2):
        if index + 1 >= len(values):
            break
        stop = len(values) if is_single else index + 2
        # What follows the first architecture was read by CMake as properties of those names.
        is_stray = values[index].isdigit() and not draft.texts[index - 1]
        if is_stray or not _property(draft, index, targets):
            draft.texts[index:stop] = [""] * (stop - index)
    if not any(draft.texts[start + 1 :]) and len(values) > start + 1:
        draft.drop()


def _property(draft: Draft, index: int, targets: list[str]) -> bool:
    """Whether the property stays."""
    name, value = draft.value(index), draft.value(index + 1)
    if name in ("LANGUAGE", "LINKER_LANGUAGE") and value == "CUDA":
        draft.texts[index + 1] = "HIP"
    elif name == "CUDA_SOURCE_PROPERTY_FORMAT" and value == "OBJ":
        draft.texts[index : index + 2] = ["LANGUAGE", "HIP"]
    elif relocatable.is_cmake_setting(name):
        lines = [line for target in targets for line in _separable(target)]
        draft.after += _when(value, lines) if lines else []
        return False
    elif re.fullmatch(r"CUDA_(?:PTX|CUBIN|FATBIN|OPTIX)_COMPILATION", name):
        message = (
            f"CMake has no {name} for HIP; run hipcc --cuda-device-only -c in a custom command"
        )
        draft.remark(codes.UNTRANSLATED, index, message)
    elif (row := find_name(name)) and "property" in row.kinds:
        draft.texts[index] = row.hip
        raise_standard(draft, index)
        return bool(row.hip)
    return True


def raise_standard(draft: Draft, index: int) -> None:
    """ROCm's libraries need C++17."""
    if draft.value(index).endswith("HIP_STANDARD") and draft.value(index + 1) in _OLD_STANDARDS:
        draft.texts[index + 1] = "17"


def _separable(target: str) -> list[str]:
    # PUBLIC, because whatever links a static library links its device code too.
    return [
        f"target_compile_options({target} PRIVATE {_COMPILE_SEPARATELY})",
        f"target_link_options({target} PUBLIC {_LINK_SEPARATELY})",
    ]


def _when(condition: str, lines: list[str]) -> list[str]:
    if "${" in condition:
        return [f"if({condition})", *(f"  {line}" for line in lines), "endif()"]
    return [] if relocatable.is_off(condition) else lines


def port_setting(draft: Draft) -> None:
    name, value, *_ = *draft.values, "", ""
    if relocatable.is_cmake_setting(name):
        lines = [
            f"add_compile_options({_COMPILE_SEPARATELY})",
            f"add_link_options({_LINK_SEPARATELY})",
        ]
        draft.drop(*_when(value, lines))


def link_like_compile(draft: Draft) -> None:
    """clang wants at the link, too, the options that change how objects fit together."""
    if draft.values == draft.command.values or draft.is_dropped:
        return
    command = "add_link_options("
    if draft.name == "target_compile_options":
        scope = "INTERFACE" if "INTERFACE" in draft.values else "PUBLIC"
        command = f"target_link_options({draft.texts[0]} {scope} "
    if relocatable.is_requested(_items(draft.texts)):
        draft.after.append(f"{command}{_LINK_SEPARATELY})")
    if _NAMES_OPENMP(draft.texts):
        draft.after.append(f"{command}{_LINK_OPENMP})")


def port_old_command(draft: Draft, scope: CMakeScope) -> None:
    """The commands of FindCUDA."""
    name, values = draft.name.removeprefix("cuda_"), draft.values
    if name in ("add_executable", "add_library") and values:
        draft.name = name
        stop = values.index("OPTIONS") if "OPTIONS" in values else len(values)
        options = ["${CUDA_NVCC_FLAGS}", *filter(None, values[stop + 1 :])]
        draft.texts[stop:] = [""] * (len(values) - stop)
        draft.needs += language.package("hip")
        has_keyword = scope.values("CUDA_LINK_LIBRARIES_KEYWORD")
        keyword = " ${CUDA_LINK_LIBRARIES_KEYWORD}" if has_keyword else ""
        draft.after += [
            f'string(REPLACE ";" " " hip_options "{" ".join(options)}")',
            f"target_compile_options({values[0]} PRIVATE {_OLD_OPTIONS})",
            f"target_link_libraries({values[0]}{keyword} hip::host)",
        ]
        if scope.has(_items(options), relocatable.is_requested):
            draft.after.append(f"target_link_options({values[0]} PUBLIC {_LINK_SEPARATELY})")
        if scope.has(_items(options), _NAMES_OPENMP):
            draft.after.append(f"target_link_options({values[0]} PUBLIC {_LINK_OPENMP})")
    elif name == "include_directories":
        draft.name = name
    elif name in ("select_nvcc_arch_flags", "detect_installed_gpus", "build_clean_target"):
        draft.drop()
    elif (library := re.fullmatch(r"add_(cublas|cufft)_to_target", name)) and values:
        found = find_library(library[1])
        assert found
        draft.needs += language.package(found.package)
        draft.drop(f"target_link_libraries({draft.texts[0]} {found.target})")
    elif re.fullmatch(r"compile\w*|wrap_srcs|\w+_separable_compilation_\w+", name):
        message = f"{draft.name} belongs to FindCUDA; give the .cu files to add_library(... OBJECT)"
        draft.remark(codes.UNTRANSLATED, None, message, "error")


def mark_sources(draft: Draft, scope: CMakeScope, marked: Set[str]) -> None:
    """CMake skips a `.cu` file in silence unless it is told the file's language."""
    if not {"IMPORTED", "ALIAS", "INTERFACE"}.isdisjoint(draft.values[1:2]):
        return
    sure, mixed = [], []
    arguments = set(draft.texts)
    for text in filter(None, _files(draft.texts[1:])):
        if text in marked:
            continue
        has_cuda = scope.has([text], _names_cuda_file)
        if has_cuda and not scope.has([text], _names_other_file):
            sure.append(f'"{text}"' if f'"{text}"' in arguments and text[-1] != "}" else text)
        elif has_cuda or (scope.has([text], _is_open_ended) and _has_cuda_files(draft, scope)):
            mixed.append(f'"{text}"' if " " in text else text)
    if mixed:
        draft.after += [
            f"set(hip_sources {' '.join(sure + mixed)})",
            'list(FILTER hip_sources INCLUDE REGEX "[.]cu$")',
        ]
        sure = ["${hip_sources}"]
    if sure:
        if draft.values[0] not in scope.targets:
            sure.append(f"TARGET_DIRECTORY {draft.texts[0]}")
        draft.after.append(f"set_source_files_properties({_wrapped(sure)} PROPERTIES LANGUAGE HIP)")


def marked_sources(scope: CMakeScope) -> set[str]:
    """The files and variables that this file marks as HIP already, as they are written."""
    marking = (
        command
        for command in scope.commands
        if command.values[:1] == ["hip_sources"] or {"LANGUAGE", "HIP"} <= {*command.values}
    )
    return {text for command in marking for text in _files([a.text for a in command.arguments])}


def _files(arguments: list[str]) -> list[str]:
    """As `_items`, but a space in quotes is part of a name."""
    return [
        text
        for argument in arguments
        for text in (plain(argument).split(";") if "$<" not in argument else _items([argument]))
    ]


def _items(arguments: list[str]) -> list[str]:
    return [item.text for argument in arguments for item in items(argument)]


def _names_cuda_file(texts: Sequence[str]) -> bool:
    return any(text.endswith(".cu") for text in texts)


def _names_other_file(texts: Sequence[str]) -> bool:
    return not all(text.endswith(".cu") for text in texts)


def _is_open_ended(texts: Sequence[str]) -> bool:
    """Whether a glob or an unknown variable leaves the suffix of some source open."""
    return any(
        text.endswith(("*", "}", "]")) and not _NOT_A_SOURCE.fullmatch(text) for text in texts
    )


def _has_cuda_files(draft: Draft, scope: CMakeScope) -> bool:
    is_shared = draft.command.in_function or not scope.unit.path.endswith("CMakeLists.txt")
    folder = "" if is_shared else posixpath.dirname(scope.unit.path)
    return any_starts_with(_cuda_files(scope.unit.project), folder)


@per_project
def _cuda_files(project: Project) -> list[str]:
    return sorted(path for path in project.paths if path.endswith(".cu"))


def _wrapped(words: list[str]) -> str:
    line = " ".join(words)
    return line if len(line) <= 60 else "".join(f"\n    {word}" for word in words) + "\n   "
