#include <cuda_runtime.h>

#define MAD_WIDE(lo, hi, a, b)                                            \
  asm("mad.lo.cc.u32 %0, %2, %3, %0;\n\t"                                 \
      "madc.hi.u32 %1, %2, %3, %1;" : "+r"(lo), "+r"(hi) : "r"(a), "r"(b))

__device__ unsigned exponent(float x) {
  unsigned field;
  asm("{ .reg .b32 t; mov.b32 t, %1; bfe.u32 %0, t, 23, 8; }" : "=r"(field) : "f"(x));
  return field;
}

__device__ void add96(unsigned* sum, const unsigned* term) {
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(sum[0]) : "r"(term[0]));
  asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(sum[1]) : "r"(term[1]));
  asm volatile("addc.u32 %0, %0, %1;" : "+r"(sum[2]) : "r"(term[2]));
}

__global__ void kernel(const float2* in, unsigned* out) {
  float x, y;
  asm("ld.global.nc.v2.f32 {%0, %1}, [%2];" : "=f"(x), "=f"(y) : "l"(in + threadIdx.x));
  if (x > 0)
    asm("max.f32 %0, %0, 0f3F800000;" : "+f"(y));
  else
    MAD_WIDE(out[0], out[1], exponent(x), exponent(y));
  add96(out, out + 3);
  asm volatile("membar.gl;" ::: "memory");
}
