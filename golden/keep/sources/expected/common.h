#pragma once
#include <cuda_runtime.h>

#if defined(__CUDACC__) || defined(__HIPCC__) /* porter:0362 */
#define BOTH __host__ __device__
#else
#define BOTH
#endif

BOTH inline int twice(int n) { return 2 * n; }
