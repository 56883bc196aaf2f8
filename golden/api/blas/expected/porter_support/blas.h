// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Parts of cuBLAS and cuBLASLt that hipBLAS and hipBLASLt lack.

// These select the interface whose types match cuBLAS's. The first is the default from ROCm 7.
#define HIPBLAS_V2 1
#define HIPBLAS_USE_HIP_HALF 1

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#if !defined(__CUDACC__) || defined(__HIP__)
#include <hipblas/hipblas.h>
#endif

#ifndef PORTER_BLAS_COMPUTETYPE
#define PORTER_BLAS_COMPUTETYPE
namespace porter {
// cuBLAS takes a data type in place of a compute type.
inline hipblasComputeType_t computeType(hipblasComputeType_t type) { return type; }
inline hipblasComputeType_t computeType(hipDataType type) {
  switch (type) {
    case HIP_R_16F: return HIPBLAS_COMPUTE_16F;
    case HIP_R_32I: return HIPBLAS_COMPUTE_32I;
    case HIP_R_64F:
    case HIP_C_64F: return HIPBLAS_COMPUTE_64F;
    default: return HIPBLAS_COMPUTE_32F;
  }
}
}  // namespace porter
#endif

#ifndef PORTER_BLAS_BLASSETWORKSPACE
#define PORTER_BLAS_BLASSETWORKSPACE
namespace porter {
// hipBLAS manages its own workspace.
inline hipblasStatus_t blasSetWorkspace(hipblasHandle_t handle, void*, size_t) {
  return handle ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_NOT_INITIALIZED;
}
}  // namespace porter
#endif
