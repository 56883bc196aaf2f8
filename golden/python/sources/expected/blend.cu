#include <hip/hip_runtime.h>
#include <array>
#include <cstdio>
#include <type_traits>
#include "porter_support/warp.h"
#ifdef TORCH_EXTENSION_NAME
#include <ATen/cuda/DeviceUtils.cuh>
#  include <c10/util/Half.h>
#endif

__host__ __device__ inline float own_lerp(float a, float b, float t) { return a + t * (b - a); }

template <int N> int scaled(int v);
template <int N> int scaled(int v) { return v * N; }
template <int N> static int scaled(float v) { return v * N; }
template int scaled<2>(int v);

struct Ramp {
  static constexpr int steps = 4;
  std::array<float, steps> stops;
  float last() const { return stops.at(steps - 1); }
  __device__ float lerp(float t) const { return t; }
};

__global__ void blend(float* x, Ramp ramp) {
  const Ramp& chosen = x[0] ? ramp : Ramp();
  constexpr int middle = std::decay_t<decltype(chosen)>::steps / 2;
  float t = ramp.lerp(chosen.stops[middle]);
  x[threadIdx.x] = own_lerp(x[threadIdx.x], 1, t);
}

#ifdef TORCH_EXTENSION_NAME
__global__ void leaders(int* out) {
  int first = WARP_SHFL(int(threadIdx.x), 0, 32);
  int pair = WARP_SHFL(int(threadIdx.x), 0, 2);
  porter::syncwarp();
  unsigned low = porter::ballot_sync(0xffffffff, threadIdx.x < 40);
  out[threadIdx.x] = first * 10000 + pair * 100 + __popc(low);
}

int main() {
  int *device, host[64];
  hipMalloc(&device, sizeof host);
  leaders<<<1, 64>>>(device);
  hipMemcpy(host, device, sizeof host, hipMemcpyDeviceToHost);
  printf("%d %d\n", host[3], host[63]);
}
#endif
