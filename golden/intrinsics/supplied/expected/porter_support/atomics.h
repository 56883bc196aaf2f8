// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Atomic functions that HIP lacks. The overloads are templates, so that one from a later ROCm or
// from the project itself is preferred.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_ATOMICS_UPDATE_ATOMICALLY
#define PORTER_ATOMICS_UPDATE_ATOMICALLY
namespace porter {
#ifdef __HIP__
namespace detail {
// Replaces *address with change(*address), and gives the old value.
template <class Bits, class T, class Change>
__device__ inline T update_atomically(T* address, Change change) {
  Bits* word = reinterpret_cast<Bits*>(address);
  Bits seen = __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT), wanted;
  T old;
  do {
    __builtin_memcpy(static_cast<void*>(&old), &seen, sizeof old);
    const T changed = change(old);
    __builtin_memcpy(&wanted, &changed, sizeof wanted);
  } while (!__hip_atomic_compare_exchange_strong(word, &seen, wanted, __ATOMIC_RELAXED,
                                                 __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT));
  return old;
}
}  // namespace detail
#endif
}  // namespace porter
#endif

#ifndef PORTER_ATOMICS_ADD_HALF
#define PORTER_ATOMICS_ADD_HALF
#ifdef __HIP__
#include <hip/hip_fp16.h>
template <class = void>
__device__ inline __half atomicAdd(__half* address, __half value) {
  return porter::detail::update_atomically<unsigned short>(
      address, [&](__half old) { return __hadd(old, value); });
}
template <class = void>
__device__ inline __half2 atomicAdd(__half2* address, __half2 value) {
  return porter::detail::update_atomically<unsigned>(
      address, [&](__half2 old) { return __hadd2(old, value); });
}
#endif
#endif
