"""The types that declarations and written type names stand for, through every kind of alias."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from porter.model import Span
from porter.semantic.bindings import Binding, binding_at, bindings_in
from porter.semantic.declarations import Declaration, Record, base_classes
from porter.semantic.members import members_named
from porter.semantic.names import MOST_NAMESAKES, TYPES
from porter.semantic.ownership import Ownership
from porter.semantic.places import Argument, Place, bind
from porter.semantic.signatures import parameters_of
from porter.semantic.type_names import Part, parse_type_name
from porter.semantic.types import (
    ARITHMETIC,
    STANDARD_ALIASES,
    UNKNOWN,
    VECTORS,
    Type,
    Types,
    any_of,
)
from porter.semantic.values import Evaluator
from porter.syntax.source import Source

T = TypeVar("T")

_MOST_DEPTH = 24
_MOST_STEPS = 200
_SAME_TYPE = frozenset("decay remove_cv remove_const remove_reference remove_cvref".split())
# Past this many files, looking for a member in all classes is slow and tells little.
_MOST_FILES_WITH_NAMESAKES = 8
# Each with the position of the template argument that its elements have.
CONTAINERS = {
    **dict.fromkeys(
        "vector array deque list span initializer_list valarray queue stack".split(), 0
    ),
    **dict.fromkeys("unique_ptr shared_ptr optional host_vector".split(), 0),
    **dict.fromkeys(("map", "unordered_map"), 1),
}


class _TooHard(Exception):
    pass


class _TooDeep(Exception):
    """A chain of aliases is longer than the stack allows. Its far end is worked out first."""

    def __init__(self, binding: Binding) -> None:
        self.binding = binding


class TypeLookup:
    """`expression` gives the type of an expression, which `auto` and `decltype` need."""

    def __init__(
        self, ownership: Ownership, values: Evaluator, expression: Callable[[str, Place], Types]
    ) -> None:
        self.ownership, self.values, self.of_expression = ownership, values, expression
        self.names, self.macros, self.files = ownership.names, ownership.macros, ownership.files
        self._declared: dict[tuple[Source, Span], Types] = {}
        self._namesakes: dict[str, list[tuple[Binding, Place]]] = {}
        self._depth = self._steps = 0

    def settled(self, question: Callable[[], T]) -> T:
        """Every question from outside goes through here."""
        waiting: list[Binding] = []
        while True:
            try:
                if not waiting:
                    return question()
                last = waiting[-1]
                self._declared.pop((last.source, last.at), None)
                self.declared(last, Place(last.source, last.at.start))
                waiting.pop()
            except _TooDeep as error:
                if waiting:  # so that aliases in a circle end
                    self._declared[waiting[-1].source, waiting[-1].at] = (UNKNOWN,)
                waiting.append(error.binding)

    def named(self, written: str, place: Place) -> Types:
        """What a type's name means. One that the project does not declare stands for itself."""
        name = parse_type_name(self.macros.expand(written, place.source, place.offset))
        if not name:
            return (UNKNOWN,)
        found = self._deeper(lambda: self._parts(name.parts, place))
        return tuple(each.wrapped(name.pointers, name.arrays) for each in found)

    def declared(self, binding: Binding, place: Place) -> Types:
        """The type of a variable, an alias or a function's result. `place` gives arguments."""
        home = place.moved(binding.source, binding.at.start)
        if place.arguments and (binding.is_member or binding.reach or binding.declaration.template):
            return self._read(binding, home)
        key = (binding.source, binding.at)
        if key not in self._declared:
            if self._depth > _MOST_DEPTH // 2:
                raise _TooDeep(binding)
            self._declared[key] = (UNKNOWN,)  # ends aliases of each other
            try:
                found = self._read(binding, Place(binding.source, binding.at.start))
            finally:
                del self._declared[key]
            self._declared[key] = found
        return self._declared[key]

    def of_declaration(self, declaration: Declaration, place: Place) -> Types:
        """`place` is where it is declared."""
        if declaration.record:
            found: Types = (Type(declaration.type, record=declaration.record, place=place),)
            if declaration.is_type and not declaration.depth:
                found = (replace(found[0], name=declaration.name),)
        elif declaration.type.split()[-1:] == ["auto"]:
            return self._deduced(declaration, place)
        else:
            found = self.named(declaration.type, place)
        arrays = len(declaration.dimensions)
        return tuple(each.wrapped(declaration.pointers, arrays) for each in found)

    def members(self, owner: Type, name: str) -> list[tuple[Binding, Place]]:
        """Those of that name in a class of the project's or else its bases, each with its place."""
        pending, seen = [owner], set()
        for current in pending:
            record, place = current.record, current.place
            if record and place and (place.source, record.body) not in seen:
                seen.add((place.source, record.body))
                if found := members_named(place.source, record, name):
                    return [(binding, place) for binding in found]
                pending += [
                    each for base in base_classes(record) for each in self.named(base, place)
                ]
        return []

    def namesakes(self, name: str) -> list[tuple[Binding, Place]]:
        """The members of that name in all classes in sight, for an owner whose class is unknown."""
        if name not in self._namesakes:
            is_rare = len(self.files.mentioning(name)) <= _MOST_FILES_WITH_NAMESAKES
            declared = self.files.gather(bindings_in, name) if is_rare else []
            found = [(b, Place(b.source, b.at.start)) for b in declared if b.is_member]
            self._namesakes[name] = found if len(found) <= MOST_NAMESAKES else []
        return self._namesakes[name]

    def element(self, holder: Type) -> Types:
        """What `*`, `->` or a subscript gives."""
        if holder.depth:
            return (holder.unwrapped(),)
        if holder.record:
            return self.operator_result(holder, "[]")
        name = holder.name.rpartition("::")[2]
        found = self.argument(holder, CONTAINERS.get(name))
        # `unique_ptr<T[]>` holds a `T` too.
        return tuple(t.unwrapped() if t.arrays and name.endswith("_ptr") else t for t in found)

    def operator_result(self, owner: Type, sign: str) -> Types:
        record, place = owner.record, owner.place
        if not record or not place:
            return (UNKNOWN,)
        operators = place.source.functions_by_name.get(f"operator{sign}", ())
        own = (
            binding_at(place.source, f.name_span) for f in operators if record.body.holds(f.span)
        )
        return any_of(self.declared(each, place) if each else (UNKNOWN,) for each in own)

    def argument(self, holder: Type, position: int | None) -> Types:
        if position is None or position >= len(holder.arguments):
            return (UNKNOWN,)
        return self.named(*holder.arguments[position])

    def _deeper(self, work: Callable[[], Types]) -> Types:
        """Templates that name themselves, or double at each step, are unknown."""
        depth = self._depth
        self._steps = self._steps + 1 if depth else 0
        if depth > _MOST_DEPTH:
            return (UNKNOWN,)
        if self._steps > _MOST_STEPS:
            raise _TooHard
        self._depth += 1
        try:
            return work()
        except _TooHard:
            if depth:  # what is half done must not be remembered as unknown
                raise
            return (UNKNOWN,)
        finally:
            self._depth = depth

    def _read(self, binding: Binding, place: Place) -> Types:
        declaration = binding.declaration
        if binding.is_parameter and declaration.is_type:
            argument = place.argument(binding)
            return self.named(*argument) if argument else (Type("", parameter=binding),)
        return self.of_declaration(declaration, place)

    def _deduced(self, declaration: Declaration, place: Place) -> Types:
        sign, value = declaration.initialiser[:1], declaration.initialiser[1:].strip()
        if sign in ("(", "{"):
            value = value[:-1]
        found = self._deeper(lambda: self.of_expression(value, place)) if sign else (UNKNOWN,)
        return any_of(map(self.element, found)) if sign == ":" else found

    def _parts(self, parts: tuple[Part, ...], place: Place) -> Types:
        *qualifiers, (name, texts) = parts
        arguments = tuple((text, place) for text in texts or ())
        if name in ARITHMETIC or name == "void":
            return (Type(name),)
        if name == "decltype":
            return self.of_expression(arguments[0][0], place) if arguments else (UNKNOWN,)
        if parts[-2:-1] and parts[-2].name == "conditional" and name == "type":
            return self._chosen(parts[-2].arguments or (), place)
        if name == "conditional_t":
            return self._chosen(texts or (), place)
        trait = parts[-2] if qualifiers and name == "type" else Part(name.removesuffix("_t"), texts)
        if trait.name in _SAME_TYPE and trait.arguments:
            return self.named(trait.arguments[0], place)
        owners = self._parts(tuple(qualifiers), place) if qualifiers else ()
        if any(owner.record or owner.arguments or owner == UNKNOWN for owner in owners):
            return self._member_types(owners, name, arguments)
        written = "::".join(part.name for part in parts)
        found = self.names.lookup(written, place.source, place.offset, TYPES)
        if name in VECTORS or self.files.project.tables.name(name):
            found = [binding for binding in found if self.ownership.hides(binding)]
        if macros := [] if qualifiers else self._object_macros(name, place):
            return any_of(self.named(text, place) for text in macros)
        if found and all(binding.kind == "type" for binding in found):
            return self._instances([(binding, place) for binding in found], arguments)
        if any(binding.kind == "variable" for binding in found):
            return (UNKNOWN,)
        if not found and not qualifiers:
            written = self.names.in_full(written, place.source, place.offset)
        written = written.removeprefix("::")
        written = STANDARD_ALIASES.get(written.removeprefix("std::"), written)
        return (_with_arguments(Type(written), arguments),)

    def _object_macros(self, name: str, place: Place) -> list[str]:
        """Those that are left after expansion, which have several definitions."""
        events = self.macros.definitions(name, place.source, place.offset)
        texts = (e.macro.text for e in events if e.macro and e.macro.parameters is None)
        return [text for text in dict.fromkeys(texts) if name not in text.split()]

    def _chosen(self, arguments: tuple[str, ...], place: Place) -> Types:
        if len(arguments) != 3:
            return (UNKNOWN,)
        test = self.values.signed(arguments[0], place)
        choices = arguments[1:] if test is None else [arguments[1 if test else 2]]
        return any_of(self.named(choice, place) for choice in choices)

    def _member_types(self, owners: Types, name: str, arguments: tuple[Argument, ...]) -> Types:
        found: list[Types] = []
        for owner in owners:
            if members := self.members(owner, name):
                found.append(self._instances(members, arguments))
            elif owner.parameter and name not in ("type", "value_type"):
                aliases = [each for each in self.namesakes(name) if each[0].kind == "type"]
                found.append(self._instances(aliases, arguments))
            elif not owner.record:
                found.append(self.element(owner) if name == "value_type" else (UNKNOWN,))
        return any_of(found)

    def _instances(
        self, found: list[tuple[Binding, Place]], arguments: tuple[Argument, ...]
    ) -> Types:
        """The types that these names give with the template arguments."""
        if any(_specialisation(b) for b, _ in found):
            found = self._specialised(found, arguments)
        if len(found) > MOST_NAMESAKES:
            return (UNKNOWN,)
        types: list[Types] = []
        for binding, place in found:
            head = binding.declaration.template
            if head and arguments and not _specialisation(binding):
                inside = place.moved(binding.source, binding.at.start)
                place = bind(inside, parameters_of(binding.source, head), arguments)
            declared = self.declared(binding, place)
            if binding.declaration.record:
                declared = tuple(_with_arguments(each, arguments) for each in declared)
            types.append(declared)
        return any_of(types)

    def _specialised(
        self, found: list[tuple[Binding, Place]], arguments: tuple[Argument, ...]
    ) -> list[tuple[Binding, Place]]:
        """The one that surely fits, or else all that may."""
        given = [self._meaning(*argument) for argument in arguments]
        possible = []
        for binding, place in found:
            head, pattern = binding.declaration.template, _specialisation(binding)
            if pattern and head and not parameters_of(binding.source, head):
                home = Place(binding.source, binding.at.start)
                wanted = [self._meaning(text, home) for text in pattern]
                pairs = list(zip(given, wanted, strict=False))
                if any(a != b and UNKNOWN not in (a, b) for a, b in pairs):
                    continue
                if given == wanted and UNKNOWN not in given:
                    return [(binding, place)]
            possible.append((binding, place))
        return possible

    def _meaning(self, argument: str, place: Place) -> Type | int:
        """What a template argument is, to compare it with another."""
        value = self.values.signed(argument, place)
        if value is not None:
            return value
        found = self.named(argument, place)
        is_known = found[0].record or found[0].name in ARITHMETIC or found[0].name in VECTORS
        return found[0] if len(found) == 1 and is_known else UNKNOWN


def _with_arguments(template: Type, arguments: tuple[Argument, ...]) -> Type:
    if not arguments:
        return template
    spelled, at = tuple(text for text, _ in arguments), arguments[0][1].offset
    return replace(template, spelled_arguments=spelled, spelled_at=at, arguments=arguments)


def _specialisation(binding: Binding) -> tuple[str, ...]:
    record: Record | None = binding.declaration.record
    name = parse_type_name(f"_{record.specialisation}") if record else None
    return (name and name.parts[0].arguments) or ()
