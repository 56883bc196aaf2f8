"""CuTe DSL, Numba, and packages that are NVIDIA's."""

import pytest

from porter.analysis.python.kernels import find_python_kernels
from porter.syntax.source import Source
from tests.helpers import port


def items(text):
    return find_python_kernels(Source("a.py", text))


@pytest.mark.parametrize(
    ("imports", "decorator", "kind"),
    [
        ("import cutlass.cute as cute", "cute.kernel", "cute-kernel"),
        ("from cutlass import cute as c", "c.jit", "cute-jit"),
        ("import cutlass", "cutlass.cute.kernel()", "cute-kernel"),
        ("from cutlass.cute import kernel as gpu", "gpu", "cute-kernel"),
        ("import cutlass.cute as c\ngpu = c.kernel", "gpu", "cute-kernel"),
        ("from numba import cuda", "cuda.jit('void(f4[:])')", "numba-kernel"),
        ("import numba as nb", "nb.cuda.jit(device=True)", "numba-device"),
        ("from numba import vectorize", "vectorize(['f4(f4)'], target='cuda')", "numba-kernel"),
    ],
)
def test_functions(imports, decorator, kind):
    text = f"{imports}\n# größe\n@{decorator}\ndef add(self, a: int, *, b=2):\n    pass\n"
    (item,) = items(text)
    assert (item.kind, item.name, item.parameters) == (kind, "add", ("a", "b"))
    assert text[slice(*item.name_span)] == "add"
    assert text[slice(*item.decorator)] == f"@{decorator}"
    assert text[slice(*item.span)].endswith("pass")
    assert port({"a.py": text}).lines("python-kernel") == (
        [] if kind == "cute-jit" else [text.count("\n") - 1]
    )


def test_structs_and_layouts():
    struct, first, second = items(
        "from cutlass import cute\n@cute.struct\nclass S:\n    a: int\n    b: float\n"
        "tile = cute.make_layout((4, (2, 8)), stride=(16, (8, 1)))\nf(cute.make_layout(shape=N))\n"
    )
    assert (struct.kind, struct.name, struct.parameters) == ("cute-struct", "S", ("a", "b"))
    assert (first.name, first.shape, first.stride) == ("tile", "(4, (2, 8))", "(16, (8, 1))")
    assert (second.name, second.shape, second.stride) == ("cute.make_layout", "N", None)


@pytest.mark.parametrize(
    "text",
    [
        "from cutlass import cute\n@cute.kernel\ndef add(a,",
        "from pets import cute\n@cute.kernel\ndef add(a): pass\n",
        "import numba\n@numba.jit\ndef add(a): return 'cuda'\n",
        "# @cute.kernel\ntext = 'cute.make_layout(1)'\n",
    ],
)
def test_not_kernels(text):
    assert items(text) == []


@pytest.mark.parametrize(
    ("text", "severities"),
    [
        ("import pycuda.driver\nimport pycuda.autoinit\n", ["error"]),
        ("try:\n    import pycuda\nexcept ImportError:\n    pass\n", ["warning"]),
        ("from cuda.bindings import nvrtc\n", ["error"]),
        ("import cupy\n", ["note"]),
        ("from .cuda import ops\nfrom torch import cuda\n", []),
    ],
)
def test_packages(text, severities):
    assert [finding.severity for finding in port({"a.py": text}).findings] == severities


def test_a_call_of_cute_append_does_not_hide_the_kernels():
    text = "from cutlass import cute\n@cute.kernel\ndef add(a, b): cute.append(a, b)\n"
    assert port({"a.py": text}).lines("python-kernel") == [3]
