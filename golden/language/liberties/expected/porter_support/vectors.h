// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// HIP's vector types are classes with operators of their own; CUDA's are plain structs.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#include <type_traits>

#ifndef PORTER_VECTORS_PORTER_AS_NUMBER
#define PORTER_VECTORS_PORTER_AS_NUMBER
// For a class that derives from a vector and converts to a number. Its own operators still win.
#define PORTER_OF_NUMBERS(V, N, op) \
  template <class L, class R, typename std::enable_if< \
      (std::is_same<L, V>::value && (std::is_same<R, V>::value || std::is_arithmetic<R>::value)) || \
      (std::is_arithmetic<L>::value && std::is_same<R, V>::value), N>::type* = nullptr> \
  friend __host__ __device__ auto operator op(const L& left, const R& right) { \
    return typename std::conditional<std::is_same<L, V>::value, N, L>::type(left) op \
           typename std::conditional<std::is_same<R, V>::value, N, R>::type(right); \
  }
#define PORTER_AS_NUMBER(V, N) \
  PORTER_OF_NUMBERS(V, N, +) PORTER_OF_NUMBERS(V, N, -) PORTER_OF_NUMBERS(V, N, *) \
  PORTER_OF_NUMBERS(V, N, /) PORTER_OF_NUMBERS(V, N, %) PORTER_OF_NUMBERS(V, N, &) \
  PORTER_OF_NUMBERS(V, N, |) PORTER_OF_NUMBERS(V, N, ^) PORTER_OF_NUMBERS(V, N, <<) \
  PORTER_OF_NUMBERS(V, N, >>) PORTER_OF_NUMBERS(V, N, ==) PORTER_OF_NUMBERS(V, N, !=)
#endif
