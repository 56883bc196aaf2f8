/* SPDX-License-Identifier: 0BSD */
/* Written by porter 0.1.0 */
// Only the parts that this project uses. A later port adds missing ones, and keeps your edits.
//
// Functions on 16-bit floats that HIP lacks, or in which it rounds or treats NaN in another way.
// `T` is __half or __hip_bfloat16, and `Pair` is two of either.


#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

#ifndef PORTER_HALF_WIDENED
#define PORTER_HALF_WIDENED
namespace porter {
#ifdef __HIP__
namespace detail {
__host__ __device__ inline float widened(__half x) { return __half2float(x); }
template <class T> __host__ __device__ inline float widened(T x) { return static_cast<float>(x); }
}  // namespace detail
#endif
}  // namespace porter
#endif

#ifndef PORTER_HALF_SATURATED
#define PORTER_HALF_SATURATED
namespace porter {
#ifdef __HIP__
namespace detail {
template <class Integer>
__host__ __device__ inline Integer saturated(float whole) {
  constexpr bool is_signed = Integer(-1) < 0;
  constexpr Integer most = ~0ull >> (64 - 8 * sizeof(Integer) + is_signed);
  constexpr Integer least = Integer(~most);
  if (whole != whole) return sizeof(Integer) == 8 ? Integer(1ull << 63) : 0;
  return whole >= float(most) ? most : whole <= float(least) ? least : Integer(whole);
}
}  // namespace detail
#endif
}  // namespace porter
#endif

#ifndef PORTER_HALF_HALF2INT_RN
#define PORTER_HALF_HALF2INT_RN
namespace porter {
#ifdef __HIP__
__host__ __device__ inline int half2int_rn(__half x) {
  return detail::saturated<int>(__builtin_rintf(detail::widened(x)));
}
#else
template <class... A>
__device__ auto half2int_rn(A... a) -> decltype(__half2int_rn(a...)) { return __half2int_rn(a...); }
#endif
}  // namespace porter
#endif
