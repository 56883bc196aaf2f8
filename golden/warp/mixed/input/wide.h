#pragma once
#include <hip/hip_runtime.h>

__device__ inline int wave_sum(int v) {
  for (int d = warpSize / 2; d > 0; d /= 2) v += __shfl_xor(v, d);
  return v;
}
