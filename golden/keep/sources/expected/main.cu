#include <cstdio>
#include <cuda_fp16.h>
#include "common.h"

__device__ unsigned low_byte(unsigned word) {
#if __CUDA_ARCH__ >= 500 || defined(__HIP_DEVICE_COMPILE__) /* porter:e9c6 */
#ifdef __HIP_PLATFORM_AMD__ /* porter:cbf1 */
  word = porter::ptx_bfe<unsigned>(word, 0u, 8u);  // bfe.u32 %0, %0, 0, 8;
#else
  asm("bfe.u32 %0, %0, 0, 8;" : "+r"(word));
#endif
  return word;
#else
  return 0;
#endif
}
#ifdef __HIP_PLATFORM_AMD__ /* porter:16ae */
#define warpSize porter::warp_size
#endif

__global__ void fill(int* out) {
  float4 parts = {1, 0, 0, 0};
  int lane = threadIdx.x % warpSize;
  out[threadIdx.x] = twice(lane) + low_byte(0x1203) + parts.y + __half2int_rn(__float2half(1));
}
#ifdef __HIP_PLATFORM_AMD__ /* porter:4170 */
#undef warpSize
#endif

int main() {
  int* out;
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  cudaMallocManaged(&out, 64 * sizeof(int));
  fill <<<1, 64>>>(out);
#if CUDART_VERSION >= 9000
  cudaDeviceSynchronize();
#endif
#ifdef __HIP_PLATFORM_AMD__ /* porter:3f85 */
  int lanes = porter::warp_size;
#else
  int lanes = properties.warpSize;
#endif
  printf("%d %d\n", lanes, out[33]);
  return lanes != 32 || out[33] != 6;
}
