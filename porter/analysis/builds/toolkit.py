"""Paths into the CUDA toolkit, and the same places in ROCm."""

import re
from collections.abc import Callable

_VERSION = r"(?:\d[\d.]*|\$[({]\w+[)}]|\$\w+)"
_ROOT = (
    r"(?:(?<=-[IL])|(?<=:-)|(?<![\w.)}/-]))(?:"
    r"/opt/nvidia/hpc_sdk/[^/\s]+/[^/\s]+/(?:cuda|math_libs)(?:/\d[\d.]*)?"
    rf"|/(?:usr/local|usr/lib|opt)/(?:cuda|nvidia-cuda-toolkit)(?:[-/]?{_VERSION})?"
    r"|(?:/[\w.+-]+){1,8}?/(?:cuda|CUDA|cuda-?toolkit)[-_/]?v?\d+\.\d[\d.]*"
    r")(?![\w.-])"
)
ROOT = re.compile(_ROOT)
_REFERENCE = rf"\$(?:ENV)?[({{](?P<bracketed>\w+)(?::-{_ROOT})?[)}}]|\$(?P<bare>\w+)"
_PATH = re.compile(rf"(?:{_ROOT}|{_REFERENCE})(?P<quote>\"?)(?P<tail>(?:/[\w.+-]*)*)")
_TAIL = re.compile(
    r"/*(?:/targets/[\w-]+)?(?:/(?P<lib>lib(?:64|/x64)?(?:/stubs)?)|(?P<same>/include|/bin))"
)
ROOT_NAME = re.compile(
    r"(?i)CUDA_?(?:TOOLKIT|INSTALL|INSTALLATION)?_?(?:HOME|PATH|ROOT|DIR|PREFIX|ROOT_DIR|BASE)?"
)


def in_rocm(text: str, rocm: str, stands_for: Callable[[str], str | None]) -> tuple[str, list[str]]:
    """`text` with its toolkit paths moved under `rocm`, and the paths that have no twin there.

    `stands_for` gives the new text of a reference to the toolkit's root, and `None` for others.
    """
    if "$" not in text and "/" not in text:
        return text, []
    lost = []

    def moved(match: re.Match[str]) -> str:
        written = text[match.start() : match.start("quote")]
        root = stands_for(written) if match["bracketed"] or match["bare"] else rocm
        if ":-" in written and root in (None, written):  # `${TOOLKIT:-/usr/local/cuda}`
            root = ROOT.sub(lambda _: rocm, written)
        if root is None:
            return match[0]
        tail = match["tail"]
        known = _TAIL.match(tail)
        if known and tail[known.end() :][:1] in ("", "/"):
            rest = tail[known.end() :]
            rest = "" if rest.rstrip("/") == "/cccl" else re.sub(r"^/nvcc\b", "/hipcc", rest)
            tail = (known["same"] or "/lib") + rest
        elif tail.strip("/"):
            lost.append(match[0])
            return match[0]
        return root + match["quote"] + tail

    return _PATH.sub(moved, text), lost
