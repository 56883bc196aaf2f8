"""Finding the variables of a script that do nothing but name the GPU's architecture."""

import re

from porter.analysis.builds import flags
from porter.buildfiles.script import Statement
from porter.buildfiles.variables import Build
from porter.buildfiles.words import references

NVIDIA_ARCHITECTURE = re.compile(r"\"?(?:sm|compute)_\d+[af]?\"?")
_ANY_ARCHITECTURE = re.compile(r"\"?(?:(?:sm_|compute_)?\d{2,3}[af]?|native|gfx[\w,]+)\"?")


def architecture_variables(build: Build, path: str) -> set[str]:
    """Those that can hold AMD's targets instead, so that `make ARCH=...` goes on working.

    Such a variable is always set, by this file alone, and is only read by architecture options or
    passed on to another make.
    """
    candidates = {
        name
        for name, values in build.values.items()
        if all(value.path == path and _is_architecture(value) for value in values)
        and any(not value.branch for value in values)
    }
    in_options: set[str] = set()
    for statement in build.statements if candidates else ():
        texts = statement.texts
        if statement.only_prints or not any(name in t for t in texts for name in candidates):
            continue
        for rewrite in flags.rewrites(texts, True) if statement.path == path else ():
            if rewrite.words == (flags.ARCH,) or not rewrite.words:
                in_options.update(references(rewrite.value))
                texts[rewrite.first : rewrite.stop] = [""] * (rewrite.stop - rewrite.first)
        for text in texts:
            for name in candidates.intersection(references(text)):
                is_passed_on = statement.kind == "setting" and statement.name == name
                if not is_passed_on and not re.match(rf"{name}=|\$\((?:info|warning) ", text):
                    candidates.discard(name)
    return {
        name
        for name in candidates
        if name in in_options or NVIDIA_ARCHITECTURE.fullmatch(build.values[name][0].texts[0])
    }


def _is_architecture(value: Statement) -> bool:
    return (
        value.operator.text != "+="
        and len(value.words) == 1
        and bool(_ANY_ARCHITECTURE.fullmatch(value.words[0].text))
    )
