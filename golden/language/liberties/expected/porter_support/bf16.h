// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Conversions to and from bfloat16 that HIP lacks.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#if !defined(__CUDACC__) || defined(__HIP__)
#include <hip/hip_bf16.h>
#endif
#include "half.h"

#ifndef PORTER_BF16_LL2BFLOAT16_RN
#define PORTER_BF16_LL2BFLOAT16_RN
namespace porter {
#ifdef __HIP__
__host__ __device__ inline __hip_bfloat16 ll2bfloat16_rn(long long x) {
  return detail::rounded_once<__hip_bfloat16>(detail::with_sticky_bit(x));
}
#else
template <class... A>
__host__ __device__ auto ll2bfloat16_rn(A... a) -> decltype(__ll2bfloat16_rn(a...)) { return __ll2bfloat16_rn(a...); }
#endif
}  // namespace porter
#endif
