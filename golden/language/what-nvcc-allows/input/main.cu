// What nvcc takes and clang does not. The program checks its own results.
#include <cstdio>
#include <cstring>
#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda/std/array>
#include <cuda/std/limits>

#define STD cuda::std
#define UNROLL #pragma unroll

#if CUDA_VERSION < 4010
#define CUDA_ERROR_ASSERT 710
#define CUDA_ERROR_TOO_MANY_PEERS 711
#endif

#ifdef __CUDA_ARCH__
#define MATH __device__ __forceinline__
#else
#define MATH inline
#endif
MATH int square(int x) { return x * x; }

#ifdef __CUDA_ARCH__
__host__ __device__
#endif
inline int cube(int x) { return x * x * x; }

namespace bits {
#ifndef __CUDA_ARCH__
inline int __float_as_int(float f) { return f ? -1 : 0; }
#endif
__device__ int of_one() { return __float_as_int(1.f); }
}

template <class T> __device__ T limit() { return 1; }
template <> __host__ __device__ short limit<short>() { return 2; }

template <int N> int tiles(int n);
template <int N> static int tiles(int n) { return n / N; }

template <int N> struct Base {
  __device__ int scaled(int x) const { return N * x; }
};
template <int N> struct Derived : Base<N> {
  int values[N];
  __device__ int first() const { return scaled(values[0]); }
};

#define BINARY(name, op, T, C) __device__ inline T ptx_##name(T a, T b) { \
  T out; \
  asm(#op " %0, %1, %2;" : "=" #C(out) : #C(a), #C(b)); \
  return out; \
}
BINARY(add, add.s32, int, r)
BINARY(max, max.f32, float, f)
#define IN_PLACE(op, x) asm(op " %0, %0;" : "+r"(x))
#define NEGATE(x) IN_PLACE("neg.s32", x)

struct Source { float4 place, direction; };
struct Setup { Source source; int count; float4 last; };

typedef int Item;
#if CUDART_VERSION < 9000
__global__ void compute(const float4 __restrict__* in, int* out) {
#else
__global__ void compute(const Item __restrict__* in, int* out) {
#endif
  Derived<3> derived;
  std::memcpy(derived.values, in, sizeof derived.values);
  STD::array<int, 1> held{{derived.first()}};
  __half2 pair = __floats2half2_rn(1, 2);
  pair = {};
  int negated = in[1];
  if (in[0]) NEGATE(negated); else negated = 0;
  out[0] = square(in[0]) + cube(in[0]);
  out[1] = limit<int>() + limit<short>() + (bits::of_one() - 0x3f800000);
  out[2] = STD::numeric_limits<unsigned>::min();
  UNROLL
  for (int i = 0; i < 2; ++i) out[2] += held[0] / 2;
  out[3] = ptx_add(in[0], in[1]) + int(ptx_max(1.f, 10.f));
  out[4] = negated + int(__high2float(pair));
}

__global__ void architecture(int* out) {
#ifdef __CUDA_ARCH__
  *out = __CUDA_ARCH__ / 10;
#endif
}

int main() {
  int *in, *out;
  cudaMallocManaged(&in, 3 * sizeof(int));
  cudaMallocManaged(&out, 5 * sizeof(int));
  in[0] = 2, in[1] = 5, in[2] = 7;
  dim3 block;
  block = make_uint3(1, 1, 1);
  uint3 shape = block;
  dim3 grid = shape;
  compute<<<grid, block>>>(in, out);
  cudaDeviceSynchronize();
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, architecture);
  architecture<<<1, 1>>>(in);
  cudaDeviceSynchronize();
  if (attributes.ptxVersion != *in) return 2;
  float4 a = make_float4(1, 2, 3, 4);
  Setup setup = {a, a, 9, a};
  const int got[] = {out[0], out[1], out[2], out[3], out[4], square(3) + cube(2), limit<short>(),
                     tiles<4>(8), setup.count, CUDA_ERROR_TOO_MANY_PEERS, CUDA_ERROR_ASSERT};
  const int wanted[] = {12, 3, 6, 17, -5, 17, 2, 2, 9, 711, 710};
  return std::memcmp(got, wanted, sizeof got) != 0;
}
