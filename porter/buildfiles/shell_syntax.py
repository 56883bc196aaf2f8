"""Reading a shell script, with tree-sitter-bash."""

import re
from bisect import bisect_left
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from porter.buildfiles.script import Script, Statement, settings_of, value_words
from porter.buildfiles.words import OPERATORS, Word, split_words
from porter.model import Span

_DEEPEST_SUBSTITUTION = 20
_BRANCHES = frozenset(
    "if_statement elif_clause else_clause case_item do_group function_definition list".split()
)
_PICKS_ARGUMENTS = re.compile(r"\bshift\b|\$\{?[1-9#]")
_ALL_ARGUMENTS = re.compile(r'"?\$(?:[@*]|\{[@*]\})"?')


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def parse_shell(path: str, text: str) -> Script:
    script = Script(path, [], [], [], [])
    # One byte for each character, so that the parser's offsets are ours. CR becomes a space, but
    # moves before a backslash so that continued lines still continue.
    data = text.encode("ascii", "replace").replace(b"\\\r\n", b" \\\n").replace(b"\r", b" ")
    picks = [match.start() for match in _PICKS_ARGUMENTS.finditer(text)]
    pending = [(_parser().parse(data).root_node, 0, 0, "")]
    while pending:
        node, branch, depth, wrapper = pending.pop()
        kind, children = node.type, node.named_children
        if kind == "variable_assignment":
            script.statements.extend(_assignment(path, text, node, branch))
        elif kind == "comment":
            script.comments.append(Span(node.start_byte, node.end_byte))
        elif kind == "function_definition":
            wrapper = _wrapper_name(text, node, picks)
        elif kind in ("command", "test_command"):
            _command(script, text, node, branch, wrapper)
            settings = (child for child in children if child.type == "variable_assignment")
            children = [c for c in children if c.type != "variable_assignment"] + [
                part for setting in settings for part in setting.named_children
            ]
        branch = node.start_byte + 1 if kind in _BRANCHES else branch
        depth += kind == "command_substitution"
        if depth < _DEEPEST_SUBSTITUTION:
            pending += [(child, branch, depth, wrapper) for child in reversed(children)]
    return script


def _wrapper_name(text: str, function: Node, picks: list[int]) -> str:
    """`name()`, unless the function tells its arguments apart, so that none may be added."""
    name = function.child_by_field_name("name")
    if not name or bisect_left(picks, function.start_byte) < bisect_left(picks, function.end_byte):
        return ""
    return f"{text[name.start_byte : name.end_byte]}()"


def _assignment(path: str, text: str, node: Node, branch: int) -> list[Statement]:
    if len(node.children) < 2:
        return []
    name, sign = node.children[:2]
    operator = Word(sign.start_byte, sign.end_byte, text[sign.start_byte : sign.end_byte])
    words = value_words(text, sign.end_byte, node.end_byte)
    span, variable = Span(node.start_byte, node.end_byte), text[name.start_byte : name.end_byte]
    return [Statement("assignment", path, span, words, branch, variable, operator)]


def _command(script: Script, text: str, node: Node, branch: int, wrapper: str) -> None:
    span = Span(node.start_byte, node.end_byte)
    words = [word for word in split_words(text, *span) if word.text not in OPERATORS]
    if node.type == "test_command":
        script.statements.append(Statement("test", script.path, span, words, branch))
    elif words:
        forwards = any(_ALL_ARGUMENTS.fullmatch(word.text) for word in words)
        command = Statement(
            "command", script.path, span, words, branch, wrapper if forwards else ""
        )
        script.statements.extend([command, *settings_of(text, command)])
        if words[0].text in (".", "source"):
            script.includes.extend(word.text.strip("\"'") for word in words[1:2])
