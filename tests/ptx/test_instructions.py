"""Every row that computes something, ported and run against the model of the PTX manual."""

import math
from array import array

import pytest

from porter.analysis.ptx import table
from tests.helpers import port, porter
from tests.ptx.manual import as_type, find_model, is_float, width
from tests.ptx.manual.formats import decode
from tests.ptx.trials import (
    GROUP_SIZES,
    THREADS,
    WORDS,
    is_modelled,
    opcode,
    program,
    register_bits,
    trials_of,
)

_MOVES_BITS = ("mov", "selp", "slct", "copysign")
ROWS = [row for row in table.rows() if is_modelled(row)]


@pytest.fixture(scope="module")
def outcomes(hip_sdk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("instructions")
    trials = [trial for row in ROWS for trial in trials_of(row)]
    ported = port(program(trials))
    assert [f.message for f in ported.findings if f.severity == "error"] == []
    ported.write(folder)
    data = array("Q")
    for trial in trials:
        for thread in range(THREADS):
            data.extend([*(column[thread] for column in trial.inputs), *[0] * WORDS][:WORDS])
    (folder / "data").write_bytes(data.tobytes())
    run = porter("run", folder / "main.cu", "--", folder / "data")
    assert run.returncode == 0, run.stderr[-3000:]
    data, size = array("Q", (folder / "data").read_bytes()), THREADS * WORDS
    return [(trial, data[i * size : (i + 1) * size]) for i, trial in enumerate(trials)]


def expected(trial, thread):
    op, function = trial.op, find_model(trial.op)[1]
    columns = zip(trial.inputs, trial.sources, strict=True)
    if size := GROUP_SIZES.get(op.name):
        first = thread // size * size
        groups = (
            [as_type(x, name) for x in column[first : first + size]] for column, name in columns
        )
        result = function(op, thread % size, *groups)
    else:
        result = function(op, *(as_type(column[thread], name) for column, name in columns))
    return result if isinstance(result, tuple) else (result, 0)


def agree(trial, want, got):
    name, op = trial.result, trial.op
    size = 2 ** register_bits(name)
    if want is None or want % (2 if name == "pred" else size) == got % size:
        return True
    if not is_float(name) or op.name in _MOVES_BITS or name == "tf32":
        return False
    one = name.removesuffix("x2")
    halves = range(0, width(name), width(one))
    return all(floats_agree(op, one, want >> at, got >> at) for at in halves)


def floats_agree(op, name, want, got):
    want, got = (bits % 2 ** width(name) for bits in (want, got))
    a, b = decode(want, name), decode(got, name)
    if math.isnan(a) or math.isnan(b):
        return math.isnan(a) and math.isnan(b)
    if op.name in ("min", "max"):  # the emulator's CPU does not order the two zeros
        return a == b
    if op.name in ("sin", "cos"):
        return abs(a - b) < 2**-20
    return abs(want - got) <= (2 if "approx" in op else 0)


def test_every_row_is_tried_and_is_the_row_that_its_forms_find():
    for row in ROWS:
        trials = trials_of(row)
        counts = range(len(row.sources), len(row.sources) + 2)
        found = [table.find(opcode(trial.op), count) for trial in trials for count in counts]
        assert row in [match.row for match in found if match], row.pattern


def test_results_match_the_manual(outcomes):
    wrong = []
    for trial, data in outcomes:
        for thread in range(THREADS):
            memory, _, _, first, second = data[thread * WORDS : (thread + 1) * WORDS]
            want = expected(trial, thread)
            if trial.op.name in ("atom", "red"):
                right = agree(trial, want[1], memory) and (
                    trial.op.name == "red" or agree(trial, want[0], first)
                )
            else:
                right = agree(trial, want[0], first) and want[1] == second % 2**32
            if not right:
                sources = [hex(column[thread]) for column in trial.inputs]
                wrong.append(
                    f"{opcode(trial.op)} {trial.op.selectors} {sources}: {want} is not {first:#x}, {second}"
                )
                break
    assert not wrong, "\n".join(wrong)
