import pytest

from tests.helpers import port


def notes(block, **settings):
    text = f"__global__ void k() {{}}\nvoid f(int n) {{ k<<<1, {block}>>>(); }}\n"
    return [f for f in port(text, **settings).findings if f.code == "partial-wavefront"]


def test_note_says_how_many_lanes_idle():
    (note,) = notes("dim3(12, 8)")
    assert (note.severity, note.line, note.column) == ("note", 2, 24)
    assert "96 threads leaves 32 of 128 lanes idle on gfx942" in note.message


@pytest.mark.parametrize("block", ["64", "256", "dim3(8, 8)", "n", "dim3(32, n)", "0"])
def test_full_or_unknown_blocks_are_left_alone(block):
    assert notes(block) == []


def test_each_target_counts():
    assert notes("96", arch="gfx1100") == []
    assert "gfx942" in notes("96", arch="gfx1100,gfx942")[0].message
    assert "multiple of 32" in notes("48", arch="gfx1100")[0].message
