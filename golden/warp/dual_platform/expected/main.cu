#include <hip/hip_runtime.h>
#ifdef __HIP_PLATFORM_AMD__
#define WARP_SIZE warpSize
#else
#define WARP_SIZE 32
#endif

__global__ void sums(int* p) {
  int v = p[threadIdx.x];
  for (int d = WARP_SIZE / 2; d > 0; d /= 2) v += __shfl_down(v, d);
  if ((threadIdx.x & 31) == 0) atomicAdd(p, v);
}
