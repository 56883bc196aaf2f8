#pragma once

#define WARP_SIZE 32

__device__ inline float warpSum(float v) {
  for (int d = WARP_SIZE / 2; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  return v;
}
