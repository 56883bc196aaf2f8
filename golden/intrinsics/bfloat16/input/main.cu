#include <cuda_bf16.h>

__device__ unsigned __lane_id() { return threadIdx.x % 16; }

__global__ void kernel(__nv_bfloat16* one, __nv_bfloat162* pairs, __nv_bfloat162 limit) {
  *one = __hfma(one[0], one[1], one[__lane_id()]);
  if (pairs[0] < limit && pairs < pairs + 1) pairs[0] = limit;
}
