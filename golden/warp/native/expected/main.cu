#include <hip/hip_runtime.h>
#include "porter_support/math.h"
#include "porter_support/warp.h"
#include "reduce.cuh"

__global__ void total(const float* in, float* out) {
  __shared__ float sums[32];
  int lane = threadIdx.x % porter::wave_size, warp = threadIdx.x / porter::wave_size;
  float v = warpSum(in[blockIdx.x * blockDim.x + threadIdx.x]);
  if (lane == 0) sums[warp] = v;
  __syncthreads();
  v = threadIdx.x < porter::wave_count() ? sums[lane] : 0.0f;
  if (warp == 0) v = warpSum(v);
  if (threadIdx.x == 0) out[blockIdx.x] = v;
}

__global__ void rowSums(const float* in, float* out, int columns) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) >> porter::wave_shift, lane = threadIdx.x & (porter::wave_size - 1);
  float v = 0;
  for (int c = lane; c < columns; c += porter::wave_size) v += in[row * columns + c];
  v = warpSum(v);
  if (lane == 0) out[row] = v;
}

// One result for each 32 inputs: the warp size is part of the output's layout.
__global__ void runMaxima(const int* in, int* out) {
  int v = in[threadIdx.x];
  for (int d = 16; d > 0; d /= 2) v = max(v, porter::shfl_xor_sync(0xffffffff, v, d));
  if (threadIdx.x % 32 == 0) out[threadIdx.x / 32] = v;
}

void run(float* in, float* out, int* keys, int threads) {
  total<<<8, threads>>>(in, out);
  rowSums<<<8, porter::widened_block(128)>>>(in, out, 1000);
  runMaxima<<<1, 128>>>(keys, keys + 128);
}
