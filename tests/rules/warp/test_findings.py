import pytest

from tests.helpers import port

SHUFFLE = "v += __shfl_down_sync(0xffffffff, v, 1);"


def kernel(body, before=""):
    return f"{before}\n__global__ void k(int* p, int v, int n) {{\n{body}\n}}\n"


def notes(ported, code="warp-size-literal"):
    return [f.message.split("`")[1] for f in ported.findings if f.code == code]


@pytest.mark.parametrize(
    ("body", "sites"),
    [
        ("int lane = threadIdx.x & 31;", ["threadIdx.x & 31"]),
        (
            "int l = threadIdx.x & 0x1f, w = threadIdx.x >> 5;",
            ["threadIdx.x & 0x1f", "threadIdx.x >> 5"],
        ),
        ("int t = threadIdx.x; if (t % 32 == 0) p[0] = 1;", ["t % 32"]),
        (
            "int warp_id = (blockIdx.x * blockDim.x + threadIdx.x) / 32;",
            ["(blockIdx.x * blockDim.x + threadIdx.x) / 32"],
        ),
        ("int lane = threadIdx.x & (32 - 1);", ["threadIdx.x & (32 - 1)"]),
        ("for (int d = 16; d; d >>= 1) v += __shfl_xor_sync(~0u, v, d);", ["16"]),
        ("for (int d = 1; d < 32; d *= 2) v += __shfl_up_sync(~0u, v, d);", ["d < 32"]),
        (
            f"{SHUFFLE} if (threadIdx.x < 32) p[0] = blockDim.x / 32;",
            ["threadIdx.x < 32", "blockDim.x / 32"],
        ),
        (f"{SHUFFLE} for (int i = lane_id(); i < n; i += 32) v += p[i];", ["i += 32"]),
        ("__shared__ int s[32]; int warp = threadIdx.x / warpSize; s[warp] = v;", ["32"]),
        (f"{SHUFFLE} __shared__ int tile[32]; p[n / 32] = v << 5 ^ v >> 5 ^ 31;", []),
    ],
)
def test_each_site_is_a_note_under_one_warning(body, sites):
    ported = port(kernel(body))
    assert notes(ported) == sites
    assert ported.codes("warning") == ["warp-size-assumed"]
    assert ported.lines("warp-size-assumed") == [2]


@pytest.mark.parametrize(
    "text",
    [
        kernel("int i = blockIdx.x * blockDim.x + threadIdx.x; p[i] = p[i / 32] >> (i % 32) & 1;"),
        kernel("int i = threadIdx.x; atomicOr(&p[i >> 5], 1u << (i & 31));"),
        kernel(
            "__shared__ int t[32][33]; int x = threadIdx.x % 32, y = threadIdx.x / 32; t[y][x] = v;"
        ),
        kernel("int row = threadIdx.x / 32, col = threadIdx.x % 32; p[row * n + col] = v;"),
        kernel("p[threadIdx.x] = (v << 5) + (v >> 5) * 31 % 32;"),
        kernel("int i = threadIdx.x; __shared__ int s[66]; s[i + (i >> 5)] = v;"),
        kernel("for (int s = 16; s > 0; s >>= 1) { p[threadIdx.x] += s; __syncthreads(); }"),
        kernel(
            "p[threadIdx.x % TILE] = WARP_TILE_M + NUM_WARPS;",
            "#define TILE 32\n#define WARP_TILE_M 32\n#define NUM_WARPS 32",
        ),
        "#include <cuda_runtime.h>\nint words(int bits) { int lane = bits % 32; return bits / 32 + lane; }\n",
        kernel("// __shfl_sync(m, v, threadIdx.x & 31)"),
    ],
)
def test_other_32s_get_nothing(text):
    assert [code for code in port(text).codes() if code.startswith("warp")] == []


@pytest.mark.parametrize(
    "definition", ["#define WARP_SIZE 32", "constexpr int WARP_SIZE = 1 << 5;"]
)
def test_constants_count_where_they_are_used(definition):
    ported = port(
        {"main.cu": kernel("p[0] = n / WARP_SIZE;", '#include "size.h"'), "size.h": definition}
    )
    assert [(f.path, f.line) for f in ported.findings if f.code.startswith("warp")] == [
        ("main.cu", 2),
        ("main.cu", 3),
    ]


def test_a_constant_of_any_name_counts_when_it_finds_the_lane():
    assert notes(port(kernel(f"int lane = threadIdx.x % WS; {SHUFFLE}", "#define WS 32"))) == [
        "threadIdx.x % WS"
    ]


def test_macros_are_read_like_functions():
    macros = "#define LANE (threadIdx.x & 31)\n#define SUM(v) \\\n  for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d)"
    ported = port(kernel("SUM(v);", macros))
    assert notes(ported) == ["threadIdx.x & 31", "16"]
    assert ported.lines("warp-size-assumed") == [1, 2, 4]


def test_a_ballot_has_its_own_note():
    assert notes(port(kernel("unsigned b = __ballot_sync(~0u, v);")), "warp-lane-mask") == [
        "__ballot_sync"
    ]


def test_hip_is_reported_and_not_edited():
    text = kernel(
        "int lane = threadIdx.x & 31; unsigned b = __ballot(v); v = __shfl(v, warpSize - 1);"
    )
    ported = port({"main.hip": text})
    assert ported.text == text
    assert ported.codes() == ["warp-size-assumed", "warp-size-literal", "warp-lane-mask"]
    assert "porter does not edit HIP" in ported.findings[0].message
    assert not any("keeps" in f.message or "stays right" in f.message for f in ported.findings)


def test_hip_that_follows_the_wavefront_gets_nothing():
    body = "unsigned long long b = __ballot(v); v = __shfl_down(v, threadIdx.x % warpSize);"
    assert port({"main.hip": kernel(body)}).findings == []


@pytest.mark.parametrize(
    "body", [f"int lane = threadIdx.x & 31; {SHUFFLE}", "int lane = threadIdx.x & 31;"]
)
def test_a_port_is_not_warned_about_again(body):
    assert port(port(kernel(body)).files).findings == []


def test_a_warning_can_be_ignored_on_the_functions_line():
    text = "__device__ int f() {  // porter: ignore[warp-size-assumed]\n  return warpSize;\n}\n"
    assert port(text).codes() == ["warp-size-query"]


@pytest.mark.parametrize(
    ("body", "warnings"),
    [
        ("auto t = cg::tiled_partition<32>(cg::this_thread_block());", 1),
        ("cg::thread_block_tile<TILE> t = cg::tiled_partition<TILE>(cg::this_thread_block());", 1),
        ("auto t = cg::tiled_partition(cg::this_thread_block(), 32);", 1),
        ("auto t = cg::tiled_partition<8>(cg::this_thread_block());", 0),
        ("auto t = cg::tiled_partition(cg::this_thread_block(), n);", 0),
    ],
)
def test_a_tile_of_one_warp_is_an_assumption(body, warnings):
    before = "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;\n#define TILE 32"
    assert len(port(kernel(body, before)).lines("warp-size-assumed")) == warnings


def test_every_literal_of_a_very_long_function_is_noted():
    ported = port(kernel("p[threadIdx.x & 31] = v;\n" * 450 + SHUFFLE))
    assert len(ported.lines("warp-size-literal")) == 450
