#pragma once
#include <cuda_runtime.h>

#ifdef __CUDACC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif

BOTH inline int twice(int n) {
#ifdef __HIP_PLATFORM_AMD__ /* porter:1b2c */
  return n + n;
#else
  return 2 * n;
#endif
}
