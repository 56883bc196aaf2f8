// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Functions on 16-bit floats that HIP lacks, or in which it rounds or treats NaN in another way.
// `T` is __half or __hip_bfloat16, and `Pair` is two of either.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#if !defined(__CUDACC__) || defined(__HIP__)
#include <hip/hip_fp16.h>
#endif
#include "rounding.h"

#ifndef PORTER_HALF_NARROWED
#define PORTER_HALF_NARROWED
namespace porter {
#ifdef __HIP__
namespace detail {
template <class T> __host__ __device__ inline T narrowed(float x) { return T(x); }
template <> __host__ __device__ inline __half narrowed<__half>(float x) { return __float2half(x); }
}  // namespace detail
#endif
}  // namespace porter
#endif

#ifndef PORTER_HALF_ROUNDED_ONCE
#define PORTER_HALF_ROUNDED_ONCE
namespace porter {
#ifdef __HIP__
namespace detail {
// Rounds x + rest to nearest. The float in between is rounded to odd, which keeps ties apart.
template <class T>
__host__ __device__ inline T rounded_once(double x, double rest = 0) {
  const float near = x;
  const double error = x != near ? x - near : rest;
  unsigned bits = __builtin_bit_cast(unsigned, redirected<Rounding::to_zero, unsigned>(near, error));
  if (error < 0 || error > 0) bits |= 1;
  return narrowed<T>(__builtin_bit_cast(float, bits));
}
}  // namespace detail
#endif
}  // namespace porter
#endif

#ifndef PORTER_HALF_WITH_STICKY_BIT
#define PORTER_HALF_WITH_STICKY_BIT
namespace porter {
#ifdef __HIP__
namespace detail {
// A double that rounds to 16 bits as the 64-bit integer does.
template <class Integer>
__host__ __device__ inline double with_sticky_bit(Integer x) {
  const bool is_exact = x >> 52 == 0 || x >> 52 == Integer(-1) || (x & 0xfff) == 0;
  return is_exact ? x : (x & ~Integer(0xfff)) | 0x800;
}
}  // namespace detail
#endif
}  // namespace porter
#endif
