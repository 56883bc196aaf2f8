"""What Makefiles and shell scripts have in common: assignments and commands, made of words."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from porter.buildfiles.words import Word, references, split_words
from porter.model import Span

StepKind = Literal["assignment", "if", "else", "endif", "include", "recipe"]

_SETTING = re.compile(r"([A-Za-z_]\w*)(\+?=)")
_PRINTS = re.compile(r"[@+-]*(?:echo|printf|\$\(ECHO\))")


class Statement(NamedTuple):
    """A list of words and what it is for.

    A `setting` is a command's `NAME=value` argument, a `test` a side of a conditional, and a
    `part` an argument of a Make function in the statement `parent`. `branch` is 0 outside
    conditionals. `inputs` are the prerequisites of a recipe's rule. A command's `name` is that
    of its Make macro, or `name()` for a shell function that hands it all its arguments.
    """

    kind: Literal["assignment", "setting", "command", "test", "part"]
    path: str
    span: Span
    words: Sequence[Word]
    branch: int
    name: str = ""
    operator: Word = Word(0, 0, "")
    inputs: Sequence[Word] = ()
    parent: "Statement | None" = None

    @property
    def key(self) -> tuple[str, Span]:
        return self.path, self.span

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def is_value(self) -> bool:
        """Whether it gives words to the variable, macro or shell function `name`."""
        return self.kind in ("assignment", "command") and bool(self.name)

    @property
    def extends(self) -> bool:
        """Whether an assignment keeps the variable's old words."""
        return self.operator.text == "+=" or any(
            self.name in references(word.text) for word in self.words
        )

    @property
    def only_prints(self) -> bool:
        return self.kind == "command" and bool(_PRINTS.fullmatch(self.words[0].text))


class Step(NamedTuple):
    """What a line of a Makefile does, for going through it in order as make would.

    | `kind`            | `operator`                       | `texts`                     |
    |-------------------|----------------------------------|-----------------------------|
    | `assignment`      | `=`, `:=`, `+=` and so on        | The name and the value      |
    | `if`, `else`      | `ifeq` and its kin, if any       | The sides, or the name      |
    | `include`         |                                  | The files, as one text      |
    | `recipe`          |                                  | The rule's line and its own |
    """

    kind: StepKind
    operator: str
    texts: tuple[str, ...]


class Script(NamedTuple):
    """`includes` are the other files that it reads, as written. Only a Makefile has `steps`."""

    path: str
    statements: list[Statement]
    includes: list[str]
    comments: list[Span]
    steps: list[Step]


def value_words(text: str, start: int, end: int) -> list[Word]:
    """The words of a shell value, which may be a quoted list or an array."""
    value = text[start:end]
    is_wrapped = len(value) > 1 and value[0] + value[-1] in ('""', "''", "()")
    if is_wrapped and (value[0] == "(" or value[0] not in value[1:-1].replace("\\" + value[0], "")):
        start, end = start + 1, end - 1
    return [word for word in split_words(text, start, end) if word.text != "\n"]


def settings_of(text: str, command: Statement) -> list[Statement]:
    """The `NAME=value` words of a command, such as `make NVCC=nvcc`."""
    found = []
    previous = ""
    for word in () if command.only_prints else command.words:
        match = _SETTING.match(word.text) if "=" in word.text else None
        if match and not re.fullmatch(r"-D|-+gen[\w-]*code", previous):
            words = value_words(text, word.start + match.end(), word.end)
            found.append(Statement("setting", command.path, word.span, words, -1, match[1]))
        previous = word.text
    return found
