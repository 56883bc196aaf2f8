#include <hip/hip_runtime.h>
static __constant__ int factor;
static inline void porter_host_uses_factor() { (void)&factor; }

__global__ void scale(int* value) { *value *= factor; }

void set_factor(int value) { hipMemcpyToSymbol(factor, &value, sizeof value); }
