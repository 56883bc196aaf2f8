#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include "porter_support/atomics.h"
#include "porter_support/half.h"
#include "porter_support/memory.h"
#include "porter_support/rounding.h"
#include "porter_support/simd.h"

struct Scale { float factor; };

__global__ void score(const int* a, const int* b, float* out, const Scale scale) {
  int i = threadIdx.x;
  if (scale.factor < 0) __builtin_trap();
  int dot = porter::dp4a(porter::ldcs(a + i), (int)porter::vsubss4(b[i], 0x08080808), 0);
  float agreement = 32 - 2 * (int)__popc(a[i] ^ b[i]);
  out[i] = porter::fmul_ru(dot + agreement, scale.factor);
}

__global__ void gather(const half* in, half* sum, int* count) {
  atomicAdd(sum, in[threadIdx.x]);
  atomicAdd(count, porter::half2int_rn(in[threadIdx.x]));
}
