// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// What NVIDIA's GPUs compute where C++ leaves the result undefined, and AMD's compute otherwise.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#include <type_traits>

#ifndef PORTER_ARITHMETIC_SHL
#define PORTER_ARITHMETIC_SHL
namespace porter {
// x << n. A count of the width or more shifts every bit out, where AMD's GPUs wrap the count.
template <class T, class N, class Result = decltype(T() << N())>
__host__ __device__ constexpr Result shl(T x, N n) {
#ifdef __HIP_DEVICE_COMPILE__
  return unsigned(n) < sizeof(Result) * 8 ? x << n : Result(0);
#else
  return x << n;
#endif
}
}  // namespace porter
#endif

#ifndef PORTER_ARITHMETIC_SHR
#define PORTER_ARITHMETIC_SHR
namespace porter {
// x >> n. A count of the width or more shifts every bit out, where AMD's GPUs wrap the count.
template <class T, class N, class Result = decltype(T() >> N())>
__host__ __device__ constexpr Result shr(T x, N n) {
#ifdef __HIP_DEVICE_COMPILE__
  return unsigned(n) < sizeof(Result) * 8 ? x >> n : Result(x >> (sizeof(Result) * 8 - 1) >> 1);
#else
  return x >> n;
#endif
}
}  // namespace porter
#endif

#ifndef PORTER_ARITHMETIC_CLAMPED_TO
#define PORTER_ARITHMETIC_CLAMPED_TO
namespace porter {
namespace detail {
template <class T, class Real>
__host__ __device__ inline T clamped_to(Real x) {
  constexpr bool is_signed = T(-1) < T(1);
  constexpr unsigned long long most = ~0ull >> (64 - 8 * sizeof(T) + is_signed);
  constexpr long long least = is_signed ? ~most : 0;
  if (x != x) return T(sizeof(T) == 8 ? 1ull << 63 : 0);
  return x <= Real(least) ? T(least) : x >= Real(most) ? T(most) : T(x);
}
}  // namespace detail
}  // namespace porter
#endif

#ifndef PORTER_ARITHMETIC_CONVERT_TO
#define PORTER_ARITHMETIC_CONVERT_TO
namespace porter {
// T(x). Halves clamp to every integer, and floats to 64 bits, or to 32 before they are cut short.
template <class T, class Number>
__host__ __device__ inline T convert_to(Number x) {
#ifdef __HIP__
  constexpr bool to_integer = T(0.5) == T(0);
  if (to_integer && __is_class(Number)) return detail::clamped_to<T>(float(x));
#ifdef __HIP_DEVICE_COMPILE__
  if (to_integer && __is_floating_point(Number)) {
    if (sizeof(T) < 8) return T(-1) < T(1) ? T(int(x)) : T(unsigned(x));
    return sizeof(x) == 8 ? detail::clamped_to<T>(double(x)) : detail::clamped_to<T>(float(x));
  }
#endif
#endif
  return T(x);
}
}  // namespace porter
#endif

#ifndef PORTER_ARITHMETIC_FITTED_TO
#define PORTER_ARITHMETIC_FITTED_TO
namespace porter {
// For a template that goes on to convert x to any T: convert_to if that makes a float or a half
// an integer, and otherwise x as it is.
namespace detail {
template <class T, class Number>
using needs_fitting = std::integral_constant<bool, std::is_integral<T>::value &&
    (std::is_floating_point<Number>::value ||
     (std::is_class<Number>::value && sizeof(Number) == 2 && std::is_convertible<Number, float>::value))>;
}  // namespace detail
template <class T, class Number, typename std::enable_if<detail::needs_fitting<T, Number>::value, int>::type = 0>
__host__ __device__ inline T fitted_to(const Number& x) { return convert_to<T>(x); }
template <class T, class Number, typename std::enable_if<!detail::needs_fitting<T, Number>::value, int>::type = 0>
__host__ __device__ constexpr const Number& fitted_to(const Number& x) { return x; }
}  // namespace porter
#endif
