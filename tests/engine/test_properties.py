"""Seeded properties over programs put together from real fragments, and hostile inputs."""

import random
import re
import resource
import subprocess
import sys

import pytest
from unidiff import PatchSet

from porter.engine.file import port_embedded
from porter.engine.patch import file_patch, split_lines
from porter.settings import Settings
from porter.syntax.masking import mask
from tests.helpers import ROOT, write_tree

FRAGMENTS = [
    "#include <cuda_runtime.h>\n",
    "#include <cublas_v2.h>\n",
    "// cudaMalloc é <<<1, 2>>>\n",
    'const char* s@ = "cudaFree \\" /*";\n',
    "void a@(float* p) { cudaMalloc(&p, 4); k<float, 2><<<dim3(1, 2), 96>>>(p, cudaSuccess); }\n",
    "void b@() { k << <1, n >> 2>> >(); cudnnCreate(&h); }\n",
    "#define M@(x) \\\n  cudaFree(x)\n",
    "#if CUDART_VERSION >= 11000\ncudaStream_t t@;\n#endif\n",
    "#ifdef __HIP__\nint h@;\n#else\ncudaEvent_t e@;\n#endif\n",
    "__device__ int c@(int v) { for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);"
    " return v + (threadIdx.x & 31) + warpSize; }\n",
    "__global__ void d@(int* p) {\n#if __CUDA_ARCH__ >= 700\n*p = __dp4a(1, 2, 3);\n#endif\n}\n",
    '__device__ int e@() { int i; asm("mov.u32 %0, %%laneid;" : "=r"(i)); return i; }\n',
    "long f@(long a) { float4 v = {1}; return min(a, a); }\n",
    "float2 operator*(float2 a, float2 b) { return a; }\n",
    "\n" * 9,
]
SEEDS = range(40)


def program(seed):
    chosen = random.Random(seed)
    parts = chosen.choices(FRAGMENTS, k=chosen.randint(1, 12))
    text = "".join(part.replace("@", str(n)) for n, part in enumerate(parts))
    text = text.replace("\n", chosen.choice(["\n", "\r\n"]))
    settings = Settings(
        warp=chosen.choice(["keep", "native"]), launch=chosen.choice(["chevron", "ggl"])
    )
    return (text.rstrip() if chosen.random() < 0.3 else text), settings


@pytest.mark.parametrize("seed", SEEDS)
def test_text_outside_the_edits_is_unchanged(seed):
    text, settings = program(seed)
    result = port_embedded(text, settings)
    ported, old_at, new_at = result.text, 0, 0
    for start, end, new, _ in result.replacements:
        assert ported[new_at : new_at + start - old_at] == text[old_at:start]
        old_at, new_at = end, new_at + start - old_at + len(new)
    assert ported[new_at:] == text[old_at:]
    for untouched in ("// cudaMalloc é <<<1, 2>>>", '"cudaFree \\" /*"', "cudaEvent_t"):
        assert ported.count(untouched) == text.count(untouched)


@pytest.mark.parametrize("seed", SEEDS)
def test_patch_reproduces_the_copy(seed):
    text, settings = program(seed)
    result = port_embedded(text, settings)
    old, new = text.encode(), result.text.encode()
    patch = file_patch("a.cu", old, new, result.unit.source, result.replacements)
    lines = split_lines(text)
    for hunk in reversed([h for file in PatchSet(split_lines(patch.decode())) for h in file]):
        kept = []
        for before, line in zip([None, *hunk], hunk, strict=False):
            if line.line_type == "\\" and not before.is_removed:
                kept[-1] = kept[-1].removesuffix("\n")
            elif line.is_added or line.is_context:
                kept.append(line.value)
        lines[hunk.source_start - 1 : hunk.source_start - 1 + hunk.source_length] = kept
    assert "".join(lines) == result.text


@pytest.mark.parametrize("seed", SEEDS)
def test_porting_twice_changes_nothing(seed):
    text, settings = program(seed)
    once = port_embedded(text, settings).text
    assert port_embedded(once, settings).text == once


