// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// CUDA converts between half and bfloat16 directly; in HIP that cast is ambiguous.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#if !defined(__CUDACC__) || defined(__HIP__)
#include <hip/hip_fp16.h>
#include <hip/hip_bf16.h>
#endif
#include <type_traits>

#ifndef PORTER_CASTS_CONVERT
#define PORTER_CASTS_CONVERT
namespace porter {
template <class To, class From>
__host__ __device__ inline To convert(const From& value) {
#if !defined(__CUDACC__) || defined(__HIP__)
  constexpr bool widens = std::is_same<From, __half>::value && std::is_same<To, __hip_bfloat16>::value;
  constexpr bool narrows = std::is_same<From, __hip_bfloat16>::value && std::is_same<To, __half>::value;
  using Step = typename std::conditional<widens || narrows, float, const From&>::type;
  return static_cast<To>(static_cast<Step>(value));  // float holds both exactly
#else
  return static_cast<To>(value);
#endif
}
}  // namespace porter
#endif
