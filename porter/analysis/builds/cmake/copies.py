"""Build steps that copy the toolkit's headers, as programs that compile at run time do."""

import re
from collections.abc import Sequence

from porter.analysis.builds import codes
from porter.analysis.builds.cmake.draft import Draft
from porter.analysis.builds.cmake.names import find_name
from porter.analysis.builds.cmake.scope import CMakeScope
from porter.buildfiles.cmake_syntax import variables_in


def drop_header_copies(draft: Draft, scope: CMakeScope) -> None:
    """ROCm has no files at those paths, so the step would fail the build."""
    values = draft.values
    copy = next((i for i, v in enumerate(values) if re.fullmatch(r"copy\w*", v)), None)
    if copy is None or values[copy - 1] != "-E" or values.count("COMMAND") != 1:
        return
    stop = next(
        (i for i in range(copy, len(values)) if values[i].isupper() and values[i].isalpha()),
        len(values),
    )
    sources = range(copy + 1, stop - 1)
    lost = [index for index in sources if _is_toolkit_header(values[index], scope)]
    for index in lost:
        message = (
            f"ROCm has no {values[index]}, so it is no longer copied; if kernels that are compiled"
            " at run time include HIP's headers, give hipRTC their folder with -I"
        )
        draft.remark(codes.UNTRANSLATED, index, message)
    if len(lost) < len(sources):
        for index in lost:
            draft.texts[index] = ""
    elif lost and values[0] == "TARGET":
        draft.drop()
    elif lost:
        draft.texts[copy:stop] = ["true"] + [""] * (stop - copy - 1)


def _is_toolkit_header(path: str, scope: CMakeScope) -> bool:
    if not (match := re.match(r"\$\{(\w+)\}/.", path)):
        return False
    names = [match[1], *scope.picked_from.get(match[1], ())]
    if values := scope.values(match[1]):
        if values.passes(_refers_to_headers):
            return True
        names += values.references
    return any(map(_holds_headers, names))


def _refers_to_headers(texts: Sequence[str]) -> bool:
    return any(map(_holds_headers, variables_in(" ".join(texts))))


def _holds_headers(variable: str) -> bool:
    row = find_name(variable)
    return bool(row and "headers" in row.kinds)
