"""Which declarations a name may mean at some place, by C++'s rules of scope."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from porter.caches import per_source
from porter.model import Span
from porter.project.file_sets import FileSet
from porter.project.visible import VisibleFiles
from porter.semantic.bindings import (
    Binding,
    Home,
    Kind,
    binding_at,
    bindings_in,
    home_at,
    macro_bodies,
    nonlocals_in,
    parameter,
    possible_declarators,
    template_parameter,
)
from porter.semantic.branches import is_conditional, is_excluded
from porter.semantic.declarations import Declaration, base_classes, without_arguments
from porter.semantic.declarators import block_around
from porter.semantic.signatures import parameters_of, signature_of
from porter.syntax.directives import Macro
from porter.syntax.intervals import Intervals
from porter.syntax.outline import Function
from porter.syntax.source import Source

Kinds = frozenset[Kind]
ANYTHING: Kinds = frozenset({"variable", "type", "function", "prototype", "namespace", "using"})
TYPES: Kinds = frozenset({"type", "namespace", "using"})

# Past this many definitions of one name, or uses of one macro, its meaning is unknown.
MOST_NAMESAKES = 32
_MOST_DECLARATIONS = 64
_USING_DIRECTIVE = re.compile(r"\s+namespace\s+([\w:\s]+);")


class _Query(NamedTuple):
    name: str
    source: Source
    offset: int
    kinds: Kinds
    files: FileSet


class _Directive(NamedTuple):
    """A `using namespace`. One in a function has a `reach`."""

    source: Source
    offset: int
    namespace: str
    reach: Span | None


class _Derived(NamedTuple):
    source: Source
    offset: int
    bases: list[str]


class Names:
    """Macros are not looked up here. No binding means the toolkit's, or a header's out of sight."""

    def __init__(self, files: VisibleFiles) -> None:
        self.files = files
        self._found: dict[tuple[str, Source, int, Kinds], list[Binding]] = {}
        self._named_scopes: dict[tuple[str, Source, int], list[Home]] = {}
        self._bases: dict[Home, list[Home]] = {}
        self._nominated: dict[Home, dict[Home, _Directive]] = {}
        self._inherited_by: dict[object, dict[Home, list[Binding]]] = {}
        self._pending: set[tuple[Source, int]] = set()

    def lookup(
        self, written: str, source: Source, offset: int, kinds: Kinds = ANYTHING
    ) -> list[Binding]:
        """There are several for overloads, and where `#if` branches leave the choice open.

        A name that starts at `offset` is not yet declared there.
        """
        key = (written, source, offset, kinds)
        if key not in self._found:
            # A macro's own declarations are found in a copy of the file; see `macro_bodies`.
            home = source if source is self.files.source else self.files.project.source(source.path)
            self._found[key] = self._lookup(written, home or source, offset, kinds)
        return self._found[key]

    def _lookup(self, written: str, source: Source, offset: int, kinds: Kinds) -> list[Binding]:
        qualifier, colons, name = "".join(written.split()).rpartition("::")
        if not colons and (macro := source.macro_at(offset)):
            return self._in_macro(macro, name, source, offset, kinds)
        found = [] if colons else _locals(source, offset, name, kinds)
        for files in [] if found else self._files_declaring(name):
            query = _Query(name, source, offset, kinds, files)
            if not colons:
                found = self._unqualified(query)
            else:
                scopes = self.scopes_named(qualifier, source, offset) if qualifier else [()]
                found = [b for scope in scopes for b in self._inside(query, scope)]
            if found:
                break
        return self._through_usings(found, kinds)

    def scopes_named(self, written: str, source: Source, offset: int) -> list[Home]:
        """The project's namespaces or classes that `written` names, through aliases."""
        key = (written, source, offset)
        if key not in self._named_scopes:
            self._named_scopes[key] = []  # ends aliases of each other
            found = self.lookup(written, source, offset, TYPES)
            # A namespace is opened in many files, but a class with that many forms is unknown.
            few = [b for b in found if b.kind == "namespace" or len(found) <= MOST_NAMESAKES]
            homes = [home for binding in few for home in self._scopes_of(binding)]
            for macro in [] if found else self.files.macros(written):
                homes += self.scopes_named(macro.text, source, offset)
            self._named_scopes[key] = list(dict.fromkeys(homes))
        return self._named_scopes[key]

    def namespace_aliases(self, written: str, source: Source, offset: int) -> Iterator[str]:
        """`written`, and each name that it is an alias of, in turn."""
        pending = [(written, source, offset)]
        for name, home, at in pending:
            yield name.removeprefix("::")
            aliases = (b for b in self.lookup(name, home, at, TYPES) if b.kind == "namespace")
            found = [(b.declaration.type, b.source, b.at.start) for b in aliases]
            found += [(macro.text.strip(), home, at) for macro in self.files.macros(name)]
            pending += [each for each in found if each[0] and each not in pending]

    def imports(self, source: Source, offset: int) -> Iterator[str]:
        """The namespaces that `using namespace` brings in at a place, with what they stand for."""
        directives = _local_directives(source).around(offset)
        for scope in self._scopes_around(source, offset):
            directives += self._directives_in(scope)
        for directive in directives:
            if directive.source is not source or _precedes(directive.offset, source, offset):
                yield from self.namespace_aliases(
                    directive.namespace, directive.source, directive.offset
                )

    def _scopes_of(self, binding: Binding) -> list[Home]:
        declaration, record = binding.declaration, binding.declaration.record
        if record and record.keyword == "enum":
            return [(*binding.home, declaration.name), binding.home]
        if record:
            return [home_at(binding.source, record.body.start)]
        if binding.kind == "namespace" and not declaration.type:
            return [(*binding.home, declaration.name)]
        named = without_arguments(declaration.type)
        return self.scopes_named(named, binding.source, binding.at.start) if named else []

    def _files_declaring(self, name: str) -> Iterator[FileSet]:
        """Only where the visible files say nothing does a header look at its context."""
        files = self.files
        if files.visible.has_any(nonlocals_in, name):
            yield files.visible
        if files.context.has_any(nonlocals_in, name):
            yield files.around

    def _unqualified(self, query: _Query) -> list[Binding]:
        for scope in self._scopes_around(query.source, query.offset):
            found = self._inside(query, scope)
            if not scope:
                for directive in _local_directives(query.source).around(query.offset):
                    for home in self._nominated_by(directive):
                        found += self._inside(query, home)
            if found:
                return found
        return []

    def _scopes_around(self, source: Source, offset: int) -> list[Home]:
        """Innermost first."""
        home, function = home_at(source, offset), source.function_at(offset)
        if function and offset >= function.name_span.start:
            owners = signature_of(source, function).owners
            if owners:
                named = self.scopes_named("::".join(owners), source, function.span.start)
                home = named[0] if named else (*home, *owners)
        return [home[:depth] for depth in range(len(home), -1, -1)]

    def _inside(self, query: _Query, scope: Home) -> list[Binding]:
        """In the scope itself, or else in its base classes or the namespaces that it uses."""
        return (
            _declared_in(query, scope) or self._inherited(query, scope) or self._used(query, scope)
        )

    def _inherited(self, query: _Query, scope: Home) -> list[Binding]:
        pending = list(self._bases_of(scope))
        key = (query.name, query.kinds, query.files.bits)
        known = self._inherited_by.setdefault(key, {}) if pending else {scope: []}
        if scope not in known:
            anywhere, seen, found = query._replace(offset=-1), set(pending), []
            for base in pending:
                members = _declared_in(anywhere, base) or known.get(base)
                found += members or []
                fresh = [b for b in self._bases_of(base) if members is None and b not in seen]
                seen.update(fresh)
                pending += fresh
            known[scope] = found
        return known[scope]

    def _used(self, query: _Query, scope: Home) -> list[Binding]:
        nominated = self._nominated_in(scope)
        homes: Iterable[Home] = nominated
        if len(nominated) > MOST_NAMESAKES:
            homes = sorted(nominated.keys() & query.files.gather(nonlocals_in, query.name))
        return [
            binding
            for home in homes
            if nominated[home].source is not query.source
            or _precedes(nominated[home].offset, query.source, query.offset)
            for binding in _declared_in(query, home)
        ]

    def _bases_of(self, scope: Home) -> list[Home]:
        if scope and scope not in self._bases:
            self._bases[scope] = []  # ends classes that derive from each other
            name = scope[-1].partition("<")[0]
            self._bases[scope] = [
                home
                for found in self.files.around.gather_under(_derived_classes, name, scope)
                for base in found.bases
                for home in self.scopes_named(base, found.source, found.offset)
            ]
        return self._bases.get(scope, [])

    def _nominated_in(self, scope: Home) -> dict[Home, _Directive]:
        """The namespaces that a scope uses, directly or not, each with its directive."""
        if scope not in self._nominated:
            # It grows as it is made, since one directive may name what an earlier one brings in.
            found = self._nominated[scope] = {}
            for directive in self._directives_in(scope):
                for home in self._nominated_by(directive):
                    for each in (home, *self._nominated_in(home)):
                        found.setdefault(each, directive)
        return self._nominated[scope]

    def _directives_in(self, scope: Home) -> list[_Directive]:
        """Other files' first, since they hold wherever the file's own may not."""
        files = self.files
        others = (files.around - files.itself).under(_directives, "using", scope)
        found = others.one_of_each(_used_names, scope).gather_under(_directives, "using", scope)
        return found + _directives(files.source, "using").get(scope, [])

    def _nominated_by(self, directive: _Directive) -> list[Home]:
        return self.scopes_named(directive.namespace, directive.source, directive.offset)

    def _through_usings(self, found: list[Binding], kinds: Kinds) -> list[Binding]:
        result = []
        for binding in found:
            key = (binding.source, binding.at.start)
            if binding.kind != "using":
                result.append(binding)
            elif key not in self._pending:
                self._pending.add(key)
                result += self.lookup(binding.declaration.type, *key, kinds)
                self._pending.remove(key)
        return result

    def _in_macro(
        self, macro: Macro, name: str, source: Source, offset: int, kinds: Kinds
    ) -> list[Binding]:
        """What the macro does not declare is looked up where it is used."""
        if name in (macro.parameters or ()):
            return [parameter(source, Declaration(name, Span(offset, offset)), macro.body.end)]
        if found := _locals(macro_bodies(source), offset, name, kinds):
            return found
        if not self.files.mentioning(name).where(_has_inner_binding, name):
            return self.lookup(f"::{name}", source, offset, kinds)
        users = self.files.mentioning(macro.name)
        if len(users) > MOST_NAMESAKES:
            return [unknown(source, name, offset)]
        uses = users.gather(_uses_of_macro, macro.name)
        key = (source, macro.name_at)
        if len(uses) > MOST_NAMESAKES or key in self._pending:
            return [unknown(source, name, offset)]
        self._pending.add(key)
        each = [self.lookup(name, home, at, kinds) for home, at in uses]
        self._pending.remove(key)
        if not uses:
            each = [_locals(source, offset, name, kinds) or [unknown(source, name, offset)]]
        found = list(dict.fromkeys(binding for bindings in each for binding in bindings))
        return found if all(each) or not found else [*found, unknown(source, name, offset)]


