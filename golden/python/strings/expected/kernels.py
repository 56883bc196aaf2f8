import cupy as cp
from torch.utils.cpp_extension import load_inline

BLOCK = 128

WIDEN = r"""
extern "C" __global__ void widen(const __half *in, float *out) {
  out[threadIdx.x] = __half2float(in[threadIdx.x]);  // cudaMalloc stays in a comment
}
"""
widen = cp.RawKernel(WIDEN, "widen", options=("-std=c++17", "-gline-tables-only"))

scale = load_inline(
    "scale",
    "void run(torch::Tensor t);",
    f"""
#include <hip/hip_runtime.h>
__global__ void twice(float *values) {{ values[blockIdx.x * {BLOCK} + threadIdx.x] *= 2; }}
void run(torch::Tensor t) {{
  hipStream_t stream = at::cuda::getCurrentCUDAStream();
  twice<<<t.numel() / {BLOCK}, {BLOCK}, 0, stream>>>(t.data_ptr<float>());
  C10_CUDA_CHECK(hipGetLastError());
}}
""",
    functions=["run"],
)
