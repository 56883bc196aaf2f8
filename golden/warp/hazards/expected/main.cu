#include <hip/hip_runtime.h>
#include "porter_support/warp.h"
#define SHUFFLE(direction, v) __shfl_##direction(v, 1)

__global__ void split_barrier(int* data) {
  if (threadIdx.x / 32 == 0) {
    data[threadIdx.x] = 1;
    __syncthreads();
  } else {
    __syncthreads();
    data[threadIdx.x] = data[0];
  }
}

__global__ void whole_block(int* data) {
  if (blockIdx.x == 0) __syncthreads();
}

__global__ void split_shuffle(int* data) {
  int lane = threadIdx.x % 32;
  if (lane < 16) data[lane] = porter::shfl_xor_sync(0xffffffff, data[0], 16);
  else data[lane] = porter::shfl_xor_sync(0xffffffff, data[1], 16);
}
