import cupy as cp

BLOCK = 128

WIDEN = r"""
#include <cuda_fp16.h>
extern "C" __global__ void widen(const __half *in, float *out) {
  out[threadIdx.x] = __half2float(in[threadIdx.x]);  // cudaMalloc stays in a comment
}
"""
widen = cp.RawKernel(WIDEN, "widen", options=("--std=c++14", "-lineinfo", "-arch=sm_80"))

total = cp.RawKernel(
    f"""
extern "C" __global__ void total(const float *in, float *out) {{
  float v = in[blockIdx.x * {BLOCK} + threadIdx.x];
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  if (threadIdx.x % 32 == 0) atomicAdd(out, v);
}}
""",
    "total",
)
