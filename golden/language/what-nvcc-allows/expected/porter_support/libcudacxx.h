// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// The parts of NVIDIA's libcu++ that neither HIP nor the C++17 library has in device code.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#include <limits>
#include <type_traits>

#ifndef PORTER_LIBCUDACXX_NUMERIC_LIMITS
#define PORTER_LIBCUDACXX_NUMERIC_LIMITS
#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda/std/limits>
namespace porter {
namespace cuda_std { using ::cuda::std::numeric_limits; }
}
#else
struct __half;
struct __hip_bfloat16;
namespace porter {
namespace cuda_std {
template <class T>
struct numeric_limits : std::numeric_limits<T> {};

// The standard library answers 0 to every question about a type that it does not know.
template <class T, int Digits, int MaxExponent>
struct limits_of_16_bits {
  static constexpr bool is_specialized = true, is_signed = true, is_integer = false,
                        is_exact = false, has_infinity = true, has_quiet_NaN = true;
  static constexpr int radix = 2, digits = Digits, max_exponent = MaxExponent,
                       min_exponent = 3 - MaxExponent;
  static __host__ __device__ T min() { return from_bits(one); }
  static __host__ __device__ T max() { return from_bits(infinite - 1); }
  static __host__ __device__ T lowest() { return from_bits(0x8000 | (infinite - 1)); }
  static __host__ __device__ T epsilon() { return from_bits((MaxExponent - Digits) * one); }
  static __host__ __device__ T denorm_min() { return from_bits(1); }
  static __host__ __device__ T infinity() { return from_bits(infinite); }
  static __host__ __device__ T quiet_NaN() { return from_bits(infinite | one / 2); }

 private:
  static constexpr int one = 1 << (Digits - 1), infinite = 0x8000 - one;  // of the exponent field
  static __host__ __device__ T from_bits(unsigned short bits) {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof bits);
    return value;
  }
};
template <>
struct numeric_limits<__half> : limits_of_16_bits<__half, 11, 16> {};
template <>
struct numeric_limits<__hip_bfloat16> : limits_of_16_bits<__hip_bfloat16, 8, 128> {};
}  // namespace cuda_std
}  // namespace porter
#endif
#endif
