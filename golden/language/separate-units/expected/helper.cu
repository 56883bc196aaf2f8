#include <hip/hip_runtime.h>
__device__ float helper(float x) { return 2 * x; }
