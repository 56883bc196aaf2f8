// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Math overloads that nvcc supplies and hipcc does not. They are templates so that they give way
// to a plain function of the same signature in a newer ROCm, the C library or the project.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#include <math.h>
#include <type_traits>

#ifndef PORTER_MATH_RSQRT
#define PORTER_MATH_RSQRT
#ifdef __HIP__
template <int = 0> __host__ inline double rsqrt(double x) {
  return 1.0 / sqrt(x);
}
template <int = 0> __host__ inline float rsqrtf(float x) { return float(rsqrt(double(x))); }
template <class T, typename std::enable_if<std::is_same<T, float>::value, int>::type = 0>
__host__ __device__ inline float rsqrt(T x) { return rsqrtf(x); }
#endif
#endif
