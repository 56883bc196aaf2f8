#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include "porter_support/casts.h"

template <class To, class From>
__global__ void copy(To* out, const From* in) {
  out[static_cast<int>(threadIdx.x)] = porter::convert<To>(in[threadIdx.x]);
}

template __global__ void copy<half, __hip_bfloat16>(half*, const __hip_bfloat16*);
template __global__ void copy<__hip_bfloat16, half>(__hip_bfloat16*, const half*);
template __global__ void copy<float, int>(float*, const int*);
