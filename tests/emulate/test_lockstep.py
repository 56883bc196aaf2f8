"""Where sites go, and above all where they must not: each costs a fiber switch for every thread."""

import re

from porter.emulate.amd import ir
from porter.emulate.amd.sites import add_sites
from porter.emulate.control_flow import Loop, structured_order

LOAD = "%v = load i32, ptr %p"
STORE = "store i32 0, ptr %p"
SHARED_LOAD = "%s = load i32, ptr addrspace(3) %q"
SHARED_STORE = "store i32 0, ptr addrspace(3) %q"
BALLOT = "%b = call i64 @llvm.amdgcn.ballot.i64(i1 true)"
BARRIER = "call void @llvm.amdgcn.s.barrier()"
FENCE = 'fence syncscope("workgroup") acq_rel'


def sites(**blocks):
    """Each block is its instructions, then the names of its successors."""
    function = ir.Function("f", "", [])
    for label, (*instructions, successors) in blocks.items():
        branch = "br " + ", ".join(f"label %{name}" for name in successors.split())
        function.blocks.append(
            ir.Block(label, list(map(ir.parse_instruction, [*instructions, branch])))
        )
    add_sites(function, (), 0)
    found = {
        block.label: re.findall(
            r"@\S*?([a-z]+)(?:\.i64)?\(i32 (\d+)", "\n".join(map(str, block.instructions))
        )
        for block in function.blocks
    }
    return {label: [f"{kind} {n}" for kind, n in pairs] for label, pairs in found.items() if pairs}


def test_a_loop_comes_whole_before_its_exit_wherever_that_stands():
    graph = {0: [2], 1: [], 2: [1, 3], 3: [3, 4], 4: [2]}
    inner = Loop(3, frozenset({3}), [3])
    assert structured_order(graph) == [0, Loop(2, frozenset({2, 3, 4}), [2, inner, 4]), 1]


def test_a_loop_with_two_entries():
    assert structured_order({0: [1, 2], 1: [2], 2: [1, 3], 3: []}) == [
        0,
        Loop(1, frozenset({1, 2}), [1, 2]),
        3,
    ]


def test_a_long_chain_needs_no_recursion():
    assert structured_order({n: [n + 1] for n in range(5000)} | {5000: []}) == list(range(5001))


def test_a_barrier_loop_has_only_its_barriers():
    body = (
        LOAD,
        SHARED_STORE,
        FENCE,
        BARRIER,
        FENCE,
        SHARED_LOAD,
        FENCE,
        BARRIER,
        FENCE,
        "loop end",
    )
    assert sites(start=("loop",), loop=body, end=("",)) == {"loop": ["barrier 1", "barrier 2"]}


def test_lanes_that_skip_a_site_wait_before_they_touch_memory():
    assert sites(start=("then join",), then=(BALLOT, "join"), join=(LOAD, STORE, "")) == {
        "then": ["ballot 1"],
        "join": ["converge 2"],
    }


def test_lanes_that_skip_a_site_wait_before_the_next_round():
    assert sites(head=("then latch",), then=(BALLOT, "latch"), latch=("head",)) == {
        "head": ["converge 2"],
        "then": ["ballot 1"],
    }


def test_a_plain_loop_gets_no_site():
    assert sites(start=(FENCE, "loop"), loop=(LOAD, STORE, "loop end"), end=("",)) == {
        "start": ["converge 1"]
    }


def test_only_an_atomic_whose_result_is_used_is_a_site():
    add = "%old = atomicrmw add ptr %p, i32 1 monotonic"
    assert sites(loop=(add, "loop")) == {}
    assert sites(loop=(add, "%done = icmp eq i32 %old, 0", "loop")) == {"loop": ["poll 1"]}


def test_reading_and_then_writing_global_memory_needs_no_site():
    assert sites(start=(LOAD, LOAD, STORE, STORE, "")) == {}


def test_a_site_parts_each_run_of_shared_writes_from_the_reads():
    body = (SHARED_STORE, SHARED_STORE, SHARED_LOAD, SHARED_LOAD, SHARED_STORE, "")
    assert sites(start=body) == {"start": ["converge 1", "converge 2"]}
