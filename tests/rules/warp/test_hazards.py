import pytest

from tests.helpers import port

HAZARDS = ("divergent-barrier", "divergent-shuffle", "spin-wait")


HELPERS = """#define SYNC() __syncthreads()
#define BARRIER __syncthreads()
__device__ void wait() { __syncthreads(); }
__device__ void produce(int* p) { *p = 1; wait(); }
__device__ void consume(int* p) { SYNC(); *p = 2; }
__device__ void plain(int* p) { *p = 3; }
__device__ bool tryLock(int* p) { return atomicCAS(p, 0, 1) == 0; }
__device__ bool swapped(int* p, int a, int b) { return atomicCAS(p, a, b) == a; }
__device__ int peek(volatile int* p) { return *p; }
__device__ int ticket(int* p) { return atomicAdd(p, 1); }
"""


def hazards(body):
    text = f"""#include "helpers.cuh"
__global__ void k(int* p, volatile int* flag, int v, int n) {{
  int t = threadIdx.x, lane = t % 32, warp = t / 32;
  {body}
}}
"""
    return {
        code
        for code in port({"main.cu": text, "helpers.cuh": HELPERS}).codes("warning")
        if code in HAZARDS
    }


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (
            "if (warp == 0) { p[t] = 1; __syncthreads(); } else { __syncthreads(); v = p[0]; }",
            "divergent-barrier",
        ),
        ("if (warp & 1) __syncthreads(); if (!(warp & 1)) __syncthreads();", "divergent-barrier"),
        ("if (t < 32) { __syncthreads(); return; } __syncthreads();", "divergent-barrier"),
        (
            "switch (warp) { case 0: __syncthreads(); break; default: __syncthreads(); }",
            "divergent-barrier",
        ),
        ("if (t < n) __syncthreads(); else __syncthreads();", "divergent-barrier"),
        (
            "if (lane < 16) v = __shfl_xor_sync(~0u, v, 16); else n = __shfl_xor_sync(~0u, n, 16);",
            "divergent-shuffle",
        ),
        (
            "if (t & 1) { p[t] = 1; __syncwarp(); } else { __syncwarp(); v = p[t + 1]; }",
            "divergent-shuffle",
        ),
        ("if (warp & 1) BARRIER; else BARRIER;", "divergent-barrier"),
        ("if (warp == 0) produce(p); else consume(p);", "divergent-barrier"),
        ("if (warp & 1) { SYNC(); } else { SYNC(); }", "divergent-barrier"),
        ("if (warp == 0) { p[t] = 1; __syncthreads(); }", "divergent-barrier"),
        (
            'if (warp) asm volatile("bar.sync 0;"); else asm("barrier.sync 0;");',
            "divergent-barrier",
        ),
        ("cuda::atomic_ref<int> a(*p); while (a.load() == 0);", "spin-wait"),
        ("cuda::atomic_ref<int> a(*p); while (a.exchange(1)) {}", "spin-wait"),
        ("while (!tryLock(p)) {}", "spin-wait"),
        ("while (v) { if (tryLock(p + 1)) { n++; v = 0; } }", "spin-wait"),
        ("while (peek(p) == 0);", "spin-wait"),
        ("while (atomicCAS(p, 0, 1) != 0) {}", "spin-wait"),
        ("while (atomicExch(&p[v], 1));", "spin-wait"),
        ("if (lane == 0) { do { v = atomicCAS(p, 0, 1); } while (v); }", "spin-wait"),
        (
            "bool done = false; while (!done) if (!atomicCAS(p, 0, 1)) { n++; atomicExch(p, 0); done = true; }",
            "spin-wait",
        ),
        (
            "while (v) { if (lane == 0) v = atomicOr(p, 1) & 1; v = __shfl_sync(~0u, v, 0); }",
            "spin-wait",
        ),
        ("while (atomicCAS(p, 0, t + 1));", "spin-wait"),
        ("while (flag[warp] == 0) __nanosleep(20);", "spin-wait"),
        ("while (atomicAdd(p, 0) < t) { __threadfence(); }", "spin-wait"),
        ("do { v = *flag; } while (!v);", "spin-wait"),
        ("for (;;) { if (*(volatile int*)p) break; }", "spin-wait"),
    ],
)
def test_what_needs_threads_to_run_apart_is_a_warning(body, code):
    assert hazards(body) == {code}


