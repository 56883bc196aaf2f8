"""Which parser reads a Python file, and that both place things where they are written."""

import subprocess
import sys

import pytest

from porter.analysis.python.kernels import find_python_kernels
from porter.syntax.source import Source
from tests.helpers import ROOT, port, write_tree

CUTE = "from cutlass import cute\n"
KERNEL = "__global__ void k(int *p) { *p = __shfl_sync(~0u, *p, 0); }"


def items(text):
    return find_python_kernels(Source("a.py", text))


def test_findings_alone_do_not_load_libcst(tmp_path):
    text = f'''"""Like {KERNEL}, but for "nvcc"."""
{CUTE}@cute.kernel
def add(a):  # no __device__ function, and no load_inline
    return cute.make_layout(a)
'''
    program = """import sys, porter
print([f.code for f in porter.port_paths(sys.argv[1]).findings], "libcst" in sys.modules)"""
    command = [sys.executable, "-c", program, write_tree(tmp_path, {"a.py": text})]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert done.stdout == "['python-package', 'python-kernel'] False\n"


@pytest.mark.parametrize(
    "newer",
    [
        "type X[T] = \\\n  dict[T, int]",
        "def f[\n\n  T: (int, str), *U](a): pass",
        """s = "é" f"{d["k"]!r:>{w}} {f"{x = }"}{\n  a  # why\n}" """,
        's = t"a{b}{c:{d}}"',
        "try: pass\nexcept A, B: pass",
        "x = [*a for a in b], {**a for a in b}",
        "lazy import os\nlazy from a import b",
    ],
)
def test_python_that_is_newer_than_the_interpreter(newer):
    text = f"{newer}\n{CUTE}@cute.kernel\ndef add(a): pass\ncupy.RawKernel('{KERNEL}' f' {{x}}')\n"
    ported, last = port({"a.py": text}), text.count("\n")
    assert (ported.lines("python-package"), ported.lines("python-kernel")) == (
        [last - 3],
        [last - 1],
    )
    assert ported.text.startswith(newer)
    assert "porter::shfl_sync" in ported.text


def test_a_layout_in_a_newer_f_string():
    (layout,) = items(f"""{CUTE}print(f"é {{cute.make_layout(d["k"])}}")\n""")
    assert layout.shape == 'd["k"]'


def test_what_libcst_fails_on_is_a_finding():
    text = f'import cupy\ns = t"a" t"b"\ncupy.RawKernel("{KERNEL}")\n'
    ported = port({"a.py": text})
    assert "python-syntax" in ported.codes() or "porter::shfl_sync" in ported.text


@pytest.mark.parametrize(
    ("arguments", "shape", "stride"),
    [
        ("((4)), stride=((1, 2))", "((4))", "((1, 2))"),
        ("  # (\n (n  # )\n ), (a) + (b)", "(n # ) )", "(a) + (b)"),
        ("n for n in größen", "n for n in größen", None),
        ("stride=1, shape=(2),", "(2)", "1"),
    ],
)
def test_layouts_are_shown_as_written(arguments, shape, stride):
    (layout,) = items(f"{CUTE}é = cute.make_layout({arguments})\n")
    assert (layout.name, layout.shape, layout.stride) == ("é", shape, stride)


def test_renamed_functions_are_found_on_lines_that_do_not_spell_them():
    text = "from cutlass.cute import make_layout as m\nn = m\ndef f(a=m(1)):\n    return n(2)\n"
    assert [layout.shape for layout in items(text)] == ["1", "2"]
    text = "from cupy import RawModule as M\n\nM(code='', options=['-G'])\n"
    assert "options=['-g']" in port({"a.py": text}).text


def test_a_decorator_in_parentheses():
    decorator = "@(  # a@b)\n  cute.kernel\n)"
    text = f"{CUTE}{decorator}\nasync def \\\n  größe(): pass\n"
    (item,) = items(text)
    assert (text[slice(*item.decorator)], text[slice(*item.name_span)]) == (decorator, "größe")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_edits_after_comments_and_other_statements(newline):
    text = "# é\n\nimport cupy\nif a:\n\tb = 1\n\t# end\n\n# next\nif c:\n\tcupy.RawModule(options=['-G'])"
    text = text.replace("\n", newline)
    assert port({"a.py": text}).text == text.replace("-G", "-g")


def test_only_code_behind_a_test_for_rocm_is_passed_over():
    text = "if a:\n  import cupy\nelif IS_HIP:\n  import pycuda\nelse:\n  import pynvml\nimport pycuda\n"
    assert port({"a.py": text}).lines("python-package") == [2, 7]


def test_a_command_is_followed_through_variables_and_aliases():
    text = "from subprocess import run as go\nc = ['/bin/nvcc', '-V']\nd = c\ngo(d)\ngo(c)\n"
    assert port({"a.py": text}).lines("build-tool") == [2]
