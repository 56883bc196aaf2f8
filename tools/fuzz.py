"""Fuzzes one parser, through the whole engine, with mutations of a folder's files.

python -m tools.fuzz TARGET [FOLDER] [--seconds N] [--seed N] [--keep FOLDER]

A failure is an exception, an input that takes seconds, or a port that a second port changes.
"""

import argparse
import os
import random
import re
import signal
import sys
import time
import traceback
from pathlib import Path
from typing import NamedTuple

from porter.engine.tree import Wanted, port_tree
from porter.project.discover import Tree
from porter.reports import wanted_for
from porter.settings import Settings

SLOW_SECONDS = 5
WINDOW = 1500


class Target(NamedTuple):
    """Seeds are windows around `focus` in files that match `globs`; `words` are spliced in."""

    globs: str
    focus: str
    words: str


TARGETS = {
    "lexer": Target(
        "*.cu *.cuh *.h",
        r"cuda|__device__|warp|#",
        '" \' /* */ // \\ \\\n R"x( )x" # ## #if #else #endif #define #include \n { } ( ) é \r',
    ),
    "launch": Target("*.cu", r"<<\s*<", "<<< >>> << >> < > ( ) , :: [ ] { } ; operator \n #define"),
    "ptx": Target(
        "*.cu *.cuh *.ptx",
        r"\basm\b|\.entry|\.loc",
        '%0 %9 %% @p ! | { } [ ] ; , : " .reg .b64 .v4 .cc .pred "=r" "+l" "n" ( ) 0f -1 .file',
    ),
    "names": Target(
        "*.cu *.cuh",
        r"typedef|using|struct|auto|float4|CUdeviceptr",
        "typedef using namespace struct template auto decltype( float4 CUdeviceptr"
        " volatile operator :: < > { } ( ) [ ] {1} = , ; . * & \n #define #if #else #endif",
    ),
    "constant": Target(
        "*.cu *.cuh",
        r"__shared__|dim3|constexpr|#\s*if",
        "sizeof( ( ) [ ] ? : << / % - ~ 0 99999999999999999999 0x 1e9 , dim3("
        " __CUDA_ARCH__ defined",
    ),
    "build": Target(
        "Makefile *.mk CMakeLists.txt *.cmake *.sh setup.py",
        r"(?i)nvcc|cuda",
        "$( ${ $< ( ) } > \" ' \\\n \n \t # = := ; , [[ ]]"
        " nvcc -arch -gencode -Xcompiler ifeq endif",
    ),
}


def mutate(text: str, words: list[str], chance: random.Random) -> str:
    for _ in range(chance.randint(1, 5)):
        at = chance.randint(0, len(text))
        length = chance.choice([1, 1, 3, 10, 80])
        other = chance.randint(0, len(text))
        inserted = chance.choice(
            ["", chance.choice(words), chance.choice(words) * 3, text[other : other + length]]
        )
        text = text[:at] + inserted + text[at + (0 if inserted else length) :]
    return text


def port_twice(name: str, data: bytes, settings: Settings) -> None:
    wanted = wanted_for([Path("report.json")], Wanted(patch=True))
    files = {name: data}
    for is_second in (False, True):
        tree = Tree(Path(os.devnull), [name], sorted(files.keys() - {name}), [], [], [], {}, files)
        changed = port_tree(tree, settings, wanted).changed
        if is_second and changed:
            raise NotIdempotent
        files = files | {file.path: file.content or b"" for file in changed}


class NotIdempotent(Exception):
    pass


def _too_slow(*_: object) -> None:
    raise TimeoutError


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("golden"))
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, default=Path("build/fuzz"), help="for failing inputs")
    arguments = parser.parse_args()
    target, chance = TARGETS[arguments.target], random.Random(arguments.seed)
    paths = sorted(path for glob in target.globs.split() for path in arguments.folder.rglob(glob))
    texts = ((path.name, path.read_text("utf-8", "replace")) for path in paths if path.is_file())
    seeds = [(name, text) for name, text in texts if re.search(target.focus, text)]
    if not seeds:
        sys.exit(f"{arguments.folder} holds nothing to start from")

    os.environ["PORTER_DEBUG"] = "1"
    signal.signal(signal.SIGVTALRM, _too_slow)
    failures: dict[str, int] = {}
    deadline, count = time.monotonic() + arguments.seconds, 0
    while time.monotonic() < deadline:
        name, text = chance.choice(seeds)
        at = chance.choice([match.start() for match in re.finditer(target.focus, text)])
        window = text[text.rfind("\n\n", 0, max(0, at - WINDOW // 3)) + 1 : at + WINDOW]
        data = mutate(window, target.words.split(" "), chance).encode()
        settings = Settings(
            warp=chance.choice(("keep", "native")), launch=chance.choice(("chevron", "ggl")), jobs=1
        )
        count += 1
        signal.setitimer(signal.ITIMER_VIRTUAL, SLOW_SECONDS)
        try:
            port_twice(name, data, settings)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            kind = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
            failures[kind] = failures.get(kind, 0) + 1
            if failures[kind] <= 5:
                kept = arguments.keep / f"{arguments.target}-{arguments.seed}-{count}" / name
                kept.parent.mkdir(parents=True, exist_ok=True)
                kept.write_bytes(data)
                print(f"{kind} ({error}), {settings.warp} {settings.launch}: {kept}", flush=True)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(f"{arguments.target}: {count} inputs, failures: {failures or 'none'}")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
