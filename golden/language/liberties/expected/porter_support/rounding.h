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
