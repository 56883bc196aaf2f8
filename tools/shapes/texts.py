"""Writing a text, or a set of files, many times over."""

from collections.abc import Callable

Files = dict[str, str]
Shape = Callable[[int], Files]


def numbered(text: str, i: int) -> str:
    return text.replace("<i>", str(i)).replace("<next>", str(i + 1))


def times(n: int, text: str) -> str:
    """`text` n times, with its number for `<i>` and the one after for `<next>`."""
    return "".join(numbered(text, i) for i in range(n))


def files(n: int, texts: Files) -> Files:
    """Each file n times, numbered in its path and its text."""
    return {numbered(path, i): numbered(text, i) for i in range(n) for path, text in texts.items()}