def unknown(source: Source, name: str, offset: int) -> Binding:
    """Stands for a meaning that could not be worked out: it has no type, no value and no place."""
    return Binding(source, Declaration(name, Span(offset, offset)), "variable")


def _locals(source: Source, offset: int, name: str, kinds: Kinds) -> list[Binding]:
    """The variables of the blocks around `offset`, then parameters of functions and templates."""
    function = source.function_at(offset)
    found: list[Binding] = []
    if not function or (function.body and function.body.start < offset):
        for binding in reversed(_reaches(source, function, name).around(offset)):
            if binding.kind in kinds and not is_excluded(source, binding.at.start, offset):
                found.append(binding)
                if not is_conditional(source, binding.at.start, offset):
                    return found
    if function and "variable" in kinds and source.occurrences_in(name, function.parameters):
        found += [
            parameter(source, each, function.span.end)
            for each in parameters_of(source, function.parameters)
            if each.name == name and each.at.start < offset
        ]
    if not found and (given := template_parameter(source, offset, name)):
        return [given] if given.kind in kinds and given.at.start < offset else []
    return found


@per_source
def _reaches(source: Source, function: Function | None, name: str) -> Intervals[Binding]:
    """The locals of a function's body, or those of the lambdas outside functions."""
    if function and function.body:
        places = possible_declarators(source, name, function.body)
    else:
        anywhere = possible_declarators(source, name, Span(0, len(source.code)))
        places = (at for at in anywhere if not source.function_at(at.start))
    found = (binding_at(source, at) for at in places if not source.directive_at(at.start))
    return Intervals(
        (Span(binding.at.start + 1, binding.reach.end + 1), binding)
        for binding in found
        if binding and binding.reach
    )


