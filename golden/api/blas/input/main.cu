#include <cublas_v2.h>

#define NAME(status) case status: return #status;

const char* status_name(cublasStatus_t status) {
  switch (status) {
    NAME(CUBLAS_STATUS_SUCCESS)
    NAME(CUBLAS_STATUS_LICENSE_ERROR)
    default: return "other";
  }
}

bool uses_tensor_cores(cublasGemmAlgo_t algorithm) {
  switch (algorithm) {
    case CUBLAS_GEMM_DEFAULT:
      return false;
    case CUBLAS_GEMM_DEFAULT_TENSOR_OP:
      return true;
    default:
      return false;
  }
}

void products(cublasHandle_t handle, int n, const half* a, half* c, cuComplex* z, void* const* many,
              const __nv_bfloat16* brain) {
  const half one = 1.0f;
  const float scale = 1.0f;
  cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH);
  cublasSetWorkspace(handle, c, 1024);
  cublasHgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, n, n, n, &one, a, n, a, n, &one, c, n);
  cublasCscal_v2(handle, n, z, z, 1);
  cublasSgemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &scale, a, CUDA_R_16F, n, a, CUDA_R_16F,
                n, &scale, c, CUDA_R_16F, n);
  cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &scale, brain, CUDA_R_16BF, n, brain,
               CUDA_R_16BF, n, &scale, z, CUDA_R_32F, n, CUDA_R_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP);
  cublasGemmBatchedEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &scale, many, CUDA_R_32F, n, many,
                      CUDA_R_32F, n, &scale, many, CUDA_R_32F, n, 4, CUBLAS_COMPUTE_32F,
                      CUBLAS_GEMM_DEFAULT);
}
