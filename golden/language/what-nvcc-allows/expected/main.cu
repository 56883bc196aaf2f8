// What nvcc takes and clang does not. The program checks its own results.
#include <cstdio>
#include <cstring>
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <array>
#include <limits>
#include "porter_support/libcudacxx.h"

namespace porter_std {
using namespace ::std;
using ::porter::cuda_std::numeric_limits;
}
#define STD porter_std
#define UNROLL _Pragma("unroll")

#if 0 /* was CUDA_VERSION < 4010 */
#define CUDA_ERROR_ASSERT 710
#define CUDA_ERROR_TOO_MANY_PEERS 711
#endif
#define CUDA_ERROR_TOO_MANY_PEERS 711

#ifdef __HIP_DEVICE_COMPILE__
#define MATH __device__ __forceinline__
#else
#define MATH inline
#endif
#ifdef __HIPCC__
#undef MATH
#define MATH __host__ __device__ __forceinline__
#endif
MATH int square(int x) { return x * x; }

#ifdef __HIP_DEVICE_COMPILE__
__host__ __device__
#endif
#ifdef __HIPCC__
__host__ __device__
#endif
inline int cube(int x) { return x * x * x; }

namespace bits {
#ifndef __HIP_DEVICE_COMPILE__
inline int __float_as_int(float f) { return f ? -1 : 0; }
#ifdef __HIP__
using ::__float_as_int;
#endif
#endif
__device__ int of_one() { return __float_as_int(1.f); }
}

template <class T> __host__ __device__ T limit() { return 1; }
template <> __host__ __device__ short limit<short>() { return 2; }

template <int N> int tiles(int n);
template <int N> int tiles(int n) { return n / N; }

template <int N> struct Base {
  __device__ int scaled(int x) const { return N * x; }
};
template <int N> struct Derived : Base<N> {
  int values[N];
  __device__ int first() const { return this->scaled(values[0]); }
};

#define BINARY(name, op, T, C) __device__ inline T ptx_##name(T a, T b) { \
  T out; \
  asm(#op " %0, %1, %2;" : "=" #C(out) : #C(a), #C(b)); \
  return out; \
}
/* BINARY(add, add.s32, int, r) */ __device__ inline int ptx_add(int a, int b) {
  int out;
  out = unsigned(a) + unsigned(b);  // add.s32 %0, %1, %2;
  return out;
}
/* BINARY(max, max.f32, float, f) */ __device__ inline float ptx_max(float a, float b) {
  float out;
  out = ::fmaxf(a, b);  // max.f32 %0, %1, %2;
  return out;
}
#define IN_PLACE(op, x) asm(op " %0, %0;" : "+r"(x))
#define NEGATE(x) IN_PLACE("neg.s32", x)

struct Source { float4 place, direction; };
struct Setup { Source source; int count; float4 last; };

typedef int Item;
#if 0 /* was CUDART_VERSION < 9000 */ /* porter: not taken on AMD */
__global__ void compute(const float4 __restrict__* in, int* out) {
#else
__global__ void compute(const Item * in, int* out) {
#endif
  Derived<3> derived;
  ::memcpy(derived.values, in, sizeof derived.values);
  STD::array<int, 1> held{{derived.first()}};
  __half2 pair = __floats2half2_rn(1, 2);
  pair = __half2{};
  int negated = in[1];
  if (in[0]) /* NEGATE(negated) */ negated = 0 - unsigned(negated) /* neg.s32 %0, %0; */; else negated = 0;
  out[0] = square(in[0]) + cube(in[0]);
  out[1] = limit<int>() + limit<short>() + (bits::of_one() - 0x3f800000);
  out[2] = STD::numeric_limits<unsigned>::min();
  UNROLL
  for (int i = 0; i < 2; ++i) out[2] += held[0] / 2;
  out[3] = ptx_add(in[0], in[1]) + int(ptx_max(1.f, 10.f));
  out[4] = negated + int(__high2float(pair));
}

__global__ void architecture(int* out) {
#ifdef __HIP_DEVICE_COMPILE__
  *out = 900 /* was __CUDA_ARCH__ */ / 10;
#endif
}

int main() {
  int *in, *out;
  hipMallocManaged(&in, 3 * sizeof(int));
  hipMallocManaged(&out, 5 * sizeof(int));
  in[0] = 2, in[1] = 5, in[2] = 7;
  dim3 block;
  block = dim3(1, 1, 1);
  uint3 shape = make_uint3(block.x, block.y, block.z);
  dim3 grid = dim3(shape.x, shape.y, shape.z);
  compute<<<grid, block>>>(in, out);
  hipDeviceSynchronize();
  hipFuncAttributes attributes;
  hipFuncGetAttributes(&attributes, (const void*)architecture);
  architecture<<<1, 1>>>(in);
  hipDeviceSynchronize();
  if (90 /* was attributes.ptxVersion */ != *in) return 2;
  float4 a = make_float4(1, 2, 3, 4);
  Setup setup = {a, a, 9, a};
  const int got[] = {out[0], out[1], out[2], out[3], out[4], square(3) + cube(2), limit<short>(),
                     tiles<4>(8), setup.count, CUDA_ERROR_TOO_MANY_PEERS, hipErrorAssert};
  const int wanted[] = {12, 3, 6, 17, -5, 17, 2, 2, 9, 711, 710};
  return std::memcmp(got, wanted, sizeof got) != 0;
}
