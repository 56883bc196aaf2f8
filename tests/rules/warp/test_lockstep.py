import pytest

from tests.helpers import port

FENCE = "porter::lockstep();"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("s[t] += s[t + 2]; s[t] += s[t + 1];", f"s[t] += s[t + 2]; {FENCE} s[t] += s[t + 1];"),
        (
            "for (int d = 4; d; d /= 2) s[t] += s[t + d];",
            f"for (int d = 4; d; d /= 2) {{ s[t] += s[t + d]; {FENCE} }}",
        ),
        (
            "  if (t) s[t] = 1; else s[t] = 2;\n  t = s[0];",
            f"  if (t) s[t] = 1; else s[t] = 2;\n  {FENCE}\n  t = s[0];",
        ),
    ],
)
def test_a_store_that_other_lanes_read_gets_a_fence(before, after):
    ported = port(f"__device__ void f(volatile int* s, int t) {{\n{before}\n}}\n")
    assert f"{{\n{after}\n}}" in ported.text
    assert "warp-synchronous" in ported.codes("note")
    assert ported.codes("warning") == ["warp-size-assumed"]


@pytest.mark.parametrize(
    ("declared", "slot"),
    [
        ("__shared__ volatile int next[4]", "next[threadIdx.x / 32]"),
        ("volatile __shared__ int next", "next"),
        ("__shared__ int s[4]; volatile int* next = s + threadIdx.y", "*next"),
    ],
)
def test_one_lane_that_stores_for_its_warp_gets_a_fence_after_its_branch(declared, slot):
    branch = f"if (threadIdx.x % 32 == 0) {{ {slot} = atomicAdd(p, 1); }}"

    def ported(between):
        body = f"{declared};\n{branch}\n{between}p[threadIdx.x] = {slot};"
        return port(f"__global__ void k(int* p) {{\n{body}\n}}\n").text

    assert f"{branch}\n{FENCE}\n" in ported("")
    assert ported("").count(FENCE) == 1
    assert FENCE not in ported("__syncthreads();")


def test_the_last_warp_of_a_reduction_needs_no_volatile_to_be_found():
    body = "__shared__ int s[64]; int t = threadIdx.x; if (t < 32) { s[t] += s[t + 32]; s[t] += s[t + 16]; }"
    assert f"s[t + 32]; {FENCE}" in port(f"__global__ void k() {{ {body} }}\n").text


@pytest.mark.parametrize(
    "text",
    [
        "__device__ void f(volatile int* s, int t) { s[t] = 1; __syncthreads(); t = s[t + 1]; }",
        "__device__ void f(volatile int* s, int t) { s[t] = 1; t = s[t]; }",
        "__global__ void k(volatile int* flags, int t) { flags[t] = 1; t = flags[0]; }",
        "__global__ void k(int* p, int t) { volatile int* v = p; v[t] = 1; t = v[0]; }",
        "__global__ void k() {}\nvoid host(volatile int* s, int t) { s[t] = 1; t = s[0]; }",
    ],
)
def test_other_volatile_code_is_left_alone(text):
    ported = port(text + "\n")
    assert text in ported.text
    assert ported.findings == []


@pytest.mark.parametrize(
    ("before", "declared"),
    [
        ("", "__shared__ float t[64], s[64]"),
        ("", "__shared__ float all[64]; volatile float *t = all, *s = all"),
        ("typedef volatile float Slot;", "__shared__ float all[64]; Slot* s = all"),
        ("#define SHARED __shared__", "SHARED float s[64]"),
    ],
)
def test_an_array_is_known_however_it_is_declared(before, declared):
    steps = "int i = threadIdx.x; if (i < 32) { s[i] += s[i + 2]; s[i] += s[i + 1]; }"
    ported = port(f"{before}\n__global__ void k() {{ {declared}; {steps} }}\n")
    assert f"s[i] += s[i + 2]; {FENCE} s[i] += s[i + 1];" in ported.text
