/* SPDX-License-Identifier: 0BSD */
/* Written by porter 0.1.0 */
// Only the parts that this project uses. A later port adds missing ones, and keeps your edits.
//
// What PTX instructions do, in C++. Each function is named for its instruction, takes its operands
// in the same order, and gives the result that NVIDIA's PTX manual defines.

#include <hip/hip_runtime.h>

#ifndef PORTER_PTX_PTX_RANGE
#define PORTER_PTX_PTX_RANGE
namespace porter {
#if defined(__HIP__)
template <class T>
struct ptx_range {
  static constexpr unsigned bits = 8 * sizeof(T);
  static constexpr bool is_signed = T(-1) < T(1);
  static constexpr T highest = T(~0ull >> (64 - bits + is_signed));
  static constexpr T lowest = T(~highest);
};
#endif
}  // namespace porter
#endif

#ifndef PORTER_PTX_PTX_SHR
#define PORTER_PTX_PTX_SHR
namespace porter {
#if defined(__HIP__)
// PTX allows any count.
template <class T>
__device__ __forceinline__ T ptx_shr(T a, unsigned count) {
  return count < 8 * sizeof(T) ? T(a >> count) : T(a >> (8 * sizeof(T) - 1) >> 1);
}
#endif
}  // namespace porter
#endif

#ifndef PORTER_PTX_PTX_BFE
#define PORTER_PTX_PTX_BFE
namespace porter {
#if defined(__HIP__)
// A field may run past the top bit, and a signed one is sign-extended.
template <class T>
__device__ __forceinline__ T ptx_bfe(T a, unsigned start, unsigned length) {
  const T field = ptx_shr(a, start & 255);
  length &= 255;
  if (length == 0) return 0;
  const unsigned spare = length < ptx_range<T>::bits ? ptx_range<T>::bits - length : 0;
  return T((unsigned long long)field << spare) >> spare;
}
#endif
}  // namespace porter
#endif
