#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include "porter_support/atomics.h"
#include "porter_support/memory.h"

struct Cell { int value; };

__device__ int __ldcg(const Cell* cell) { return __ldcg(&cell->value); }

#if 0 /* was defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700 */ /* porter: not taken on AMD */
__device__ void atomicAdd(half* sum, half value) { *sum = __hadd(*sum, value); }
#endif

__global__ void gather(const Cell* cells, half* sum) {
  atomicAdd(sum, __int2half_rn(__ldcg(cells + threadIdx.x)));
}
