#include <hip/hip_runtime.h>
extern __device__ float helper(float);

__global__ void kernel(float* p) { *p = helper(*p); }
