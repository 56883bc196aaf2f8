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
#include <type_traits>

#ifndef PORTER_MATH_MIN
#define PORTER_MATH_MIN
#if defined(__HIP__) && !defined(min)
// HIP's host min takes only int, and its device min turns mixed integers into double.
#define PORTER_OVERLOAD(R, A, B, result) \
  template <int = 0> __host__ __device__ inline R min(A a, B b) { return result; }
PORTER_OVERLOAD(unsigned, unsigned, unsigned, a < b ? a : b)
PORTER_OVERLOAD(unsigned, int, unsigned, a < b ? a : b)
PORTER_OVERLOAD(unsigned, unsigned, int, a < b ? a : b)
PORTER_OVERLOAD(long, long, long, a < b ? a : b)
PORTER_OVERLOAD(unsigned long, unsigned long, unsigned long, a < b ? a : b)
PORTER_OVERLOAD(unsigned long, long, unsigned long, a < b ? a : b)
PORTER_OVERLOAD(unsigned long, unsigned long, long, a < b ? a : b)
PORTER_OVERLOAD(long long, long long, long long, a < b ? a : b)
PORTER_OVERLOAD(unsigned long long, unsigned long long, unsigned long long, a < b ? a : b)
PORTER_OVERLOAD(unsigned long long, long long, unsigned long long, a < b ? a : b)
PORTER_OVERLOAD(unsigned long long, unsigned long long, long long, a < b ? a : b)
PORTER_OVERLOAD(float, float, float, __builtin_fminf(a, b))
PORTER_OVERLOAD(double, double, double, __builtin_fmin(a, b))
PORTER_OVERLOAD(double, float, double, __builtin_fmin(a, b))
PORTER_OVERLOAD(double, double, float, __builtin_fmin(a, b))
#undef PORTER_OVERLOAD
#define PORTER_OVERLOAD(R, A, B) \
  template <class N, typename std::enable_if<std::is_integral<N>::value && sizeof(N) < 4, int>::type = 0> \
  __host__ __device__ inline R min(A a, B b) { return R(a) < R(b) ? R(a) : R(b); }
PORTER_OVERLOAD(int, N, int)
PORTER_OVERLOAD(int, int, N)
PORTER_OVERLOAD(unsigned, N, unsigned)
PORTER_OVERLOAD(unsigned, unsigned, N)
#undef PORTER_OVERLOAD
#endif
#endif

#ifndef PORTER_MATH_MAX
#define PORTER_MATH_MAX
#if defined(__HIP__) && !defined(max)
// HIP's host max takes only int, and its device max turns mixed integers into double.
#define PORTER_OVERLOAD(R, A, B, result) \
  template <int = 0> __host__ __device__ inline R max(A a, B b) { return result; }
PORTER_OVERLOAD(unsigned, unsigned, unsigned, a > b ? a : b)
PORTER_OVERLOAD(unsigned, int, unsigned, a > b ? a : b)
PORTER_OVERLOAD(unsigned, unsigned, int, a > b ? a : b)
PORTER_OVERLOAD(long, long, long, a > b ? a : b)
PORTER_OVERLOAD(unsigned long, unsigned long, unsigned long, a > b ? a : b)
PORTER_OVERLOAD(unsigned long, long, unsigned long, a > b ? a : b)
PORTER_OVERLOAD(unsigned long, unsigned long, long, a > b ? a : b)
PORTER_OVERLOAD(long long, long long, long long, a > b ? a : b)
PORTER_OVERLOAD(unsigned long long, unsigned long long, unsigned long long, a > b ? a : b)
PORTER_OVERLOAD(unsigned long long, long long, unsigned long long, a > b ? a : b)
PORTER_OVERLOAD(unsigned long long, unsigned long long, long long, a > b ? a : b)
PORTER_OVERLOAD(float, float, float, __builtin_fmaxf(a, b))
PORTER_OVERLOAD(double, double, double, __builtin_fmax(a, b))
PORTER_OVERLOAD(double, float, double, __builtin_fmax(a, b))
PORTER_OVERLOAD(double, double, float, __builtin_fmax(a, b))
#undef PORTER_OVERLOAD
#define PORTER_OVERLOAD(R, A, B) \
  template <class N, typename std::enable_if<std::is_integral<N>::value && sizeof(N) < 4, int>::type = 0> \
  __host__ __device__ inline R max(A a, B b) { return R(a) > R(b) ? R(a) : R(b); }
PORTER_OVERLOAD(int, N, int)
PORTER_OVERLOAD(int, int, N)
PORTER_OVERLOAD(unsigned, N, unsigned)
PORTER_OVERLOAD(unsigned, unsigned, N)
#undef PORTER_OVERLOAD
#endif
#endif
