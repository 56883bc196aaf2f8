// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// HIP's vector types are classes with operators of their own; CUDA's are plain structs.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_VECTORS_PORTER_PREFERRED
#define PORTER_VECTORS_PORTER_PREFERRED
// Makes clang choose the project's operator where HIP has one with the same parameters.
#ifdef __clang__
#define PORTER_PREFERRED __attribute__((enable_if(true, "")))
#else
#define PORTER_PREFERRED
#endif
#endif

#ifndef PORTER_VECTORS_AS_INDEX
#define PORTER_VECTORS_AS_INDEX
namespace porter {
// In CUDA, threadIdx and its kin convert to both uint3 and dim3.
#ifdef __HIP__
struct index3 : uint3 {
  __device__ index3(dim3 d) : uint3(d.x, d.y, d.z) {}
  __device__ operator dim3() const { return dim3(x, y, z); }
};
__device__ inline index3 as_index(dim3 d) { return d; }
#elif defined(__CUDACC__)
template <class T> __device__ inline T as_index(T index) { return index; }
#endif
}  // namespace porter
#endif
