import re

import pytest

from porter.emulate.comparing.output import Line, differences, unlike
from porter.emulate.execute import Run

WIDE, NARROW = "gfx942", "gfx1100"


def compare(left, right, statuses=(0, 0), ignore=None):
    return differences(Run(WIDE, statuses[0], left), Run(NARROW, statuses[1], right), ignore)


def test_equal_runs():
    assert compare(b"a\n\xff", b"a\n\xff", (3, 3)) == []


def test_status_alone():
    assert compare(b"", b"", (125, 0)) == ["  exit status: 125 (deadlock) on gfx942, 0 on gfx1100"]


def test_missing_line_and_control_characters():
    assert compare(b"a\n\x1b[2J\n", b"a\n") == [
        "  line 2, column 1:",
        "    gfx942   \\x1b[2J",
        "    gfx1100  (no such line)",
    ]


def test_bytes_that_are_not_text_still_differ():
    assert compare(b"\xff", b"\\xff")


def test_ignored_lines_must_match_on_both_sides():
    timing = re.compile("time")
    assert compare(b"time 1\nok\n", b"time 2\nok\n", ignore=timing) == []
    assert compare(b"time 1\n", b"FAIL\n", ignore=timing)


def test_long_reports_are_cut_and_reordering_is_named():
    lines = [b"%d\n" % number for number in range(8)]
    report = compare(b"".join(lines), b"".join(reversed(lines)))
    assert report[-2:] == ["  and 3 more lines", "  Both printed the same lines, in another order."]


def test_a_long_line_is_shown_around_the_difference():
    report = compare(b"x" * 500 + b"A" + b"x" * 500, b"x" * 500 + b"B" + b"x" * 500)
    assert report[0] == "  line 1, column 501:"
    assert report[1] == "    gfx942   ..." + "x" * 60 + "A" + "x" * 59 + "..."


@pytest.mark.parametrize(
    ("left", "right", "agree"),
    [
        ("sum 1.000000", "sum 1.000050", True),
        ("sum 1.000000", "sum 1.000200", False),
        ("sum 1.23", "sum 1.24", True),
        ("sum 0.1", "sum 0.2", False),
        ("count 1000000", "count 1000001", False),
        ("x = 1.00000e+10", "x = 9.99999e+09", True),
        ("x =  0.000", "x = -0.000", True),
        ("x = nan", "x = -nan", True),
        ("x = nan", "x = 1.0", False),
        ("0x1p+0", "0x1.000002p+0", True),
        ("at 0x7f0123456780", "at 0x7fba98765400", True),
        ("mask 0xffffffff", "mask 0xfffffffe", False),
        ("PASS 1.0", "FAIL 1.0", False),
        ("1.0 2.0", "1.0", False),
    ],
)
def test_printed_numbers(left, right, agree):
    assert (unlike([Line(1, left)], [Line(1, right)], 1e-4) == []) == agree
