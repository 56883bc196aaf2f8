// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Loads and stores with cache hints, and address spaces. Programs use the hints that pass by
// NVIDIA's L1 cache to see other blocks' writes, so those become accesses of that scope.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_MEMORY_WORDS
#define PORTER_MEMORY_WORDS
namespace porter {
#ifdef __HIP__
namespace detail {
template <int size> struct WordOfSize { using type = unsigned long long; };
template <> struct WordOfSize<4> { using type = unsigned; };
template <> struct WordOfSize<2> { using type = unsigned short; };
template <> struct WordOfSize<1> { using type = unsigned char; };

// A value as the widest integers that its alignment allows.
template <class T>
struct Words {
  using Value = T;
  typedef typename WordOfSize<alignof(T)>::type __attribute__((may_alias)) Word;
  static constexpr int count = sizeof(T) / sizeof(Word);
};
}  // namespace detail
#endif
}  // namespace porter
#endif

#ifndef PORTER_MEMORY_LDCS
#define PORTER_MEMORY_LDCS
namespace porter {
#ifdef __HIP__
template <class T>
__device__ inline T ldcs(const T* address) {
  typedef typename detail::Words<T>::Word __attribute__((may_alias)) Word;
  const Word* from = reinterpret_cast<const Word*>(address);
  Word words[detail::Words<T>::count];
  for (int i = 0; i < detail::Words<T>::count; i++)
    words[i] = __builtin_nontemporal_load(from + i);
  T value;
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}
#else
template <class... A>
__device__ auto ldcs(A... a) -> decltype(__ldcs(a...)) { return __ldcs(a...); }
#endif
}  // namespace porter
#endif
