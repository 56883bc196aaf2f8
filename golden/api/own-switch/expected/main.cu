#if !defined(USE_ROCM) && (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__))
#define USE_ROCM 1
#endif
#ifdef USE_ROCM
#include <hip/hip_runtime.h>
#define gpuFree hipFree
#else
#include <cuda_runtime.h>
#define gpuFree cudaFree
#endif

__global__ void kernel() {}

int release(void* p) { return gpuFree(p); }