def _declared_in(query: _Query, scope: Home) -> list[Binding]:
    name, source, offset, kinds, files = query
    declarers = files.under(nonlocals_in, name, scope)
    if len(declarers) <= _MOST_DECLARATIONS:
        found = [nonlocals_in(each, name)[scope] for each in declarers]
        if sum(map(len, found)) <= _MOST_DECLARATIONS:
            return [
                b
                for each in found
                for b in each
                if b.kind in kinds and _is_visible(b, source, offset)
            ]
    # Only a namespace is worth knowing among so many. Anything else has no known type or value.
    kind: Kind = "namespace" if declarers.all_pass(_is_namespace, name, scope) else "variable"
    return [Binding(source, Declaration(name, Span(0, 1)), kind, scope)]


def _is_namespace(source: Source, name: str, scope: Home) -> bool:
    first = nonlocals_in(source, name)[scope][0]
    return first.kind == "namespace" and not first.declaration.type


def _is_visible(binding: Binding, source: Source, offset: int) -> bool:
    at = binding.at.start
    if binding.source is not source:
        return not is_excluded(binding.source, at)
    if at == offset or is_excluded(source, at, offset):
        return False
    return binding.is_member or bool(binding.declaration.record) or _precedes(at, source, offset)


def _precedes(declared: int, source: Source, offset: int) -> bool:
    return declared < offset or bool(source.directive_at(offset))


