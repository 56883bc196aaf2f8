// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Arithmetic with a named rounding. HIP has only the _rn forms, which the compiler may fuse or relax.
// The others round to nearest, work out the sign of the error, and step to the neighbour if need be.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_ROUNDING_FDIV_RN
#define PORTER_ROUNDING_FDIV_RN
namespace porter {
#ifdef __HIP__
__device__ inline float fdiv_rn(float a, float b) {
  return double(a) / b;
}
#else
template <class... A>
__device__ auto fdiv_rn(A... a) -> decltype(__fdiv_rn(a...)) { return __fdiv_rn(a...); }
#endif
}  // namespace porter
#endif

#ifndef PORTER_ROUNDING_FRCP_RN
#define PORTER_ROUNDING_FRCP_RN
namespace porter {
#ifdef __HIP__
__device__ inline float frcp_rn(float a) {
  return 1.0 / a;
}
#else
template <class... A>
__device__ auto frcp_rn(A... a) -> decltype(__frcp_rn(a...)) { return __frcp_rn(a...); }
#endif
}  // namespace porter
#endif

#ifndef PORTER_ROUNDING_FSQRT_RN
#define PORTER_ROUNDING_FSQRT_RN
namespace porter {
#ifdef __HIP__
__device__ inline float fsqrt_rn(float a) {
  return __builtin_sqrt(a);
}
#else
template <class... A>
__device__ auto fsqrt_rn(A... a) -> decltype(__fsqrt_rn(a...)) { return __fsqrt_rn(a...); }
#endif
}  // namespace porter
#endif
