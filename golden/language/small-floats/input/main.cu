#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <class To, class From>
__global__ void copy(To* out, const From* in) {
  out[static_cast<int>(threadIdx.x)] = static_cast<To>(in[threadIdx.x]);
}

template __global__ void copy<half, __nv_bfloat16>(half*, const __nv_bfloat16*);
template __global__ void copy<__nv_bfloat16, half>(__nv_bfloat16*, const half*);
template __global__ void copy<float, int>(float*, const int*);
