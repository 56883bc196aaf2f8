#include <cuda_runtime.h>

unsigned long result_bytes(void) { return sizeof(cudaGraphExecUpdateResultInfo); }
