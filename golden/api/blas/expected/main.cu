#include <hip/hip_runtime.h>
#define HIPBLAS_V2 1
#define HIPBLAS_USE_HIP_HALF 1
#include <hipblas/hipblas.h>
#include <hip/hip_bf16.h>
#include "porter_support/blas.h"

#define NAME(status) case status: return #status;

const char* status_name(hipblasStatus_t status) {
  switch (status) {
    NAME(HIPBLAS_STATUS_SUCCESS)
    /* NAME(CUBLAS_STATUS_LICENSE_ERROR) (not in HIP) */
    default: return "other";
  }
}

bool uses_tensor_cores(hipblasGemmAlgo_t algorithm) {
  switch (algorithm) {
    case HIPBLAS_GEMM_DEFAULT:
      return false;
    /* case CUBLAS_GEMM_DEFAULT_TENSOR_OP: (the same as HIPBLAS_GEMM_DEFAULT) */
      return true;
    default:
      return false;
  }
}

void products(hipblasHandle_t handle, int n, const half* a, half* c, hipComplex* z, void* const* many,
              const __hip_bfloat16* brain) {
  const half one = 1.0f;
  const float scale = 1.0f;
  hipblasSetMathMode(handle, HIPBLAS_DEFAULT_MATH);
  porter::blasSetWorkspace(handle, c, 1024);
  hipblasHgemm(handle, HIPBLAS_OP_N, HIPBLAS_OP_T, n, n, n, &one, a, n, a, n, &one, c, n);
  hipblasCscal(handle, n, z, z, 1);
  hipblasGemmEx(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, n, n, n, &scale, a, HIP_R_16F, n, a, HIP_R_16F,
                n, &scale, c, HIP_R_16F, n, HIPBLAS_COMPUTE_32F, HIPBLAS_GEMM_DEFAULT);
  hipblasGemmEx(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, n, n, n, &scale, brain, HIP_R_16BF, n, brain,
               HIP_R_16BF, n, &scale, z, HIP_R_32F, n, porter::computeType(HIP_R_32F), HIPBLAS_GEMM_DEFAULT);
  hipblasGemmBatchedEx(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, n, n, n, &scale, (const void**)many, HIP_R_32F, n, (const void**)many,
                      HIP_R_32F, n, &scale, (void**)many, HIP_R_32F, n, 4, HIPBLAS_COMPUTE_32F,
                      HIPBLAS_GEMM_DEFAULT);
}
