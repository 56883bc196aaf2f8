"""The commands that give CMake's variables their values."""

import re

from porter.buildfiles.cmake_syntax import Command, commands_of, items
from porter.caches import per_source
from porter.syntax.source import Source

_KEYWORD = re.compile(r"PARENT_SCOPE|CONFIGURE_DEPENDS|FOLLOW_SYMLINKS")


def assignment(command: Command) -> tuple[str, int] | None:
    """The variable that a command sets or extends, and the argument at which its values start."""
    values = command.values
    if command.name in ("set", "option", "find_library", "find_path") and values:
        return values[0], 1
    if len(values) < 2:
        return None
    if command.name in ("list", "string") and values[0] in ("APPEND", "PREPEND"):
        return values[1], 2
    if command.name == "file" and values[0].startswith("GLOB"):
        return values[1], 2
    return None


def assigned_items(command: Command) -> list[str]:
    found: list[str] = []
    assigned = assignment(command)
    for argument in command.arguments[assigned[1] :] if assigned else ():
        if argument.text == "CACHE":
            break
        found += [item.text for item in items(argument.text) if not _KEYWORD.fullmatch(item.text)]
    return found


@per_source
def setters_in(source: Source) -> dict[str, list[Command]]:
    """For each variable, the file's commands that set or extend it."""
    found: dict[str, list[Command]] = {}
    for command in commands_of(source):
        if assigned := assignment(command):
            found.setdefault(assigned[0], []).append(command)
    return found
