"""Vectors that a call gives, taken apart; and functions that only one pass makes `__device__`."""

import pytest

from tests.builds.helpers import shell
from tests.helpers import port, porter

BINDINGS = """\
#include <cstdio>
template <bool Deep> __host__ __device__ int3 place(int& n) {
  n++;
  return make_int3(n, 2 * n, Deep ? 3 * n : 0);
}
template <class T> __host__ __device__ T& itself(T& v) { return v; }
template <bool Deep> __global__ void k(int* out) {
  int n = 0;
  auto [x, y, z] = place<Deep>(n);
  const auto& [a, b, c] = place<false>(n);
  auto&& [d, e, f] = place<Deep>(n);
  int2 v = make_int2(1, 2);
  auto [copy, unused] = itself<int2>(v);
  auto& [first, second] = itself<int2>(v);
  copy = 7, second = 9, d++;
  int all[] = {n, x + y + z, a + b + c, d + e + f, v.x, v.y};
  for (int i = 0; i < 6; i++) out[i] = all[i];
}
int main() {
  int* out;
  cudaMallocManaged(&out, 6 * sizeof(int));
  k<true><<<1, 1>>>(out);
  cudaDeviceSynchronize();
  for (int i = 0; i < 6; i++) printf("%d ", out[i]);
}
"""
TURN = "FN float turn(float x) { float s, c; sincospif(x, &s, &c); return s + 2 * c; }\n"
PASSES = """\
#include <cstdio>
#include "turn.h"
float other();
__global__ void k(float* p) { *p = turn(1); }
int main() {
  float* p;
  cudaMallocManaged(&p, sizeof(float));
  k<<<1, 1>>>(p);
  cudaDeviceSynchronize();
  printf("%.3f %.3f %.3f", *p, turn(0.5f), other());
}
"""
TWO_WAYS = "#ifdef __CUDA_ARCH__\n#define FN __device__\n#else\n#define FN static\n#endif\n"
THREE_WAYS = TWO_WAYS.replace(
    "\n#else", " __forceinline__\n#elif defined(__cplusplus)\n#define FN static inline\n#else"
)
both_modes = pytest.mark.parametrize("options", [{}, {"keep_cuda": True}])


@both_modes
def test_a_call_is_made_once_and_references_stay_references(hip_sdk, tmp_path, options):
    ported = port(BINDINGS, **options)
    ran = porter("run", ported.write(tmp_path) / "main.cu")
    assert (ported.codes("error", "warning"), ran.stdout) == ([], "3 6 6 19 1 9 "), ran.stderr


def test_the_bindings_are_valid_cuda(nvcc, tmp_path):
    port(BINDINGS, keep_cuda=True).write(tmp_path)
    assert ".entry" in shell("nvcc -w -std=c++17 -ptx main.cu && cat main.ptx", tmp_path)


@pytest.mark.parametrize("call", ["pair()", "unknown<int2>()", "pointer()"])
def test_other_bindings_are_left_alone(call):
    text = f"std::pair<int, int> pair(); int2* pointer();\nvoid f() {{ auto [a, b] = {call}; }}\n"
    assert port(text).text.endswith(text)


@pytest.mark.parametrize(
    ("macro", "options"), [(TWO_WAYS, {}), (THREE_WAYS, {}), (THREE_WAYS, {"keep_cuda": True})]
)
def test_a_function_of_both_passes_has_its_math_on_both_sides(hip_sdk, tmp_path, macro, options):
    other = '#include "turn.h"\nfloat other() { return turn(0); }\n'
    ported = port({"main.cu": PASSES, "other.cu": other, "turn.h": macro + TURN}, **options)
    ran = porter("run", "main.cu", "other.cu", cwd=ported.write(tmp_path))
    assert (ported.codes("error", "warning"), ran.stdout) == ([], "-2.000 1.000 2.000"), ran.stderr


@pytest.mark.parametrize("test", ["#ifdef __CUDACC__", "#if __CUDA_ARCH__ >= 600"])
def test_a_macro_that_no_pass_decides_gets_nothing_for_the_host(test):
    text = port(TWO_WAYS.replace("#ifdef __CUDA_ARCH__", test) + TURN).text
    assert "__host__" not in text and "porter_support" not in text
