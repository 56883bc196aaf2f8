#include <hip/hip_runtime.h>
#include "wide.h"

__global__ void tuned_by_hand(unsigned long long* lanes) { *lanes = __ballot(1); }

__global__ void from_upstream(int* p) { *p = wave_sum(__shfl_sync(~0u, *p, warpSize - 1)); }