@per_source
def _derived_classes(source: Source, name: str) -> Mapping[Home, list[_Derived]]:
    """By the scope that each opens."""
    found: dict[Home, list[_Derived]] = {}
    for binding in (each for bindings in nonlocals_in(source, name).values() for each in bindings):
        if (record := binding.declaration.record) and record.base:
            derived = _Derived(
                source, binding.at.start, [*map(without_arguments, base_classes(record))]
            )
            found.setdefault(home_at(source, record.body.start), []).append(derived)
    return found


def _has_inner_binding(source: Source, name: str) -> bool:
    """Whether what `name` means depends on where a macro with it is used."""
    found = bindings_in(source, name)
    return any(b.home or (b.reach and b.source is source) for b in found)


@per_source
def _uses_of_macro(source: Source, name: str) -> list[tuple[Source, int]]:
    found = []
    for at in source.occurrences(name):
        macro = source.macro_at(at.start)
        if not source.directive_at(at.start) or (macro and macro.body.holds(at)):
            found.append((source, at.start))
    return found


@per_source
def _all_directives(source: Source) -> list[_Directive]:
    found = []
    for at in source.occurrences("using"):
        if match := _USING_DIRECTIVE.match(source.code_without_directives, at.end):
            function = source.function_at(at.start)
            body = function.body if function else None
            reach = Span(at.start, block_around(source, at.start, body).end) if body else None
            found.append(_Directive(source, at.start, "".join(match[1].split()), reach))
    return found


@per_source
def _local_directives(source: Source) -> Intervals[_Directive]:
    return Intervals(
        (Span(d.offset + 1, d.reach.end), d) for d in _all_directives(source) if d.reach
    )


@per_source
def _directives(source: Source, keyword: str) -> Mapping[Home, list[_Directive]]:
    """The first for each namespace outside functions, by the scope that holds them."""
    found: dict[Home, dict[str, _Directive]] = {}
    for directive in _all_directives(source):
        if not directive.reach:
            in_scope = found.setdefault(home_at(source, directive.offset), {})
            in_scope.setdefault(directive.namespace, directive)
    return {scope: list(each.values()) for scope, each in found.items()}


def _used_names(source: Source, scope: Home) -> tuple[str, ...]:
    return tuple(directive.namespace for directive in _directives(source, "using")[scope])
