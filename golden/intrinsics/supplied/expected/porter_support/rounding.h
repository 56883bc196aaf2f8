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

#ifndef PORTER_ROUNDING_ROUNDING
#define PORTER_ROUNDING_ROUNDING
namespace porter {
#ifdef __HIP__
namespace detail {
enum class Rounding { down, up, to_zero };

// `value` is a neighbour of the exact result; `error` has the sign of (exact result - value).
template <Rounding mode, class Bits, class T>
__host__ __device__ inline T redirected(T value, double error) {
  Bits bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  const bool negative = bits >> (8 * sizeof bits - 1);
  const bool inward = mode == Rounding::to_zero || negative == (mode == Rounding::up);
  const double outward_error = negative ? -error : error;
  if (inward && outward_error < 0) bits--;
  if (!inward && outward_error > 0) bits++;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof bits);
  return value;
}
}  // namespace detail
#endif
}  // namespace porter
#endif

#ifndef PORTER_ROUNDING_FLOAT_FROM
#define PORTER_ROUNDING_FLOAT_FROM
namespace porter {
#ifdef __HIP__
namespace detail {
// Rounds wide + rest, where `rest` is less than the last place of `wide`.
template <Rounding mode>
__device__ inline float float_from(double wide, double rest = 0) {
  const float value = wide;
  return redirected<mode, unsigned>(value, wide != value ? wide - value : rest);
}
}  // namespace detail
#endif
}  // namespace porter
#endif

#ifndef PORTER_ROUNDING_FMUL_RU
#define PORTER_ROUNDING_FMUL_RU
namespace porter {
#ifdef __HIP__
__device__ inline float fmul_ru(float a, float b) {
  return detail::float_from<detail::Rounding::up>(double(a) * b);
}
#else
template <class... A>
__device__ auto fmul_ru(A... a) -> decltype(__fmul_ru(a...)) { return __fmul_ru(a...); }
#endif
}  // namespace porter
#endif
