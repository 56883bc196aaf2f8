// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// CUDA's packed integer arithmetic: the video, dot product and DPX intrinsics.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_SIMD_EACH_LANE
#define PORTER_SIMD_EACH_LANE
namespace porter {
#ifdef __HIP__
namespace detail {
// Applies `operation` to the bytes or halfwords of two words, and packs the results' low bits.
template <class Lane, class Operation>
__host__ __device__ inline unsigned each_lane(unsigned a, unsigned b, Operation operation) {
  constexpr int width = 8 * sizeof(Lane);
  unsigned packed = 0;
#pragma unroll
  for (int at = 0; at < 32; at += width)
    packed |= (unsigned(operation(Lane(a >> at), Lane(b >> at))) & ((1u << width) - 1)) << at;
  return packed;
}
}  // namespace detail
#endif
}  // namespace porter
#endif

#ifndef PORTER_SIMD_SUM_OF_LANES
#define PORTER_SIMD_SUM_OF_LANES
namespace porter {
#ifdef __HIP__
namespace detail {
template <class Lane, class Operation>
__device__ inline unsigned sum_of_lanes(unsigned a, unsigned b, Operation operation) {
  unsigned sum = 0;
#pragma unroll
  for (int at = 0; at < 32; at += 8 * sizeof(Lane)) sum += operation(Lane(a >> at), Lane(b >> at));
  return sum;
}
}  // namespace detail
#endif
}  // namespace porter
#endif

#ifndef PORTER_SIMD_CLAMP_LANE
#define PORTER_SIMD_CLAMP_LANE
namespace porter {
#ifdef __HIP__
namespace detail {
__device__ inline int clamp_lane(int x, int low, int high) { return min(max(x, low), high); }
}  // namespace detail
#endif
}  // namespace porter
#endif

#ifndef PORTER_SIMD_VSUBSS4
#define PORTER_SIMD_VSUBSS4
namespace porter {
#ifdef __HIP__
__device__ inline unsigned vsubss4(unsigned a, unsigned b) {
  return detail::each_lane<signed char>(a, b, [](int x, int y) { return detail::clamp_lane(x - y, -128, 127); });
}
#else
template <class... A>
__device__ auto vsubss4(A... a) -> decltype(__vsubss4(a...)) { return __vsubss4(a...); }
#endif
}  // namespace porter
#endif

#ifndef PORTER_SIMD_DP4A
#define PORTER_SIMD_DP4A
namespace porter {
#ifdef __HIP__
__device__ inline int dp4a(int a, int b, int c) {
#if defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_sdot4)
  return __builtin_amdgcn_sdot4(a, b, c, false);
#elif defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_sudot4)
  return __builtin_amdgcn_sudot4(true, a, true, b, c, false);
#else
  return c + detail::sum_of_lanes<signed char>(a, b, [](int x, int y) { return x * y; });
#endif
}
__device__ inline unsigned dp4a(unsigned a, unsigned b, unsigned c) {
#if defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_udot4)
  return __builtin_amdgcn_udot4(a, b, c, false);
#else
  return c + detail::sum_of_lanes<unsigned char>(a, b, [](int x, int y) { return x * y; });
#endif
}
__device__ inline int dp4a(char4 a, char4 b, int c) {
  int x, y;
  __builtin_memcpy(&x, &a, 4);
  __builtin_memcpy(&y, &b, 4);
  return dp4a(x, y, c);
}
__device__ inline unsigned dp4a(uchar4 a, uchar4 b, unsigned c) {
  unsigned x, y;
  __builtin_memcpy(&x, &a, 4);
  __builtin_memcpy(&y, &b, 4);
  return dp4a(x, y, c);
}
#else
template <class... A>
__device__ auto dp4a(A... a) -> decltype(__dp4a(a...)) { return __dp4a(a...); }
#endif
}  // namespace porter
#endif