@pytest.mark.parametrize("seed", SEEDS)
def test_comments_and_spaces_do_not_change_what_is_found(seed):
    text, settings = program(seed)
    chosen = random.Random(seed)
    noisy = text
    for match in reversed(list(re.finditer(r"[(,;{]|(?<=\w)[ )]", mask(text)))):
        if chosen.random() < 0.4 and text[match.start()] == match[0]:
            at = match.end() if match[0] in "(,;{" else match.start()
            noise = chosen.choice(["  ", "\t", "/* cudaFree( & 31 { */"])
            noisy = noisy[:at] + noise + noisy[at:]
    plain, other = (port_embedded(version, settings) for version in (text, noisy))
    assert [(f.line, f.code, f.severity) for f in other.findings] == [
        (f.line, f.code, f.severity) for f in plain.findings
    ]
    assert "".join(mask(other.text).split()) == "".join(mask(plain.text).split())


HOSTILE = {
    "comment.cu": "cudaStream_t s; /* never closed" + " /* x" * 50_000,
    "string.cu": 'auto s = "open\nR"x(' * 20_000,
    "launch.cu": "void f() { " + "k<<<1, 2 " * 20_000,
    "angles.cu": "void f() { min(" + "a < b, " * 20_000 + "c); k<<<1, 1>>>(); }",
    "nested.cu": "__global__ void k() { int x = "
    + "(" * 50_000
    + "warpSize"
    + ")" * 50_000
    + "; }",
    "braces.cu": "__global__ void k() " + "{" * 50_000,
    "conditionals.cu": "#if __CUDA_ARCH__\n" * 50_000,
    "macros.cu": "#define A B B\n#define B A A\n"
    + "".join(f"#define X{n} (X{n + 1} + X{n + 1})\n" for n in range(3000))
    + "__global__ void k() { __shared__ int s[A], t[X0]; __shfl_sync(A, X0, B); }\nvoid f() { k<<<A, X0>>>(); }",
    "constants.cu": "".join(f"const int c{n} = c{n + 1} + 1;\n" for n in range(3000))
    + f"__global__ void k() {{ __shared__ int s[1 << 99999999999], t[c0], u[{'9' * 9000}]; }}\n"
    "void f() { k<<<1 / 0, dim3(1ull << 63, 1ull << 63, 1ull << 63)>>>(); }",
    "chain.cu": "__global__ void k(int* p) { *p = __ballot_sync(~0u, 1)" + " + 1" * 30_000 + "; }",
    "attributes.cu": "__global__ void k() { " + "__shared__ __align__(16) " * 5000 + "}",
    "self.cuh": '#include "self.cuh"\n__device__ int f();',
    "Makefile": "A = $(A) $(B)\nB = $(A)\nall:\n\tnvcc " + "$(" * 50_000,
    "CMakeLists.txt": "project(x CUDA)\nif(" + "(" * 50_000,
    "deep.py": "import cupy\ncupy.RawKernel(" + "(" * 50_000,
}


def test_hostile_inputs_end_in_findings(tmp_path):
    tree = write_tree(tmp_path / "in", {**HOSTILE, "good.cu": "cudaEvent_t fine;\n"})
    with (tree / "huge.cu").open("wb") as file:
        file.truncate(40 << 20)
    run = subprocess.run(
        [sys.executable, "-m", "porter", "port", tree, "--report", tmp_path / "report.json"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)),
    )
    assert run.returncode == 1, run.stderr[-2000:]
    assert "Traceback" not in run.stderr
    assert "[internal-error]" not in run.stderr
    refused = set(re.findall(r"(?m)^(\S+):\d+:\d+: error: .*\[limit-exceeded\]$", run.stderr))
    assert refused >= {"nested.cu", "braces.cu", "conditionals.cu", "huge.cu"}
    assert "+hipEvent_t fine;" in run.stdout
