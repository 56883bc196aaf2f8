"""Trees that keep CUDA, under both vendors' compilers."""

import subprocess

import pytest

from porter import golden, support
from porter.engine.tree import Wanted, port_tree
from porter.languages import is_header
from porter.project.discover import discover
from porter.resources import TEMPLATES
from porter.syntax.masking import mask, words
from porter.tables import load_tables
from porter.tables.device import SHARED_NAMES
from tests.helpers import ROOT, porter, read_tree, write_tree
from tests.keep.helpers import hipcc_errors, keep, ptx_comparison
from tests.warp.test_programs import CASES, as_one_program

SOURCE_CASES = [
    case
    for case in golden.find_cases(ROOT / "golden")
    if case.parent.name not in ("builds", "python")
    and not (case / "porter.toml").exists()
    and any((case / "input").rglob("*.cu"))
]


@pytest.mark.parametrize("case", SOURCE_CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_what_compiles_after_a_plain_port_compiles_for_both(case, tmp_path, hip_sdk, nvcc):
    plain = golden.port_case(case)
    settings = plain.settings._replace(keep_cuda=True)
    kept = port_tree(discover([case / "input"]), settings, Wanted())
    changed = {file.path: file.content for file in kept.changed}
    work = write_tree(tmp_path / "work", read_tree(case / "input") | changed)
    assert not port_tree(discover([work]), settings, Wanted()).changed
    units = [f.path for f in plain.files if f.language == "cuda" and not is_header(f.path)]
    if not any(finding.severity == "error" for finding in plain.findings):
        assert "".join(hipcc_errors(work, unit, "-x", "hip") for unit in units) == ""
    if any(not path.startswith("porter_support/") for path in changed):
        comparison, findings = ptx_comparison(
            case / "input", changed, units, tmp_path / "ptx", hip_sdk
        )
        assert not comparison.changed, findings


@pytest.mark.parametrize("arch", ["gfx942", "gfx1100"])
def test_warp_programs_pass(arch, tmp_path, hip_sdk):
    ported = keep(CASES | {"all.cu": as_one_program(CASES, CASES)})
    ported.write(tmp_path)
    run = porter("run", "all.cu", "--arch", arch, cwd=tmp_path)
    assert run.stdout.splitlines() == [f"{name} PASS" for name in CASES], run.stderr


def test_warp_programs_keep_their_ptx_and_most_their_text(tmp_path, hip_sdk, nvcc):
    ported = keep(CASES)
    changed = {
        name: ported.files[name].encode() for name in CASES if ported.files[name] != CASES[name]
    }
    assert 0 < len(changed) <= len(CASES) / 2
    original = write_tree(tmp_path / "original", CASES)
    comparison, findings = ptx_comparison(
        original, changed, list(changed), tmp_path / "ptx", hip_sdk
    )
    assert sorted(comparison.same) == sorted(changed), findings


SPELLINGS = """\
#include <cstdio>
#include <cuda.h>
__device__ int value;
template <int N, int M> __global__ void set(int* p) { *p = value + N + M; }
int main() {
  int *p, *mapped, seven = 7, back = 0;
  void* arguments[] = {&mapped};
  cudaEvent_t event;
  cudaFuncAttributes attributes;
  int status = cudaEventCreate(&event, cudaEventDisableTiming) | cudaProfilerStart();
  status |= cudaHostAlloc(&p, 4, cudaHostAllocMapped) | cudaHostGetDevicePointer(&mapped, p, 0);
  status |= cudaMemcpyToSymbolAsync(value, &seven, 4) | cudaMemcpyFromSymbolAsync(&back, value, 4);
  status |= cudaFuncSetAttribute(set<1, 2>, cudaFuncAttributeMaxDynamicSharedMemorySize, 16);
  status |= cudaFuncGetAttributes(&attributes, set<1, 2>);
  status |= cudaLaunchKernel(set<1, 2>, 1, 1, arguments) | cudaDeviceSynchronize();
  printf("%d %d %d\\n", status, back, *p);
}
"""

OTHER_SPELLINGS = """\
#include <cublas_v2.h>
#include <cuda.h>
#include <thrust/execution_policy.h>
__global__ void k(int);
void f(cudaGraphExec_t e, cudaGraph_t g, cudaArray_t a, cudaMemLocation l, CUcontext c, CUdeviceptr d,
       cublasHandle_t h, const float* x, float* y, cudaDataType t) {
  cudaGraphInstantiate(&e, g);
  cudaGraphInstantiate(&e, g, 0);
  cudaGraphInstantiate(&e, g, NULL, NULL, 0);
  cudaMalloc3DArray(&a, nullptr, cudaExtent{});
  cudaMallocMipmappedArray(nullptr, nullptr, cudaExtent{}, 1);
  cudaLaunchCooperativeKernel(k, 1, 1, nullptr);
  cudaLaunchCooperativeKernel((void*)k, 1, 1, nullptr, 0);
  cudaFuncSetCacheConfig(k, cudaFuncCachePreferL1);
  cudaFuncSetSharedMemConfig(k, cudaSharedMemBankSizeFourByte);
  cudaMemPrefetchAsync(x, 4, l, 0);
  cudaMemAdvise(x, 4, cudaMemAdviseSetReadMostly, l);
  cudaStreamAttachMemAsync(0, y);
  cudaStreamGetCaptureInfo(0, nullptr);
  cudaStreamGetCaptureInfo_v2(0, nullptr, nullptr, &g);
  cuCtxCreate(&c, NULL, 0, 0);
  cuMemcpyHtoD(d, x, 4);
  cublasGemmEx(h, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, x, x, t, 1, x, t, 1, x, y, t, 1, t, CUBLAS_GEMM_DEFAULT);
  cublasGemmStridedBatchedEx(h, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, x, x, t, 1, 1, x, t, 1, 1, x, y, t, 1, 1,
                             1, t, CUBLAS_GEMM_DEFAULT);
  thrust::cuda::par.on(0);
  thrust::system::cuda::par.on(0);
}
"""


def test_cudas_overloads_run_as_they_are_written(tmp_path, hip_sdk):
    ported = keep(SPELLINGS)
    assert ported.text == SPELLINGS
    run = porter("run", "main.cu", cwd=ported.write(tmp_path))
    assert run.stdout == "0 7 10\n", run.stderr


def test_every_spelling_compiles(tmp_path, hip_sdk):
    ported = keep({"main.cu": OTHER_SPELLINGS, "run.cu": SPELLINGS})
    assert ported.text == OTHER_SPELLINGS
    header = ported.files["porter_support/spellings.h"]
    assert all(piece.guard in header for piece in support.load_topic("spellings").pieces)
    for unit, compiler in (("main.cu", "hipcc"), ("run.cu", "hipcc-7")):
        options = ("--cuda-host-only", "-fsyntax-only")
        assert hipcc_errors(ported.write(tmp_path), unit, *options, compiler=compiler) == ""


def test_host_compilers_take_the_headers(tmp_path, hip_sdk):
    files = {
        "k.cu": "__global__ void k(unsigned* p) { *p = __ballot_sync(~0u, min(*p, 1)); }\n",
        "a.cpp": "#include <cuda_runtime_api.h>\nvoid f(cudaEvent_t e) { cudaEventCreate(&e, 2); }\n",
        "b.c": "#include <cuda_runtime.h>\n#include <curand.h>\nvoid f(void** p) { cudaMallocHost(p, 4); }\n",
    }
    keep(files).write(tmp_path)
    for command in (["g++", "-std=c++11", "a.cpp"], ["gcc", "b.c"]):
        options = ["-fsyntax-only", "-Iporter_support/include", f"-I{hip_sdk}/include"]
        subprocess.run([*command, *options, "-D__HIP_PLATFORM_AMD__"], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    "statement",
    [
        "cudaMemset(p, 0, 4)",
        "*p = __activemask()",
        "*p = __shfl_xor_sync(0xffffffff, *p, 1)",
        "*p = __fmul_rn(*p, *p)",
        "*p = __half2int_rn(*p)",
        "*p = cooperative_groups::coalesced_threads().size()",
    ],
)
def test_a_name_that_came_after_the_port_does_not_compile(statement, tmp_path, hip_sdk):
    start = (
        "#include <cooperative_groups.h>\n#include <cuda_fp16.h>\nusing cooperative_groups::sync;\n"
    )
    space = "__host__" if statement.startswith("cuda") else "__global__"
    later = {"main.cu": f"{start}{space} void k(float* p) {{ {statement}; }}\n"}
    files = keep(start).files | later
    check = ("main.cu", "--cuda-host-only", "-fsyntax-only")
    assert "main.cu:4:" in hipcc_errors(write_tree(tmp_path, files), *check, compiler="hipcc-7")
    assert hipcc_errors(keep(files).write(tmp_path), *check, compiler="hipcc-7") == ""


def test_a_refused_name_waits_for_every_header_that_has_it(tmp_path, hip_sdk):
    folder = keep("#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n").write(tmp_path)
    assert hipcc_errors(folder, "main.cu", "--cuda-host-only", "-fsyntax-only") == ""


def test_aliases_do_not_break_headers_that_come_later(tmp_path, hip_sdk):
    text = (
        "#include <any>\n#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n#include <cub/cub.cuh>\n"
        "__global__ void k(half* p) { *p = __shfl_sync(~0u, __hmax(htanh(*p), __ldcs(p)), __any(1)); }\n"
    )
    options = ("--cuda-host-only", "-fsyntax-only", "-DHIP_ENABLE_WARP_SYNC_BUILTINS")
    assert hipcc_errors(keep(text).write(tmp_path), "main.cu", *options) == ""


@pytest.mark.parametrize("compiler", ["hipcc", "hipcc-7"])
def test_the_table_of_shared_names_is_complete(compiler, hip_sdk):
    tables = load_tables(())
    renamed = {name for name in tables.name_set if tables.names[name].hip not in ("", name)}
    renamed -= {"CUDA_SUCCESS", "CUB_MAX", "CUB_MIN"}  # ROCm means by these what the aliases say
    headers = ["hip/hip_runtime.h", "hip/hip_fp16.h", "hip/hip_bf16.h", "hip/hip_fp8.h"]
    headers += "hip/hip_cooperative_groups.h hiprand/hiprand_kernel.h hipcub/hipcub.hpp thrust/sort.h bits/stdc++.h".split()
    text = "".join(f"#include <{header}>\nNEXT_HEADER\n" for header in headers)
    command = [compiler, "-std=c++17", "-E", "-dD", "-P", "--cuda-device-only", "-x", "hip", "-"]
    output = subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout
    for number, part in enumerate(output.split("NEXT_HEADER")):
        later = (row for row in SHARED_NAMES if row.header in ("", *headers[number:]))
        assert renamed.intersection(words(mask(part))) <= {
            name for row in later for name in row.names
        }


@pytest.fixture(scope="module")
def every_piece(tmp_path_factory):
    topics = {name: support.load_topic(name) for name in support.topic_names()}
    needs = [f"{name}:{piece.names[0]}" for name, topic in topics.items() for piece in topic.pieces]
    return needs, tmp_path_factory.mktemp("pieces")


def including(headers):
    return "".join(f'#include "{header}"\n' for header in headers)


def test_every_piece_compiles_with_nvcc_or_says_that_it_is_for_amd(every_piece, nvcc):
    needs, folder = every_piece
    topics = [
        t
        for t in support.topic_names()
        if "AMD only" not in (TEMPLATES / f"support/{t}.h.j2").read_text()
    ]
    files = support.render_headers(needs, lambda path: None)
    write_tree(folder / "plain", files | {"main.cu": including(map(support.header_path, topics))})
    subprocess.run([nvcc, "-arch=sm_90", "-w", "-ptx", "main.cu"], cwd=folder / "plain", check=True)


def test_every_piece_compiles_with_hipcc_when_cut_for_amd(every_piece, hip_sdk):
    needs, folder = every_piece
    files = support.render_headers(needs, lambda path: None, keep_cuda=True)
    main = "#include <hip/hip_bf16.h>\n#include <hip/hip_fp16.h>\n" + including(files)
    write_tree(
        folder / "kept", files | {"main.cu": main, "porter_support/include/cuda_runtime.h": ""}
    )
    assert hipcc_errors(folder / "kept", "main.cu") == ""
