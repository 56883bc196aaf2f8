#include <cuda_fp16.h>

struct Scale { float factor; };

__global__ void score(const int* a, const int* b, float* out, const __grid_constant__ Scale scale) {
  int i = threadIdx.x;
  if (scale.factor < 0) __trap();
  int dot = __dp4a(__ldcs(a + i), (int)__vsubss4(b[i], 0x08080808), 0);
  float agreement = 32 - 2 * __popc(a[i] ^ b[i]);
  out[i] = __fmul_ru(dot + agreement, scale.factor);
}

__global__ void gather(const half* in, half* sum, int* count) {
  atomicAdd(sum, in[threadIdx.x]);
  atomicAdd_block(count, __half2int_rn(in[threadIdx.x]));
}
