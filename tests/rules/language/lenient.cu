// Valid for nvcc; each line once failed under hipcc or meant something else there.
#define T float
#define real double
#define HALVES <cuda_fp16.h>
#include <cuda_fp16.h>
#include <cuComplex.h>
#include HALVES
#include <cstdio>
#include <type_traits>

typedef float2 Complex;
struct Body { float3 position; int id; };
template <int A, int B> struct Shape { static const int threads = A * B; };
#define THREADS Shape<1, 2>::threads

__device__ unsigned __lanemask_lt() { return 7; }
__device__ __inline_hint__ float2 lifted(float x) { return {x}; }

__global__ void __launch_bounds__(THREADS) kernel(float4* cells, int* out) {
  Complex z{3};
  cells[0] = {5};
  auto [x, y] = z;
  dim3 shape(4, 5, 6);
  uint3 sizes = shape;
  __half2_raw raw;
  raw.y = 9;
#pragma unroll -1
  for (int i = 0; i < 1; i++) out[0] = x == 3 && y == 0 && lifted(2).y == 0 && cells[0].w == 0;
  out[1] = sizes.z == 6 && raw.y == 9 && __lanemask_lt() == 7 && gridDim.y == 2;
  out[2] = any(true) && double2int(dadd(1.5, 1.25)) == 2;
}

int main() {
  static_assert(std::is_same<decltype(acos(1.0f)), T>::value, "");
  Body still = {0}, *none = nullptr;
  Body moved = {1, 2, 3, 4};
  float4* cells;
  int* out;
  cudaMallocManaged(&cells, sizeof(float4));
  cudaMallocManaged(&out, 3 * sizeof(int));
  kernel<<<{1, 2}, 1>>>(cells, out);
  cudaDeviceSynchronize();
  real three = __half2float(__int2half_rn(3));
  printf("%d %d %d %g %g %d %g\n", out[0], out[1], out[2], still.position.z, moved.position.z, moved.id, three);
  return none != nullptr;
}
