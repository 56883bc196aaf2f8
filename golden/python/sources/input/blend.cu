#include <array>
#include <cstdio>
#ifdef TORCH_EXTENSION_NAME
#  include <ATen/cuda/DeviceUtils.cuh>
#  include <c10/util/Half.h>
#endif

__host__ __device__ inline float lerp(float a, float b, float t) { return a + t * (b - a); }

template <int N> int scaled(int v);
template <int N> static int scaled(int v) { return v * N; }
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
  constexpr int middle = chosen.steps / 2;
  float t = ramp.lerp(chosen.stops.at(middle));
  x[threadIdx.x] = lerp(x[threadIdx.x], 1, t);
}

#ifdef TORCH_EXTENSION_NAME
__global__ void leaders(int* out) {
  int first = WARP_SHFL(int(threadIdx.x), 0);
  int pair = WARP_SHFL(int(threadIdx.x), 0, 2);
  WARP_SYNC();
  unsigned low = WARP_BALLOT(threadIdx.x < 40);
  out[threadIdx.x] = first * 10000 + pair * 100 + __popc(low);
}

int main() {
  int *device, host[64];
  cudaMalloc(&device, sizeof host);
  leaders<<<1, 64>>>(device);
  cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
  printf("%d %d\n", host[3], host[63]);
}
#endif
