#include <cstdio>
#include <cuda_fp16.h>
#include "common.h"

__device__ unsigned low_byte(unsigned word) {
#if __CUDA_ARCH__ >= 500
  asm("bfe.u32 %0, %0, 0, 8;" : "+r"(word));
  return word;
#else
  return 0;
#endif
}

__global__ void fill(int* out) {
  float4 parts = {1};
  int lane = threadIdx.x % warpSize;
  out[threadIdx.x] = twice(lane) + low_byte(0x1203) + parts.y + __half2int_rn(__float2half(1));
}

int main() {
  int* out;
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  cudaMallocManaged(&out, 64 * sizeof(int));
  fill << <1, 64>> >(out);
#if CUDART_VERSION >= 9000
  cudaDeviceSynchronize();
#endif
  int lanes = properties.warpSize;
  printf("%d %d\n", lanes, out[33]);
  return lanes != 32 || out[33] != 6;
}
