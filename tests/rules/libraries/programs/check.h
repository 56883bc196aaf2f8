#pragma once
#include <cstdio>

// Kernels compare what the library gives with a scalar model, and keep the first line that differs.
__device__ int failed_line = 0, checks_made = 0;
#define CHECK(condition)                                      \
  do {                                                        \
    if (!(condition)) atomicCAS(&failed_line, 0, __LINE__);   \
    checks_made = 1;                                          \
  } while (0)

__host__ __device__ inline int input(unsigned thread) { return (thread * 2654435761u >> 13) % 1000; }

inline bool passed(const char* name) {
  int line = -1, made = 0, zero = 0;
  bool ran = cudaDeviceSynchronize() == cudaSuccess;
  cudaMemcpyFromSymbol(&line, failed_line, sizeof line);
  cudaMemcpyFromSymbol(&made, checks_made, sizeof made);
  cudaMemcpyToSymbol(failed_line, &zero, sizeof zero);
  cudaMemcpyToSymbol(checks_made, &zero, sizeof zero);
  if (ran && made && !line) printf("PASS %s\n", name);
  else printf("FAIL %s at line %d\n", name, line);
  return ran && made && !line;
}
