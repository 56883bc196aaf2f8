"""Shell scripts, judged by running them with a stand-in for hipcc that prints its arguments."""

import os
import subprocess

import pytest

from tests.helpers import port, write_tree


def run(text, folder, **environment):
    port({"build.sh": text}).write(folder)
    tools = {"bin/hipcc": '#!/bin/sh\necho "$@"\n', "bin/hipconfig": f"#!/bin/sh\necho {folder}\n"}
    for tool in write_tree(folder, tools).glob("bin/*"):
        tool.chmod(0o755)
    environment["PATH"] = f"{folder}/bin:{os.environ['PATH']}"
    return subprocess.check_output(["bash", "build.sh"], cwd=folder, env=environment, text=True)


@pytest.mark.parametrize(
    "script",
    [
        "nvcc -O2 -arch=sm_80 -Xcompiler -Wall a.cu -lcublas",
        "/usr/local/cuda-12.1/bin/nvcc -O2 \\\n  -Xcompiler -Wall \\\n  -t 2 a.cu -lcublas",
        'CC=nvcc\nFLAGS="-O2 -arch=native -Xcompiler -Wall"\n$CC $FLAGS a.cu -lcublas',
        'FLAGS=(-O2 -Xcompiler -Wall -t 2)\n"${NVCC:-nvcc}" "${FLAGS[@]}" a.cu -lcublas',
        "FLAGS=-O2\nfor sm in 80; do nvcc $FLAGS -arch=sm_$sm -Xcompiler=-Wall a.cu -lcublas; done",
        'build() {\n  "$CUDA_HOME"/bin/nvcc -O2 -Xcompiler -Wall "$1" -lcublas\n}\nbuild a.cu',
    ],
)
def test_the_ported_script_runs_hipcc(script, tmp_path):
    arguments = run(f"#!/bin/bash\nset -eu\n{script}\n", tmp_path, HIP_ARCH="gfx90a").split()
    wanted = ["-O2", "-Wall", "--offload-arch=gfx90a", "-Wno-narrowing", "a.cu", "-lhipblas"]
    assert sorted(arguments) == sorted(wanted)


def test_offsets_hold_after_non_ascii_text_and_crlf():
    text = "# größe\r\necho 'é' && nvcc -O2 -Wno-narrowing \\\r\n -arch=sm_80 -G a.cu\r\n"
    wanted = "echo 'é' && hipcc -O2 -Wno-narrowing \\\r\n --offload-arch=${HIP_ARCH} -g a.cu\r\n"
    assert port({"build.sh": text}).text.endswith(wanted)


@pytest.mark.parametrize(
    "text",
    [
        '# nvcc -G\necho "nvcc -G"\ncat <<E\nnvcc -G\nE\n',
        "CUDA_VISIBLE_DEVICES=0 python train.py --arch resnet -t 4\n",
        "D=/usr/local/cuda-11.0\nsudo rm -rf $D/bin\n",
        "sudo ln -s /usr/local/cuda-12.0 /usr/local/cuda\n",
    ],
)
def test_left_alone(text):
    assert port({"run.sh": text}).text == text
