#pragma once
#include <cuda_runtime.h>

#ifdef __CUDACC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif

BOTH inline int twice(int n) { return 2 * n; }
