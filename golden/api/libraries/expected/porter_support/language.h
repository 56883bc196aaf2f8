// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// C++ that nvcc accepts and clang does not.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_LANGUAGE_UNCONSTRUCTED
#define PORTER_LANGUAGE_UNCONSTRUCTED
namespace porter {
// Room for a T in a device variable, which clang allows only an empty constructor.
#if defined(__HIP__) || defined(__CUDACC__)
template <class T> union unconstructed {
  T value;
  __host__ __device__ unconstructed() {}
};
#endif
}  // namespace porter
#endif
