#pragma once

#include "porter_support/warp.h"
#define WARP_SIZE 32

__device__ inline float warpSum(float v) {
  for (int d = porter::wave_size / 2; d > 0; d /= 2) v += porter::wave_shfl_xor_or_zero(v, d);
  return v;
}
