"""One `asm` statement as C++.

Operands are copied in before the first instruction and out after the last, as nvcc does, so each
is evaluated once and an output may be an input too. `\\0n\\0` stands for operand `n`'s expression.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from porter.analysis.ptx.asm import Asm, Operand
from porter.analysis.ptx.instruction import condition, find_row, render
from porter.analysis.ptx.syntax import NAME, Instruction, Statement, parse_instruction, split_list
from porter.analysis.ptx.table import PtxType, Untranslatable, types
from porter.analysis.ptx.values import PtxValue, assignment, read
from porter.model import Span
from porter.syntax.masking import words
from porter.syntax.source import Source

_CONSTRAINTS = {"c": "u8", "h": "u16", "r": "u32", "l": "u64", "f": "f32", "d": "f64", "n": "s32"}
_DECLARATION = re.compile(r"\.reg ?\.(\w+) ?(.*)")
_DECLARED = re.compile(rf"({NAME}) ?(?:< ?([12]?\d?\d) ?>)?")
_SIDE_EFFECT = re.compile(r"\+\+|--|(?<![=!<>])=(?!=)|<<=|>>=|[\w)\]>]\s*\(")
_CAST = re.compile(r"\b\w+_cast\s*<[^<>()]*>|\bsizeof|\([\w\s:]+[*&]\s*\)")
_COORDINATE = re.compile(r"\b(thread|block|grid)(Idx|Dim)\.([xyz])")
_LEAVES_MEMORY_ALONE = ("ld", "ldu", "prefetch")
_MOST_DEPTH = 64


class Line(NamedTuple):
    code: str
    ptx: str = ""


class Surroundings(NamedTuple):
    """What lives longer than one statement: the carry flag, and registers declared elsewhere."""

    carry: str = ""
    registers: "dict[str, PtxValue]" = {}  # noqa: RUF012
    in_kernel: bool = False
    is_long: Callable[[Span], bool] = lambda variable: False


class Translation(NamedTuple):
    """One line is a plain statement; more are the inside of a block. Labels need a lambda."""

    lines: list[Line]
    warnings: list[str]
    has_labels: bool


def declared_registers(statement: Statement) -> dict[str, PtxType]:
    """The registers of a `.reg` line; none for any other statement."""
    match = _DECLARATION.fullmatch(statement.text)
    if not match or match[1] not in types():
        return {}
    names: list[str] = []
    for item in split_list(match[2]):
        if not (declared := _DECLARED.fullmatch(item)):
            return {}
        name, count = declared.groups()
        names += [f"{name}{index}" for index in range(int(count))] if count else [name]
    return dict.fromkeys(names, types()[match[1]])


def translate(source: Source, asm: Asm, around: Surroundings) -> Translation:
    # An instruction with no equivalent is the cause to name, whatever else is wrong.
    for instruction in filter(None, (parse_instruction(each.text) for each in asm.statements)):
        if instruction.name not in ("bra", "exit", "ret"):
            find_row(instruction)
    if asm.problem:
        raise Untranslatable(asm.problem)
    for operand in asm.operands:
        if operand.constraint not in _CONSTRAINTS and not operand.constraint.isdigit():
            raise Untranslatable(f'the constraint "{operand.constraint}" has no translation')
    if sum(each.kind == "instruction" for each in asm.statements) == 1:
        direct = _Translator(source, asm, around, direct=True)
        translation = direct.run()
        if len(translation.lines) == 1 and direct.evaluates_once(translation.lines[0].code):
            return translation
    return _Translator(source, asm, around, direct=False).run()


class _Translator:
    def __init__(self, source: Source, asm: Asm, around: Surroundings, direct: bool) -> None:
        self.source, self.asm, self.around, self.direct = source, asm, around, direct
        macro = source.macro_at(asm.span.start)
        self.parameters = {*(macro.parameters or ()), "__VA_ARGS__"} if macro else set()
        self.taken = {word for each in asm.operands for word in words(source.code_of(each.span))}
        self.locals: dict[str, str] = {}
        self.declarations: dict[str, PtxType] = {}
        self.scopes: list[dict[str, PtxValue | PtxType]] = [{}]
        self.warnings: list[str] = []
        self.read_first: set[int] = set()
        self.written: set[int] = set()
        self.used: set[int] = set()
        self.labels = {each.text.rstrip(" :") for each in asm.statements if each.kind == "label"}
        self.is_conditional = bool(self.labels)
        self.tied = {
            index: int(operand.constraint[:4])
            for index, operand in enumerate(asm.operands)
            if operand.constraint.isdigit()
        }
        if any(t >= len(asm.operands) or not asm.operands[t].mode for t in self.tied.values()):
            raise Untranslatable("an operand is tied to one that is no output")
        self.in_place = set(range(len(asm.operands))) if direct else self._plain_inputs()

    # What instructions see

    def local(self, name: str) -> str:
        if name not in self.locals:
            self.locals[name] = self._fresh(name)
        return self.locals[name]

    def carry(self) -> str:
        if not self.around.carry:
            self.declarations[self.local("carry")] = types()["pred"]
        return self.around.carry or self.local("carry")

    def get(self, name: str, write: bool = False) -> PtxValue | None:
        if name[0] == "%" and name[1:].isdecimal():
            index = int(name[1:5])
            return self._operand(self.tied.get(index, index), write)
        for scope in reversed(self.scopes):
            if (found := scope.get(name)) is not None:
                if isinstance(found, PtxType):
                    scope[name] = found = PtxValue(self._fresh(name), found)
                    self.declarations[found.text] = found.type
                return found
        return self.around.registers.get(name)

    def _fresh(self, name: str) -> str:
        fresh = "ptx_" + re.sub(r"\W", "", name, flags=re.ASCII).lstrip("_")
        while fresh in self.taken:
            fresh += f"_{len(self.taken)}"
        self.taken.add(fresh)
        return fresh

    def _operand(self, index: int, write: bool) -> PtxValue | None:
        if index >= len(self.asm.operands):
            return None
        operand = self.asm.operands[index]
        if write and operand.constraint == "n":
            return None
        self.used.add(index)
        if index not in self.written and (self.is_conditional or not write):
            self.read_first.add(index)
        if write:
            self.written.add(index)
        if index in self.in_place:
            return self._expression(index, write)
        return PtxValue(self.local(str(index)), self._type(operand))

    def _type(self, operand: Operand) -> PtxType:
        if operand.constraint.isdigit():
            operand = self.asm.operands[int(operand.constraint[:4])]
        if operand.constraint not in _CONSTRAINTS:
            raise Untranslatable("an operand is tied to one that is no output")
        return types()[_CONSTRAINTS[operand.constraint]]

    def _expression(self, index: int, write: bool = False) -> PtxValue:
        operand = self.asm.operands[index]
        foreign = not (write and self._is_declared_integer(operand))
        return PtxValue(f"\0{index}\0", self._type(operand), foreign, operand.constraint == "n")

    # The statement

    def run(self) -> Translation:
        self.taken |= {value.text for value in self.around.registers.values()} | {self.around.carry}
        if len(self.labels) < sum(each.kind == "label" for each in self.asm.statements):
            raise Untranslatable("two labels have one name: rename one, and port again")
        body = [line for statement in self.asm.statements for line in self._lines(statement)]
        declarations: dict[str, list[str]] = {}
        before, after = ([], []) if self.direct else self._copies()
        for name, type_ in self.declarations.items():
            declarations.setdefault(type_.cpp, []).append(f"{name} = {_zero(type_)}")
        before += [f"{cpp} {', '.join(names)};" for cpp, names in declarations.items()]
        lines = [*map(Line, before), *body, *map(Line, after)]
        if self.parameters:
            lines = [line._replace(code=self._safe_in_macro(line.code)) for line in lines]
        text = " ".join(each.text + ";" * (len(each.text) > 1) for each in self.asm.statements)
        return Translation(lines or [Line("(void)0;", text)], self.warnings, bool(self.labels))

    def _safe_in_macro(self, code: str) -> str:
        """The preprocessor would replace the `x` of `threadIdx.x` if a parameter had that name."""
        if not self.parameters.isdisjoint("xyz"):
            code = _COORDINATE.sub(lambda m: f"hip{m[1].title()}{m[2]}_{m[3]}", code)
        if clashes := sorted(self.parameters.intersection(words(code))):
            raise Untranslatable(f"its C++ uses the name `{clashes[0]}`: rename that parameter")
        return code

    def _lines(self, statement: Statement) -> list[Line]:
        if statement.kind == "open":
            if len(self.scopes) > _MOST_DEPTH:
                raise Untranslatable("its braces nest too deep")
            self.scopes.append({})
        elif statement.kind == "close":
            self.scopes = self.scopes[:-1] or [{}]
        elif statement.kind == "label":
            return [Line(f"{self.local(statement.text.rstrip(' :') + ':')}:;")]
        elif declared := declared_registers(statement):
            self.scopes[-1] |= {n: t for n, t in declared.items() if n not in self.around.registers}
        elif instruction := parse_instruction(statement.text):
            first, *rest = self._instruction(instruction)
            return [Line(first, f"{statement.text};"), *map(Line, rest)]
        elif not statement.text.startswith(".pragma"):
            raise Untranslatable(f"`{statement.text[:80]}` has no translation. Write it in C++.")
        return []

    def _instruction(self, instruction: Instruction) -> list[str]:
        self.is_conditional = bool(self.labels or instruction.guard)
        guard = f"if ({condition(instruction.guard, self)}) " if instruction.guard else ""
        if instruction.opcode in ("bra", "bra.uni"):
            label = ",".join(instruction.operands)
            if label not in self.labels:
                raise Untranslatable(f"`bra` leaves this statement for `{label}`. Write it in C++.")
            return [f"{guard}goto {self.local(label + ':')};"]
        if instruction.opcode in ("exit", "ret") and self.around.in_kernel and not self.labels:
            return [f"{guard}return;"]
        statements, warnings = render(instruction, self)
        self.warnings += warnings
        if len(statements) == 1:
            return [guard + statements[0]]
        if not guard and len(self.asm.statements) == 1:
            return statements
        return [f"{guard}{{", *(f"  {statement}" for statement in statements), "}"]

    # Operands

    def evaluates_once(self, code: str) -> bool:
        """Whether `code`, which has the expressions in it, does what copying them would."""
        if self.tied or code.startswith("if "):
            return False
        return all(
            (index not in self.written or operand.mode)
            and (self._is_pure(operand) or (code.count(f"\0{index}\0") == 1 and "?" not in code))
            for index, operand in enumerate(self.asm.operands)
        )

    def _is_pure(self, operand: Operand) -> bool:
        code = self.source.code_of(operand.span)
        return operand.constraint == "n" or (
            self.parameters.isdisjoint(words(code)) and not _SIDE_EFFECT.search(_CAST.sub("", code))
        )

    def _plain_inputs(self) -> set[int]:
        """The inputs that need no copy: constants, and variables that nothing here can change."""
        parsed = [i for each in self.asm.statements if (i := parse_instruction(each.text))]
        stores = any(
            i.name not in _LEAVES_MEMORY_ALONE and "[" in "".join(i.operands) for i in parsed
        )
        targets = {n for i in parsed for n in re.findall(r"(?<!\[)%\d+", "".join(i.operands[:1]))}
        return {
            index
            for index, operand in enumerate(self.asm.operands)
            if operand.constraint == "n"
            or (
                not (operand.mode or stores or index in self.tied or f"%{index}" in targets)
                and re.fullmatch(r"\w+", self.source.code_of(operand.span))
                and self._is_pure(operand)
            )
        }

    def _copies(self) -> tuple[list[str], list[str]]:
        before, after = [], []
        assigned: set[str] = set()
        sources = {output: index for index, output in self.tied.items()}
        for index, operand in enumerate(self.asm.operands):
            if index in self.in_place or index in self.tied:
                continue
            code, type_ = self.source.code_of(operand.span), self._type(operand)
            place, is_pure = self._expression(index, write=True), self._is_pure(operand)
            if index not in self.used and index not in sources:
                before += [] if is_pure else [f"(void)({place.text});"]
                continue
            name, start = self.local(str(index)), self._expression(index)
            if operand.mode:
                if not is_pure or assigned.intersection(words(code)):
                    before.append(f"auto& {self.local(f'out{index}')} = {place.text};")
                    place = place._replace(text=self.local(f"out{index}"))
                    start = start._replace(text=place.text)
                assigned.add(code)
                after.append(assignment(place, name, type_))
            if index in sources:
                start = self._expression(sources[index])
            elif operand.mode == "=" and index not in self.read_first:
                self.declarations[name] = type_
                continue
            # An `=` output that a predicate may skip keeps its value, as its authors expect.
            before.append(f"{type_.cpp} {name} = {read(start, type_, implicit=True)};")
        return before, after

    def _is_declared_integer(self, operand: Operand) -> bool:
        """Whether a 64-bit output is plainly no pointer, so that `=` can set it."""
        is_variable = self.source.code_of(operand.span).isidentifier() and not self.parameters
        return operand.constraint == "l" and is_variable and self.around.is_long(operand.span)


def _zero(type_: PtxType) -> str:
    return "false" if type_.bits == 1 else "0"
