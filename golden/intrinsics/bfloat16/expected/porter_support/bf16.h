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

#ifndef PORTER_BF16_COMPARE_BFLOAT162
#define PORTER_BF16_COMPARE_BFLOAT162
#if defined(__HIP__) && !defined(__CUDA_NO_BFLOAT162_OPERATORS__)
// In CUDA both halves must pass. The attribute makes clang choose these.
__host__ __device__ inline bool operator<(const __hip_bfloat162& a, const __hip_bfloat162& b)
    __attribute__((enable_if(true, ""))) {
  return __low2float(a) < __low2float(b) && __high2float(a) < __high2float(b);
}
__host__ __device__ inline bool operator>(const __hip_bfloat162& a, const __hip_bfloat162& b)
    __attribute__((enable_if(true, ""))) {
  return __low2float(a) > __low2float(b) && __high2float(a) > __high2float(b);
}
__host__ __device__ inline bool operator<=(const __hip_bfloat162& a, const __hip_bfloat162& b)
    __attribute__((enable_if(true, ""))) {
  return __low2float(a) <= __low2float(b) && __high2float(a) <= __high2float(b);
}
__host__ __device__ inline bool operator>=(const __hip_bfloat162& a, const __hip_bfloat162& b)
    __attribute__((enable_if(true, ""))) {
  return __low2float(a) >= __low2float(b) && __high2float(a) >= __high2float(b);
}
__host__ __device__ inline bool operator!=(const __hip_bfloat162& a, const __hip_bfloat162& b)
    __attribute__((enable_if(true, ""))) {
  return __low2float(a) != __low2float(b) && __high2float(a) != __high2float(b);
}
#endif
#endif
