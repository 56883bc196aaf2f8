// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// What PTX instructions do, in C++. Each function is named for its instruction, takes its operands
// in the same order, and gives the result that NVIDIA's PTX manual defines.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_PTX_PTX_RELAXED
#define PORTER_PTX_PTX_RELAXED
namespace porter {
#if defined(__HIP__) || defined(__CUDACC__)
// The order and scope of a memory access.
constexpr unsigned ptx_relaxed = 1u << 0;
constexpr unsigned ptx_acquire = 1u << 1;
constexpr unsigned ptx_release = 1u << 2;
constexpr unsigned ptx_block = 1u << 3;
constexpr unsigned ptx_system = 1u << 4;
#endif
}  // namespace porter
#endif

#ifndef PORTER_PTX_PTX_RANGE
#define PORTER_PTX_PTX_RANGE
namespace porter {
#if defined(__HIP__) || defined(__CUDACC__)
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

#ifndef PORTER_PTX_PTX_MUL_HI
#define PORTER_PTX_PTX_MUL_HI
namespace porter {
#if defined(__HIP__) || defined(__CUDACC__)
template <class T>
__device__ __forceinline__ T ptx_mul_hi(T a, T b) {
  if (sizeof(T) == 8) return ptx_range<T>::is_signed ? T(__mul64hi(a, b)) : T(__umul64hi(a, b));
  return T((unsigned long long)a * (unsigned long long)b >> ptx_range<T>::bits % 64);
}
#endif
}  // namespace porter
#endif

#ifndef PORTER_PTX_PTX_ADD_CC
#define PORTER_PTX_PTX_ADD_CC
namespace porter {
#if defined(__HIP__) || defined(__CUDACC__)
template <class T>
__device__ __forceinline__ T ptx_add_cc(T a, T b, bool carry_in, bool& carry_out) {
  const T sum = a + b, total = sum + carry_in;
  carry_out = (sum < a) | (total < sum);
  return total;
}
#endif
}  // namespace porter
#endif

#ifndef PORTER_PTX_PTX_SHR
#define PORTER_PTX_PTX_SHR
namespace porter {
#if defined(__HIP__) || defined(__CUDACC__)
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
#if defined(__HIP__) || defined(__CUDACC__)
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

#ifndef PORTER_PTX_PTX_VECTOR
#define PORTER_PTX_PTX_VECTOR
namespace porter {
#if defined(__HIP__) || defined(__CUDACC__)
template <class T, int Count>
struct ptx_vector {
  T items[Count];
};
#endif
}  // namespace porter
#endif

#ifndef PORTER_PTX_PTX_WORD
#define PORTER_PTX_PTX_WORD
namespace porter {
#if defined(__HIP__) || defined(__CUDACC__)
// What one memory instruction moves. PTX reads memory whatever its C++ type.
template <int Bytes>
struct ptx_word {
  typedef unsigned __int128 __attribute__((may_alias)) type;
};
template <>
struct ptx_word<1> {
  typedef unsigned char __attribute__((may_alias)) type;
};
template <>
struct ptx_word<2> {
  typedef unsigned short __attribute__((may_alias)) type;
};
template <>
struct ptx_word<4> {
  typedef unsigned __attribute__((may_alias)) type;
};
template <>
struct ptx_word<8> {
  typedef unsigned long long __attribute__((may_alias)) type;
};
#endif
}  // namespace porter
#endif

#ifndef PORTER_PTX_PTX_FENCE
#define PORTER_PTX_PTX_FENCE
namespace porter {
#if defined(__HIP__) || defined(__CUDACC__)
__device__ __forceinline__ void ptx_fence(unsigned flags) {
  if (flags & ptx_block) return __threadfence_block();
  flags & ptx_system ? __threadfence_system() : __threadfence();
}
#endif
}  // namespace porter
#endif

#ifndef PORTER_PTX_PTX_LOAD
#define PORTER_PTX_PTX_LOAD
namespace porter {
#if defined(__HIP__) || defined(__CUDACC__)
// With flags, the load is volatile, which on AMD also takes it past the compute unit's cache.
template <class T>
__device__ __forceinline__ T ptx_load(const void* address, unsigned flags = 0) {
  T value;
  if (!flags) {
    __builtin_memcpy(&value, __builtin_assume_aligned(address, sizeof(T)), sizeof(T));
    return value;
  }
  typedef typename ptx_word<sizeof(T)>::type word;
  for (unsigned i = 0; i < sizeof(T) / sizeof(word); i++) {
    const word bits = ((const volatile word*)address)[i];
    __builtin_memcpy((char*)&value + i * sizeof(word), &bits, sizeof(word));
  }
  if (flags & ptx_acquire) ptx_fence(flags);
  return value;
}
#endif
}  // namespace porter
#endif
