"""The two lines that open each file of `porter_support/` in a tree that keeps CUDA."""

import re

from porter.version import version

# Lets any project keep the file, under any licence, with no notice.
_LICENCE = "SPDX-License-Identifier: 0BSD"
_COMMENTS = {".h": "/* {} */", ".md": "<!-- {} -->"}
_VERSION = re.compile(r"(?<=Written by porter )\d\S*")


def stamped(path: str, text: str, suffix: str = "") -> str:
    """`suffix` says what kind of file it is, where its path does not."""
    comment = _COMMENTS.get(suffix or path[path.rfind(".") :], "# {}")
    lines = (_LICENCE, f"Written by porter {version()}")
    start = text.find("\n") + 1 if text.startswith("#!") else 0
    return text[:start] + "".join(comment.format(line) + "\n" for line in lines) + text[start:]


def is_in_step(old: str, new: str) -> bool:
    """Whether the two differ at most in porter's version and their line ends."""
    old, new = (_VERSION.sub("", text, 1).replace("\r\n", "\n") for text in (old, new))
    return old == new
