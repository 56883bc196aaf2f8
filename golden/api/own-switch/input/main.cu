#ifdef USE_ROCM
#include <hip/hip_runtime.h>
#define gpuFree hipFree
#else
#include <cuda_runtime.h>
#define gpuFree cudaFree
#endif

__global__ void kernel() {}

int release(void* p) { return gpuFree(p); }
