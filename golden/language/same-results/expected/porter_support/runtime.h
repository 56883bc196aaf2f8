// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Parts of CUDA's runtime and driver APIs that HIP spells differently, or lacks in ROCm 6.4.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_RUNTIME_SYMBOLKIND
#define PORTER_RUNTIME_SYMBOLKIND
namespace porter {
// ROCm refuses hipMemcpyDefault for a symbol. Given a direction, it still goes by the other pointer.
inline hipMemcpyKind symbolKind(hipMemcpyKind kind, hipMemcpyKind direction) {
  return kind == hipMemcpyDefault ? direction : kind;
}
}  // namespace porter
#endif