@pytest.mark.parametrize(
    "body",
    [
        "if (n > 4) __syncthreads(); else __syncthreads();",
        "if (blockIdx.x == 0) { __syncthreads(); } __syncthreads();",
        "if (warp == 0) p[t] = 1; __syncthreads(); __syncthreads();",
        "if (warp == 0) v = __shfl_sync(~0u, v, 0); else v = __shfl_sync(~0u, v, 1);",
        "if (lane < 16) v = __shfl_sync(0xffff, v, 0); else v = __shfl_sync(0xffff0000, v, 16);",
        "int old = *p, seen; do { seen = old; old = atomicCAS(p, seen, seen + v); } while (seen != old);",
        "while (atomicCAS(&p[v], 0, 1) != 0) v = (v + 1) % n;",
        "while (true) { if (atomicCAS(&p[v], -1, t) == -1) break; v++; }",
        "if (threadIdx.x == 0) while (atomicCAS(p, 0, 1));",
        "while (v != flag[v]) v = flag[v];",
        "if (warp == 0) plain(p); wait(); consume(p);",
        "if (n) produce(p); else consume(p);",
        "while (!tryLock(p + v)) v++;",
        "while (!swapped(p, v, v + 1)) v = *p;",
        "while (ticket(p) < n);",
        "if (t < n) __syncthreads();",
        'if (warp == 0) asm volatile("bar.sync 1, 32;");',
        "while (flag[n++]);",
        "while ((v = atomicAdd(p, 1)) < n) p[v] = 0;",
    ],
)
def test_safe_code_gets_no_such_warning(body):
    assert hazards(body) == set()


@pytest.mark.parametrize(("block", "count"), [("32", 0), ("64", 2), ("n", 2)])
def test_a_block_of_one_warp_shares_its_wavefront_with_none(block, count):
    kernel = """__global__ void k(volatile int* flag) {
  int lane = threadIdx.x & 31, warp = (blockIdx.x * blockDim.x + threadIdx.x) >> 5;
  if (warp > 0) {
    if (!lane) { while (flag[warp] == 0) {} }
    __syncthreads();
  }
}
"""
    launch = f"__global__ void k(volatile int*);\nvoid f(int n) {{ k<<<9, {block}>>>(0); }}\n"
    ported = port({"k.cu": kernel, "launch.cu": launch})
    assert len(ported.lines("spin-wait") + ported.lines("divergent-barrier")) == count


def test_a_larger_launch_in_another_folder_counts():
    kernel = '#include "k.h"\n__global__ void k() { if (threadIdx.x / 32) __syncthreads(); }\n'
    files = {
        "k/k.cu": kernel + "void test() { k<<<1, 32>>>(); }\n",
        "k/k.h": "__global__ void k();\n",
    }
    assert not port(files).lines("divergent-barrier")
    files["app/m.cu"] = '#include "../k/k.h"\nvoid f() { k<<<1, 256>>>(); }\n'
    assert port(files).lines("divergent-barrier")


def test_a_variable_named_as_a_helper_holds_no_barrier():
    assert hazards("int produce = v; if (warp > 0) produce = produce + p[warp - 1];") == set()


@pytest.mark.parametrize(
    ("loop", "is_uneven"),
    [
        ("for (int i = 0; i < warp; i++) __syncthreads();", True),
        ("for (int i = warp; i < n; i += 4) __syncthreads(); __syncthreads();", True),
        ("while (true) { if (warp > n--) break; __syncthreads(); } __syncthreads();", True),
        ("for (int i = 0; i < p[warp]; i++) __syncthreads(); __syncthreads();", True),
        ("for (int i = 0; i < threadIdx.x; i++) __syncthreads(); __syncthreads();", True),
        ("for (int i = warp; i < n; i += 4) __syncthreads();", False),
        ("for (int i = threadIdx.x; i < n; i += 64) __syncthreads(); __syncthreads();", False),
        ("for (int i = 0; i < n; i++) __syncthreads(); __syncthreads();", False),
    ],
)
def test_a_barrier_in_a_loop_that_warps_leave_at_different_times(loop, is_uneven):
    text = f"__global__ void k(int* p, int n) {{\n  int warp = threadIdx.x / 32;\n  {loop}\n}}\n"
    assert port(text).lines("divergent-barrier") == [3] * is_uneven
