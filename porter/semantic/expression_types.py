"""The types of expressions. Arguments and subscripts are passed over, not read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from porter.model import Span
from porter.semantic.bindings import Binding
from porter.semantic.declarations import FUNDAMENTAL
from porter.semantic.names import MOST_NAMESAKES
from porter.semantic.ownership import Ownership
from porter.semantic.places import Place, bind
from porter.semantic.signatures import signature_of
from porter.semantic.type_lookup import CONTAINERS, TypeLookup
from porter.semantic.type_names import parse_type_name
from porter.semantic.types import (
    ARITHMETIC,
    DEVICE_POINTER_MEMBERS,
    STANDARD_ALIASES,
    UNKNOWN,
    VECTORS,
    Type,
    Types,
    any_of,
)
from porter.semantic.values import Evaluator
from porter.syntax.brackets import Brackets

_LONGEST_EXPRESSION = 4000
_NAME = re.compile(r"\s*((?:::\s*)?(?:typename\s+|template\s+)?[A-Za-z_$][\w$]*)")
_NUMBER = re.compile(r"\s*(\.?\d(?:[eEpP][-+]|[\w.'])*)")
_PREFIX = re.compile(r"\s*(\+ ?\+|- ?-|[-+*&!~])")
_POSTFIX = re.compile(r"\s*(\.|->|\[|\(|\+ ?\+(?!\s*[\w(])|- ?-(?!\s*[\w(]))")
_BINARY = re.compile(r"\s*(&&|\|\||[=!<>]=|(?:<<|>>|[-+*/%&|^]) ?=(?!=)|<<|>>|[-+*/%&|^<>=?:,])")
_AFTER_ARGUMENTS = re.compile(r"\s*(?:[({]|::)")
_STARTS_OPERAND = re.compile(r"\s*[\w($.{~!]")
_TESTS = frozenset("&& || == != < > <= >=".split())
_ARITHMETIC_LEVELS = (("*", "/", "%"), ("+", "-"), ("<<", ">>"), ("&", "^", "|"))
_BUILT_IN = {
    **dict.fromkeys(("threadIdx", "blockIdx"), "uint3"),
    **dict.fromkeys(("blockDim", "gridDim"), "dim3"),
    **dict.fromkeys(("true", "false"), "bool"),
    "warpSize": "int",
}
_GIVES_ELEMENT = frozenset({"at", "front", "back", "top", "value"})
_SMART_POINTERS = {"make_unique": "unique_ptr", "make_shared": "shared_ptr"}
_GIVES_POINTER = frozenset({"data", "get", "begin", "end"})


class _Malformed(Exception):
    pass


class _Operand(NamedTuple):
    """`result` is what calling it gives."""

    types: Types = (UNKNOWN,)
    result: Types = (UNKNOWN,)


class ExpressionTypes:
    def __init__(self, ownership: Ownership, values: Evaluator) -> None:
        self.lookup = TypeLookup(ownership, values, self.of)

    def of(self, code: str, place: Place) -> Types:
        if len(code) > _LONGEST_EXPRESSION:
            return (UNKNOWN,)
        expanded = self.lookup.macros.expand(code, place.source, place.offset)
        try:
            return _Reader(self.lookup, expanded, place).whole()
        except _Malformed:
            return (UNKNOWN,)


def literal_type(literal: str) -> Type:
    text = literal.lower().replace("'", "")
    is_hexadecimal = text.startswith("0x")
    if "." in text or ("p" if is_hexadecimal else "e") in text:
        return Type({"f": "float", "l": "long double"}.get(text[-1], "double"))
    digits = text.rstrip("ul")
    suffix = text[len(digits) :]
    if len(digits) > 9 and "l" not in suffix:
        return Type("unsigned") if is_hexadecimal and len(digits) == 10 and suffix else UNKNOWN
    name = " ".join(["long"] * suffix.count("l"))
    return Type(f"unsigned {name}".strip() if "u" in suffix else name or "int")


class _Reader:
    def __init__(self, lookup: TypeLookup, code: str, place: Place) -> None:
        self.lookup, self.code, self.place = lookup, code, place
        self.brackets, self.at = Brackets(code), 0

    def whole(self) -> Types:
        operands, signs = [self._unary()], []
        while match := _BINARY.match(self.code, self.at):
            self.at = match.end()
            signs.append(match[1])
            operands.append(self._unary())
        if self.code[self.at :].strip():
            raise _Malformed
        return _combined(operands, signs)

    def _inner(self, code: str) -> Types:
        return _Reader(self.lookup, code, self.place).whole()

    def _peek(self) -> str:
        self.at = len(self.code) - len(self.code[self.at :].lstrip())
        return self.code[self.at : self.at + 1]

    def _group(self) -> str:
        """Moves past the brackets that come next, and gives their inside."""
        opener, start = self._peek(), self.at
        close = None
        if opener:
            close = (self.brackets.closing_angle if opener == "<" else self.brackets.closing)(start)
        if not close:
            raise _Malformed
        self.at = close + 1
        return self.code[start + 1 : close]

    def _unary(self) -> Types:
        signs = []
        while prefix := _PREFIX.match(self.code, self.at):
            self.at = prefix.end()
            signs.append(prefix[1])
        found = self._postfix(self._primary())
        for sign in reversed(signs):
            if sign == "*":
                found = any_of(map(self.lookup.element, found))
            elif sign == "&":
                found = tuple(each.wrapped(pointers=1) for each in found)
            elif sign == "!":
                found = (Type("bool"),)
        return found

    def _primary(self) -> _Operand:
        if number := _NUMBER.match(self.code, self.at):
            self.at = number.end()
            return _Operand((literal_type(number[1]),))
        opener = self._peek()
        if opener == "(":
            inside = self._group()
            if not self._is_cast(inside):
                return _Operand(self._inner(inside))
            _ = self._group() if self._peek() == "{" else self._unary()
            return _Operand(self.lookup.named(inside, self.place))
        if opener in ("'", '"'):
            self.at = self.code.find(opener, self.at + 1) + 1 or len(self.code)
            return _Operand((Type("char", pointers=int(opener == '"')),))
        return self._named(self._qualified_name())

    def _is_cast(self, inside: str) -> bool:
        name = parse_type_name(inside)
        if not name or not self._peek():
            return False
        if _STARTS_OPERAND.match(self.code, self.at) and self._peek() not in ".(":
            return True
        ends_in_name = inside.rstrip()[-1] not in "*&]"
        if self._peek() not in "(*&-+" or (name.depth and ends_in_name) or name.arrays:
            return False
        written = "::".join(part.name for part in name.parts)
        found = self.lookup.names.lookup(written, self.place.source, self.place.offset)
        if found or not ends_in_name:
            return all(binding.kind == "type" for binding in found)
        is_builtin = written in ARITHMETIC or written in STANDARD_ALIASES or written in VECTORS
        return is_builtin or self._peek() == "("

    def _qualified_name(self) -> str:
        """With its template arguments."""
        start = self.at
        while True:
            name = _NAME.match(self.code, self.at)
            if not name:
                raise _Malformed
            self.at = name.end()
            if self._peek() == "<":
                close = self.brackets.closing_angle(self.at)
                if close and _AFTER_ARGUMENTS.match(self.code, close + 1):
                    self.at = close + 1
            if name[1] == "decltype":
                self._group()
            following = _NAME.match(self.code, self.at)
            is_compound = following and name[1] in FUNDAMENTAL
            if not following or not (is_compound or following[1].startswith("::")):
                return self.code[start : self.at].strip()

    def _named(self, written: str) -> _Operand:
        lookup, place = self.lookup, self.place
        if written in ("sizeof", "alignof"):
            _ = self._group() if self._peek() == "(" else self._unary()
            return _Operand((Type("unsigned long"),))
        if written == "new":
            made = lookup.named(self._qualified_name(), place)
            while self._peek() in ("[", "(", "{"):
                self._group()
            return _Operand(tuple(each.wrapped(pointers=1) for each in made))
        if written == "this":
            return _Operand(tuple(each.wrapped(pointers=1) for each in self._enclosing_class()))
        name = parse_type_name(written)
        if not name:
            raise _Malformed
        last, arguments = name.parts[-1]
        if last.endswith("_cast") and arguments:
            return _Operand(result=lookup.named(arguments[0], place))
        path = "::".join(part.name for part in name.parts)
        found = lookup.names.lookup(path, place.source, place.offset)
        if self._peek() == "{":
            self._group()
            return _Operand(lookup.named(written, place))
        if any(binding.kind == "type" for binding in found):
            return _Operand(result=lookup.named(written, place))
        if found:
            return self._bound([(binding, place) for binding in found], arguments or ())
        if path in _BUILT_IN:
            return _Operand((Type(_BUILT_IN[path]),))
        if arguments and (last in CONTAINERS or last in _SMART_POINTERS):
            container = _SMART_POINTERS.get(last, last)
            return _Operand(result=lookup.named(written.replace(last, container, 1), place))
        made_name = path.removeprefix("make_")
        if made_name in VECTORS:
            return _Operand(result=(Type(made_name),))
        is_type = path in ARITHMETIC or path == "dim3" or last.endswith("_t") or last == "decltype"
        is_type = is_type or last in STANDARD_ALIASES or path.startswith("CU")
        return _Operand(result=lookup.named(written, place)) if is_type else _Operand()

    def _enclosing_class(self) -> Types:
        source, offset, _ = self.place
        function = source.function_at(offset)
        owners = signature_of(source, function).owners if function else ()
        classes = [region.name for region in source.regions_at(offset) if region.is_class]
        name = "::".join(owners or classes[-1:])
        return self.lookup.named(name, self.place) if name else (UNKNOWN,)

    def _bound(self, found: list[tuple[Binding, Place]], arguments: tuple[str, ...]) -> _Operand:
        if len(found) > MOST_NAMESAKES:
            return _Operand()
        types, results = [], []
        for binding, place in found:
            if (function := binding.function) and arguments:
                parameters = signature_of(binding.source, function).template_parameters
                inside = place.moved(binding.source, binding.at.start)
                place = bind(inside, parameters, [(text, self.place) for text in arguments])
                declared = self.lookup.of_declaration(binding.declaration, place)
            else:
                declared = self.lookup.declared(binding, place)
            # A variable such as `dim3 grid(n);` outside a function is taken for a prototype.
            types.append((UNKNOWN,) if binding.kind == "function" else declared)
            results.append(declared if function else (UNKNOWN,))
        return _Operand(any_of(types), any_of(results))

    def _postfix(self, operand: _Operand) -> Types:
        while match := _POSTFIX.match(self.code, self.at):
            sign = match[1]
            if sign in "([":
                self._group()
                if sign == "[":
                    operand = _Operand(any_of(map(self.lookup.element, operand.types)))
                elif operand.result == (UNKNOWN,):
                    called = (self.lookup.operator_result(each, "()") for each in operand.types)
                    operand = _Operand(any_of(called))
                else:
                    operand = _Operand(operand.result)
                continue
            self.at = match.end()
            if sign in (".", "->"):
                owners = operand.types
                if sign == "->":
                    owners = any_of(map(self.lookup.element, owners))
                name = parse_type_name(self._qualified_name())
                if not name:
                    raise _Malformed
                each = [self._member(owner, *name.parts[-1]) for owner in owners]
                operand = _Operand(any_of(e.types for e in each), any_of(e.result for e in each))
        return operand.types

    def _member(self, owner: Type, name: str, arguments: tuple[str, ...] | None) -> _Operand:
        lookup = self.lookup
        if owner.rank and name in ("x", "y", "z", "w"):
            return _Operand((Type(VECTORS[owner.name][0]),))
        if owner.is_one_of(["dim3"]):
            return _Operand((Type("unsigned"),))
        if name in DEVICE_POINTER_MEMBERS and owner.name.startswith("CUDA_MEMCPY"):
            return _Operand((Type("CUdeviceptr"),))
        if found := lookup.members(owner, name):
            return self._bound(found, arguments or ())
        if owner.arguments and name in ("first", "second"):
            return _Operand(lookup.argument(owner, int(name == "second")))
        if owner.arguments and name in _GIVES_ELEMENT | _GIVES_POINTER:
            elements = lookup.element(owner)
            return _Operand(result=tuple(e.wrapped(int(name in _GIVES_POINTER)) for e in elements))
        if owner.name:
            return _Operand()
        variables = [each for each in lookup.namesakes(name) if each[0].kind == "variable"]
        types = self._bound(variables, ()).types
        # A template is written for the project's classes. Another object may be anyone's.
        is_own = owner.parameter and name not in ("first", "second", "value")
        return _Operand(types if is_own else any_of([types, (UNKNOWN,)]))


def _combined(operands: list[Types], signs: list[str]) -> Types:
    """The loosest operator decides."""
    if "," in signs:
        after = len(signs) - signs[::-1].index(",")
        return _combined(operands[after:], signs[after:])
    if any(sign.endswith("=") and sign not in _TESTS for sign in signs):
        return operands[0]
    if "?" in signs and ":" in signs:
        return any_of(_combined(operands[a:b], signs[a : b - 1]) for a, b in _choices(signs))
    if not _TESTS.isdisjoint(signs):
        return (Type("bool"),)
    for level in _ARITHMETIC_LEVELS:
        operands, signs = _folded(operands, signs, level)
    return operands[0] if not signs else (UNKNOWN,)


def _folded(
    operands: list[Types], signs: list[str], level: tuple[str, ...]
) -> tuple[list[Types], list[str]]:
    """What is left when the operators of one level of precedence have been applied."""
    folded = operands[:1]
    for sign, operand in zip(signs, operands[1:], strict=True):
        if sign in level:
            lefts = folded.pop()
            operand = any_of((_applied(sign, left, right),) for left in lefts for right in operand)
        folded.append(operand)
    return folded, [sign for sign in signs if sign not in level]


def _choices(signs: list[str]) -> Iterator[Span]:
    """The operands of each value that `a ? b : c ? d : e` may give."""
    marks = [at for at, sign in enumerate(signs) if sign in "?:"]
    for mark, following in zip(marks, [*marks[1:], len(signs)], strict=True):
        if signs[following : following + 1] != ["?"]:
            yield Span(mark + 1, following + 1)


def _applied(sign: str, left: Type, right: Type) -> Type:
    if left.is_arithmetic and (right.is_arithmetic or sign in ("<<", ">>")):
        names = ("int", left.name) if sign in ("<<", ">>") else ("int", left.name, right.name)
        return Type(max(names, key=ARITHMETIC.index))
    if sign not in "+-":
        return UNKNOWN
    # A pointer or a handle, with an offset.
    if left.name and not left.record and not left.is_arithmetic:
        return Type("long") if sign == "-" and left.base == right.base and not left.rank else left
    return right if sign == "+" and not right.record and not right.is_arithmetic else UNKNOWN
