"""Branches, calls and ends."""

from porter.emulate.nvidia.instructions.registry import rule
from porter.emulate.nvidia.ptx import Instruction, Operand, Unsupported
from porter.emulate.nvidia.step import Step


def callee_of(call: Instruction | Step) -> Operand:
    """It follows the list of results, if there is one."""
    return call.operands[call.operands[0].kind == "list"]


@rule("bra")
def _branch(step: Step) -> str:
    step.take("uni")
    return f"goto {step.label(step.operands[0].text)};"


@rule("brx")
def _branch_by_table(step: Step) -> str:
    step.ignore(lambda word: word in ("idx", "uni"))
    targets = step.scope[step.operands[1].text].targets
    cases = (f"case {index}: goto {step.label(name)};" for index, name in enumerate(targets))
    return f"switch ({step.read(0, 'u32')}) {{ {' '.join(cases)} default: porter_trap(); }}"


@rule("call")
def _call(step: Step) -> str:
    """Each function takes the address of its result, and then those of its parameters."""
    step.take("uni")
    callee = callee_of(step)
    place = step.operands.index(callee)
    results = step.operands[0].items if place else ()
    given = step.operands[place + 1].items if step.operands[place + 1 :] else ()
    if results[1:] or any(map(step.register, (*results, *given))):
        raise Unsupported("a call that passes registers")
    arguments = [step.read(results[0], "u64") if results else "0"]
    arguments += [step.read(parameter, "u64") for parameter in given]
    if step.register(callee):
        function = f"((void (*)({', '.join(['u64'] * len(arguments))})){step.read(callee, 'u64')})"
    else:
        function = step.context.callee(callee.text)
    return f"{function}({', '.join(arguments)});"


@rule("ret")
def _return(step: Step) -> str:
    step.take("uni")
    return "return;"


@rule("exit")
def _exit(step: Step) -> str:
    return f"exit_thread({step.site});"


@rule("trap brkpt")
def _trap(_: Step) -> str:
    return "porter_trap();"


@rule("nanosleep pmevent griddepcontrol setmaxnreg")
def _only_timing(step: Step) -> str:
    step.ignore(lambda _: True)
    return ";"
