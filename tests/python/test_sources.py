"""Which files PyTorch builds, and what the port does to them."""

import pytest

from porter.analysis.pytorch import is_built_by_pytorch
from porter.project.index import Project
from porter.settings import Settings
from porter.tables import load_tables
from porter.unit import Unit
from tests.helpers import port

IMPORT = "from torch.utils.cpp_extension import CUDAExtension\n"
FILES = {
    "ext/src/a.cu": '#include "../../common/a.cuh"\n',
    "ext/src/b.cu": "",
    "ext/bench.cu": "int main() {}\n",
    "common/a.cuh": "",
    "other/a.cu": "",
}
A = {"ext/src/a.cu", "common/a.cuh"}


@pytest.mark.parametrize(
    ("python", "built"),
    [
        ({"ext/setup.py": IMPORT + "CUDAExtension('x', [join('src', 'a.cu')])"}, A),
        ({"ext/setup.py": IMPORT + "CUDAExtension('x', glob('src/*.cu'))"}, {*A, "ext/src/b.cu"}),
        ({"py/setup.py": IMPORT + "CUDAExtension('x', ['../other/a.cu'])"}, {"other/a.cu"}),
        (
            {
                "tools/jit.py": "from torch.utils.cpp_extension import load\nload('x', ['b.cu'])",
                "ext/op.py": "from tools import jit\njit.build(['a.cu'])",
            },
            {*A, "ext/src/b.cu"},
        ),
        ({"run.py": "import torch\nsubprocess.run(['nvcc', 'a.cu'])"}, set()),
    ],
)
def test_the_files_of_an_extension(python, built):
    project = Project.of_texts(FILES | python, load_tables(()))
    units = (Unit(project.source(path), project, Settings()) for path in FILES)
    assert {unit.path for unit in units if is_built_by_pytorch(unit)} == built


ATEN = "#include <ATen/cuda/DeviceUtils.cuh>\n"
SETUP = {"setup.py": IMPORT + "CUDAExtension('k', ['k.cu'])\n"}


@pytest.mark.parametrize(
    "use",
    [
        "__device__ int f(int v) { return at::native::cuda_utils::WarpReduceSum(v); }",
        "int threads() { return at::cuda::warp_size(); }",
        "__shared__ int totals[C10_WARP_SIZE];",
    ],
)
def test_code_that_pytorch_makes_as_wide_as_the_wavefront(use):
    ported = port({"k.cu": f"{ATEN}{use}\n__device__ int g() {{ return WARP_SHFL(warpSize, 0); }}"})
    assert "WARP_SHFL(warpSize, 0)" in ported.text
    assert "warp-size-conflict" in ported.codes()


@pytest.mark.parametrize(
    "text",
    [
        f"{ATEN}#define WARP_SHFL(v, lane) (v)\n__device__ int g() {{ return WARP_SHFL(1, 0); }}\n",
        "#  include <vector>\n#  include <c10/cuda/CUDAGuard.h>\n",
        "namespace n { float lerp(float a, float b, float t); }\nint lerp(int a, int b, float t);\n",
    ],
)
def test_sources_that_need_nothing(text):
    assert port({"k.cu": text, **SETUP}).text.endswith(text)


def test_a_tree_keeps_the_name_that_its_header_for_groups_has():
    use = "#include <cooperative_groups.h>\n__device__ void f() { cooperative_groups::%s; }\n"
    files = port({"a.cu": use % "tiled_partition<32>(block).ballot(1)"}).files
    old = {
        name.replace("/groups.h", "/cooperative_groups.h"): text.replace(
            "/groups.h", "/cooperative_groups.h"
        )
        for name, text in files.items()
    }
    later = port(old | {"b.cu": use % "reduce(tile, 1, sum)"}).files
    header = "porter_support/cooperative_groups.h"
    assert header in later["b.cu"] and "porter_support/groups.h" not in later
    assert "reduce(" in later[header].removeprefix(old[header])
