"""Floating-point arithmetic as AMD's code generator lowers it, fused and flushed."""

from porter.emulate.amd import ir
from porter.emulate.amd.emitter import Emitter, bit_width, constant, element, suffix, with_element
from porter.emulate.amd.intrinsics import rewrite_intrinsic
from porter.emulate.amd.ir import Value

_FLUSHES = ('"denormal-fp-math-f32"="preserve-sign', '"denormal-fp-math"="preserve-sign')
_FUSIBLE = ("half", "float", "double")
# These compute. Other intrinsics only move a value or its sign, and so keep a denormal.
_ARITHMETIC = tuple(
    f"@llvm.{name}."
    for name in "fma fmuladd sqrt minnum maxnum ldexp frexp floor ceil trunc rint exp exp2 log log2"
    " canonicalize amdgcn.fmed3 amdgcn.fract".split()
)
# The host would not put -0 below +0, and the runtime has these for single values.
_ON_VECTORS = ("@llvm.minnum.v", "@llvm.maxnum.v")


class Floats:
    """For one block. The code generator fuses only within one."""

    def __init__(self, function: ir.Function, attributes: str, out: Emitter) -> None:
        self._function, self._out = function, out
        self._flushes = any(mode in attributes for mode in _FLUSHES)
        self._products: dict[str, tuple[Value, Value]] = {}

    def rewrite(self, instruction: ir.Instruction) -> bool:
        """False if the instruction is none of this module's."""
        opcode, call, out = instruction.opcode, instruction.call, self._out
        if opcode in ("fadd", "fsub", "fmul", "fdiv"):
            result = self._operate(instruction)
        elif opcode == "fneg":
            operand = ir.parse_value(instruction.operands)
            if factors := self._products.get(operand.text):
                self._products[instruction.result or ""] = (self._negated(factors[0]), factors[1])
            return False
        elif call and call.callee.startswith(_ON_VECTORS):
            result = self._by_element(call)
        elif not self._flushes:
            return False
        elif opcode in ("fpext", "fptrunc"):
            source, target = instruction.conversion()
            result = out.cast(opcode, self._flushed(source), target)
        elif opcode == "fcmp":
            relation, _, operands = instruction.operands.partition(" ")
            a, b = map(self._flushed, ir.Instruction(None, opcode, (), operands).pair())
            result = out.compute(with_element(a.type, "i1"), f"fcmp {relation} {a}, {b.text}")
        elif call and call.callee.startswith(_ARITHMETIC) and element(call.type) == "float":
            result = self._call(call.type, call.callee, *map(self._flushed, call.arguments))
        else:
            return False
        out.define(instruction.result, self._flushed(result))
        return True

    def _operate(self, instruction: ir.Instruction) -> Value:
        """With no flags, so that the CPU's code generator takes no liberties of its own."""
        opcode, flags, out = instruction.opcode, instruction.flags, self._out
        given = instruction.pair()
        a, b = map(self._flushed, given)
        may_fuse = ("contract" in flags or "fast" in flags) and element(a.type) in _FUSIBLE
        if opcode == "fmul" and may_fuse:
            self._products[instruction.result or ""] = (a, b)
        elif opcode == "fdiv" and a.type == "float" and ("afn" in flags or "fast" in flags):
            opcode, b = "fmul", self._call(a.type, "@llvm.amdgcn.rcp.f32", b)
        elif opcode in ("fadd", "fsub") and may_fuse:
            # A product is fused even if it has other uses. Of two, the less used one is.
            sides = [side for side in (0, 1) if given[side].text in self._products]
            if sides:
                side = min(sides, key=lambda side: self._function.uses[given[side].text])
                x, y = self._products[given[side].text]
                addend = (b, a)[side]
                if opcode == "fsub":
                    x, addend = (self._negated(x), addend) if side else (x, self._negated(addend))
                return self._call(a.type, f"@llvm.fma.{suffix(a.type)}", x, y, addend)
        return out.compute(a.type, f"{opcode} {a}, {b.text}")

    def _by_element(self, call: ir.Call) -> Value:
        out, type_ = self._out, element(call.type)
        callee = call.callee.removesuffix(suffix(call.type)) + suffix(type_)
        result, vectors = Value(call.type, "poison"), list(map(self._flushed, call.arguments))
        for at in range(bit_width(call.type) // bit_width(type_)):
            parts = (out.compute(type_, f"extractelement {each}, i32 {at}") for each in vectors)
            part = self._call(type_, callee, *parts)
            result = out.compute(call.type, f"insertelement {result}, {part}, i32 {at}")
        return result

    def _call(self, type_: str, callee: str, *arguments: Value) -> Value:
        name = self._out.new_name()
        if rewrite_intrinsic(ir.Call(name, type_, callee, list(arguments), None, None), self._out):
            return Value(type_, name)
        return self._out.call(type_, callee[1:], list(arguments))

    def _negated(self, value: Value) -> Value:
        return self._out.compute(value.type, f"fneg {value}")

    def _flushed(self, value: Value) -> Value:
        if not self._flushes or element(value.type) != "float":
            return value
        out, words = self._out, with_element(value.type, "i32")
        bits = out.cast("bitcast", value, words)
        exponent = out.compute(words, f"and {bits}, {constant(words, 0x7F80_0000)}")
        is_tiny = out.compute(with_element(words, "i1"), f"icmp eq {exponent}, zeroinitializer")
        sign = out.compute(words, f"and {bits}, {constant(words, -(2**31))}")
        return out.cast(
            "bitcast", out.compute(words, f"select {is_tiny}, {sign}, {bits}"), value.type
        )
