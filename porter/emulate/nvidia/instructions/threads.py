"""Barriers, and operations between the threads of a warp."""

from porter.emulate.nvidia.instructions.integers import LOGIC
from porter.emulate.nvidia.instructions.registry import rule
from porter.emulate.nvidia.ptx import Unsupported
from porter.emulate.nvidia.step import Step

_COMBINATIONS = {
    **{name: f"a {sign} b" for name, sign in LOGIC.items()},
    "add": "a + b",
    "min": "least(a, b)",
    "max": "greatest(a, b)",
}
_BLOCK_VOTES = {
    "popc": "came.offering",
    "or": "came.offering != 0",
    "and": "came.offering == came.threads",
}


def _members(step: Step) -> str:
    """The forms with no mask are for GPUs before sm_70."""
    if not step.take("sync"):
        raise Unsupported
    return step.read(-1, "u32")


def _write_with_predicate(step: Step, value: str, predicate: str) -> str:
    """The predicate may use `result` and `holds`, which the value may set."""
    first, *second = step.operands[0].items or step.operands[:1]
    writes = [
        step.write("result", "u32", first),
        *(step.write(predicate, "pred", p) for p in second),
    ]
    return f"{{ bool holds; const u32 result = {value}; {' '.join(writes)} }}"


@rule("bar barrier")
def _barrier(step: Step) -> str:
    step.ignore(lambda word: word in ("cta", "aligned"))
    if step.take("warp"):
        return f"meet({step.site}, Collective::Barrier, {_members(step)}, 0);"
    kind = step.take("sync", "arrive", "red")
    given = step.operands[1:-1] if kind == "red" else step.operands
    barrier, threads, *_ = [*(step.read(operand, "u32") for operand in given), "0"]
    if kind == "arrive":
        return f"barrier_arrive({step.site}, {barrier});"
    if kind == "sync":
        return f"barrier_sync({step.site}, {barrier}, {threads}, false);"
    wait = f"barrier_sync({step.site}, {barrier}, {threads}, {step.read(-1, 'pred')})"
    return (
        f"{{ const Arrivals came = {wait}; {step.write(_BLOCK_VOTES[step.take(*_BLOCK_VOTES)])} }}"
    )


@rule("shfl")
def _shuffle(step: Step) -> str:
    _members(step)
    mode = step.take("up", "down", "bfly", "idx")
    value = f"shfl({step.site}, Shuffle::{mode}, {', '.join(step.sources('u32'))}, holds)"
    return _write_with_predicate(step, value, "holds")


@rule("vote")
def _vote(step: Step) -> str:
    members, value = _members(step), step.read(1, "pred")
    forms = {
        "ballot": f"ballot({step.site}, {value}, {members})",
        "any": f"ballot({step.site}, {value}, {members}) != 0",
        "all": f"ballot({step.site}, !{value}, {members}) == 0",
        "uni": f"is_unanimous({step.site}, {value}, {members})",
    }
    return step.write(forms[step.take(*forms)])


@rule("match")
def _match(step: Step) -> str:
    members, wants_all = _members(step), step.take("any", "all") == "all"
    value = f"match({step.site}, {step.read(1)}, {members}, {int(wants_all)})"
    return _write_with_predicate(step, value, "result != 0")


@rule("redux", floats=False)
def _reduce(step: Step) -> str:
    members, combination = _members(step), _COMBINATIONS[step.take(*_COMBINATIONS)]
    combine = f"[](auto a, auto b) {{ return {combination}; }}"
    return step.write(f"redux({step.site}, {step.read(1)}, {members}, {combine})")


@rule("elect")
def _elect(step: Step) -> str:
    return _write_with_predicate(
        step, f"elect({step.site}, {_members(step)})", "result == laneid()"
    )


@rule("activemask")
def _active_mask(step: Step) -> str:
    return step.write(f"activemask({step.site})")
