"""Which declarations a name may mean at some place, by C++'s rules of scope."""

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
    Kinds,
    bindings_in,
    home_at,
    macro_bodies,
    nonlocals_in,
    parameter,
)
from porter.semantic.branches import is_excluded
from porter.semantic.declarations import Declaration, base_classes, without_arguments
from porter.semantic.locals import declared_by_macros, locals_at
from porter.semantic.signatures import signature_of
from porter.semantic.types import VECTORS
from porter.semantic.using import (
    UsingDirective,
    local_directives,
    outer_directives,
    used_namespaces,
)
from porter.syntax.directives import Macro
from porter.syntax.source import Source

ANYTHING: Kinds = frozenset({"variable", "type", "function", "prototype", "namespace", "using"})
TYPES: Kinds = frozenset({"type", "namespace", "using"})

# Past this many definitions of one name, or uses of one macro, its meaning is unknown.
MOST_NAMESAKES = 32
_MOST_DECLARATIONS = 64


class _Query(NamedTuple):
    name: str
    source: Source
    offset: int
    kinds: Kinds
    files: FileSet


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
        self._nominated: dict[Home, dict[Home, UsingDirective]] = {}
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
        if "::" not in written and (macro := source.macro_at(offset)):
            return self._in_macro(macro, written.strip(), source, offset, kinds)
        return self._through_usings(self._nearest(written, source, offset, kinds), kinds)

    def _nearest(self, written: str, source: Source, offset: int, kinds: Kinds) -> list[Binding]:
        """A using-declaration stands for itself here."""
        qualifier, colons, name = "".join(written.split()).rpartition("::")
        found = [] if colons else locals_at(source, offset, name, kinds)
        if not colons and not found:
            declared = declared_by_macros(self.files.visible, source, offset, name)
            found = [binding for binding in declared if binding.kind in kinds]
        for files in [] if found else self._files_declaring(name):
            query = _Query(name, source, offset, kinds, files)
            if not colons:
                found = self._unqualified(query)
            else:
                scopes = self.scopes_named(qualifier, source, offset) if qualifier else [()]
                found = [b for scope in scopes for b in self._inside(query, scope)]
            if found:
                break
        return found

    def in_full(self, written: str, source: Source, offset: int) -> str:
        """A library's type by its own name: `thrust::complex`, after `using thrust::complex`."""
        seen = set()
        while written not in seen:
            seen.add(written)
            found = self._nearest(written, source, offset, TYPES)
            if using := next((binding for binding in found if binding.kind == "using"), None):
                written, source, offset = using.declaration.type, using.source, using.at.start
        return written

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
            outer, _, last = written.rpartition("::")
            if not found and self.files.around.has_any(_is_opened_by_macro, last):
                # The outline does not see such a namespace, so its names lie in the one around it.
                homes += self.scopes_named(outer, source, offset) if outer else [()]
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
        directives = local_directives(source).around(offset)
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
        if name in VECTORS and files.visible.including("cuda_runtime.h", "vector_types.h"):
            return  # An includer's own `float2` is for a build with no CUDA.
        if files.context.has_any(nonlocals_in, name):
            yield files.around

    def _unqualified(self, query: _Query) -> list[Binding]:
        for scope in self._scopes_around(query.source, query.offset):
            found = self._inside(query, scope)
            if not scope:
                for directive in local_directives(query.source).around(query.offset):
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

    def _nominated_in(self, scope: Home) -> dict[Home, UsingDirective]:
        """The namespaces that a scope uses, directly or not, each with its directive."""
        if scope not in self._nominated:
            # It grows as it is made, since one directive may name what an earlier one brings in.
            found = self._nominated[scope] = {}
            for directive in self._directives_in(scope):
                for home in self._nominated_by(directive):
                    for each in (home, *self._nominated_in(home)):
                        found.setdefault(each, directive)
        return self._nominated[scope]

    def _directives_in(self, scope: Home) -> list[UsingDirective]:
        """Other files' first, since they hold wherever the file's own may not."""
        files = self.files
        others = (files.around - files.itself).under(outer_directives, "using", scope)
        found = others.one_of_each(used_namespaces, scope).gather_under(
            outer_directives, "using", scope
        )
        return found + outer_directives(files.source, "using").get(scope, [])

    def _nominated_by(self, directive: UsingDirective) -> list[Home]:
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
        if found := locals_at(macro_bodies(source), offset, name, kinds):
            return found
        if name in (macro.parameters or ()):
            return [parameter(source, Declaration(name, Span(offset, offset)), macro.body.end)]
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
            each = [locals_at(source, offset, name, kinds) or [unknown(source, name, offset)]]
        found = list(dict.fromkeys(binding for bindings in each for binding in bindings))
        return found if all(each) or not found else [*found, unknown(source, name, offset)]


def unknown(source: Source, name: str, offset: int) -> Binding:
    """Stands for a meaning that could not be worked out: it has no type, no value and no place."""
    return Binding(source, Declaration(name, Span(offset, offset)), "variable")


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


@per_source
def _is_opened_by_macro(source: Source, name: str) -> bool:
    """As by `#define BEGIN namespace name {`, `#define NAMESPACE name` or `BEGIN(name)`."""
    for at in source.occurrences(name):
        if source.code.startswith("::", at.end) and not source.follows(at.start, "namespace"):
            continue
        if macro := source.macro_at(at.start):
            if source.word_before(at.start) == "namespace" and source.precedes(at.end, "{", "::"):
                return True
            if macro.body == at and "namespace" in macro.name.lower():
                return True
        elif source.follows(at.start, "(") and source.precedes(at.end, ")"):
            opener = source.word_before(source.skip_space_back(at.start) - 1)
            if opener.isupper() and not source.function_at(at.start - 1 - len(opener) - 1):
                return True
    return False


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
