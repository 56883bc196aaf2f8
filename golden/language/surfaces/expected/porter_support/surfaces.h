// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Surface reads that return their value, which HIP gives only through a pointer.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_SURFACES_SURF2DREAD
#define PORTER_SURFACES_SURF2DREAD
namespace porter {
#if defined(__HIP__) || defined(__CUDACC__)
template <class T, class Surface, class... Coordinates>
__device__ inline T surf2Dread(Surface surface, Coordinates... at) {
  T value;
  ::surf2Dread(&value, surface, at...);
  return value;
}
#endif
}  // namespace porter
#endif
