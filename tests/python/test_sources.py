"""Which files PyTorch builds."""

import pytest

from porter.analysis.pytorch import is_built_by_pytorch
from porter.project.index import Project
from porter.settings import Settings
from porter.tables import load_tables
from porter.unit import Unit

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
