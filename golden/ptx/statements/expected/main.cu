#include <hip/hip_runtime.h>
#include "porter_support/ptx.h"

#define MAD_WIDE(lo, hi, a, b)                                            \
  do { \
    auto& ptx_out0 = lo; \
    unsigned ptx_0 = ptx_out0; \
    auto& ptx_out1 = hi; \
    unsigned ptx_1 = ptx_out1; \
    unsigned ptx_2 = a; \
    unsigned ptx_3 = b; \
    bool ptx_carry = false; \
    /* mad.lo.cc.u32 %0, %2, %3, %0; */ \
    ptx_0 = porter::ptx_add_cc<unsigned>(ptx_2 * ptx_3, ptx_0, false, ptx_carry); \
    /* madc.hi.u32 %1, %2, %3, %1; */ \
    ptx_1 = porter::ptx_mul_hi<unsigned>(ptx_2, ptx_3) + ptx_1 + ptx_carry; \
    ptx_out0 = ptx_0; \
    ptx_out1 = ptx_1; \
  } while (0)

__device__ unsigned exponent(float x) {
  unsigned field;
  {
    unsigned ptx_t = 0, ptx_0 = 0;
    ptx_t = __float_as_uint(x);  // mov.b32 t, %1;
    ptx_0 = porter::ptx_bfe<unsigned>(ptx_t, 23u, 8u);  // bfe.u32 %0, t, 23, 8;
    field = ptx_0;
  }
  return field;
}

__device__ void add96(unsigned* sum, const unsigned* term) {
  bool ptx_carry = false;
  sum[0] = porter::ptx_add_cc<unsigned>(sum[0], term[0], false, ptx_carry);  // add.cc.u32 %0, %0, %1;
  sum[1] = porter::ptx_add_cc<unsigned>(sum[1], term[1], ptx_carry, ptx_carry);  // addc.cc.u32 %0, %0, %1;
  sum[2] = unsigned(sum[2]) + unsigned(term[2]) + ptx_carry;  // addc.u32 %0, %0, %1;
}

__global__ void kernel(const float2* in, unsigned* out) {
  float x, y;
  {
    unsigned long long ptx_2 = (unsigned long long)(in + threadIdx.x);
    float ptx_0 = 0, ptx_1 = 0;
    // ld.global.nc.v2.f32 {%0, %1}, [%2];
    const auto ptx_whole = porter::ptx_load<porter::ptx_vector<float, 2>>((char*)(ptx_2));
    ptx_0 = ptx_whole.items[0];
    ptx_1 = ptx_whole.items[1];
    x = ptx_0;
    y = ptx_1;
  }
  if (x > 0)
    y = ::fmaxf(y, 1.0f);  // max.f32 %0, %0, 0f3F800000;
  else
    MAD_WIDE(out[0], out[1], exponent(x), exponent(y));
  add96(out, out + 3);
  __threadfence();  // membar.gl;
}
