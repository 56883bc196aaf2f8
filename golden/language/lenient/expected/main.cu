#include <hip/hip_runtime.h>
#include <cinttypes>
#include <cstdio>
#include <math.h>
#include "porter_support/language.h"
#include "porter_support/math.h"

#define FIELD(v, name) v.name
#define JOIN(a, b) a##b

template <int N> struct Tile {
  template <int M> __host__ __device__ static int area() { return N * M; }
};
template <int N> __host__ __device__ int twice() { return Tile<N>::template area<2>() + Tile<1>::area<0>(); }

__host__ __device__ int declared(int);
__host__ __device__ int declared(int x) { return x + 1; }

template <typename T> __device__ T zero() { return T(); }
template <> __device__ int zero<int>() { return 0; }

struct Counter {
  int value;
  __device__ Counter() { value = 0; }
};
struct Plain { int value; };

__global__ void __launch_bounds__(64, 2) kernel(int* out) {
  __shared__ porter::uninitialised<Counter> counter_room; auto& counter = counter_room.get();
  __shared__ Plain plain;
  __shared__ int both;
  alignas(16) __shared__ int aligned[4];
  int local = declared(zero<int>());
// #pragma unroll
  if (threadIdx.x == 0) counter.value = plain.value = both = aligned[0] = local;
  __syncthreads();
#pragma unroll
  for (int i = 0; i < 2; ++i) out[i] = FIELD(counter, value) + JOIN(bo, th) + twice<3>();
}

__global__ void frugal() {}

int main(int count, char**) {
  int* out;
  hipMallocManaged(&out, 2 * sizeof(int));
  dim3 grid{count, 1};
  kernel<<<grid, 64>>>(out);
  hipDeviceSynchronize();
  std::printf("%" PRIu64"\n", uint64_t(out[1]));
  return !(out[1] == 8 && rsqrtf(4.f) == 0.5f && !isnan(sqrt(2.f)));
}
