#include <hip/hip_runtime.h>
#include "porter_support/warp.h"

#define WARP_SIZE 32
#define BROADCAST(v) porter::shfl_sync(0xffffffff, (v), 0)

__device__ void lastSteps(volatile int* s, int t) {
  s[t] += s[t + 2]; porter::lockstep();
  s[t] += s[t + 1];
}

__global__ void compact(const int* in, int* out, int* count, const unsigned* bitset) {
  int lane = threadIdx.x & 31, v = in[threadIdx.x];
  bool keep = bitset[v / 32] >> (v % 32) & 1;  // words of a bitset, not warps
  unsigned votes = porter::ballot_sync(0xffffffff, keep);
  int base = 0;
  if (lane == 0) base = atomicAdd(count, __popc(votes));
  base = BROADCAST(base);
  if (keep) out[base + __popc(votes & ((1u << lane) - 1))] = v;
}

__global__ void locked(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {}
  *total += threadIdx.x / porter::warp_size;
  atomicExch(lock, 0);
}

int warpsPerBlock(const hipDeviceProp_t& prop) { return prop.maxThreadsPerBlock / porter::warp_size; }
