// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// C++ that nvcc accepts and clang does not.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_LANGUAGE_NARROWING
#define PORTER_LANGUAGE_NARROWING
// nvcc only warns when a braced initialiser narrows a value, as in `dim3 grid{n, m}`.
#ifdef __clang__
#pragma clang diagnostic warning "-Wc++11-narrowing"
#endif
#endif

#ifndef PORTER_LANGUAGE_UNINITIALISED
#define PORTER_LANGUAGE_UNINITIALISED
namespace porter {
// Room for a T in shared memory. nvcc runs no constructor there, and clang allows none.
#if defined(__HIP__) || defined(__CUDACC__)
template <class T> struct uninitialised {
  alignas(T) unsigned char bytes[sizeof(T)];
  __device__ T& get() { return *reinterpret_cast<T*>(bytes); }
};
#endif
}  // namespace porter
#endif
