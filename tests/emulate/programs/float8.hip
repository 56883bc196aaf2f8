// The GPU's 8-bit conversions, against the software that ROCm's header uses on the host.
#include <hip/hip_fp8.h>

#include <cmath>

#include "check.h"

constexpr int kCount = 1 << 16;

__host__ __device__ int encoded(int i, __hip_fp8_interpretation_t format) {
  const float value = __builtin_bit_cast(float, i << 16);
  // The software shifts too far for tiny values, and rounds some of them up.
  return std::isfinite(value) && std::fabs(value) > 0x1p-30f ? __hip_cvt_float_to_fp8(value, __HIP_SATFINITE, format) : 0;
}

__host__ __device__ int decoded(int i, __hip_fp8_interpretation_t format) {
  const float value = __half2float(__hip_cvt_fp8_to_halfraw(i, format));
  return std::isnan(value) ? -1 : __builtin_bit_cast(int, value);
}

__global__ void convert(int* codes, int* values, __hip_fp8_interpretation_t format) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  codes[i] = encoded(i, format);
  values[i] = decoded(i, format);
}

int main() {
  int *codes = managed<int>(kCount), *values = managed<int>(kCount);
  const bool fnuz = wavefront() == 64;  // gfx942; the other target is gfx1200
  for (auto format : {fnuz ? __HIP_E4M3_FNUZ : __HIP_E4M3, fnuz ? __HIP_E5M2_FNUZ : __HIP_E5M2}) {
    convert<<<kCount / 256, 256>>>(codes, values, format);
    expect("encode", codes, kCount, [&](int i) { return encoded(i, format); });
    expect("decode", values, 256, [&](int i) { return decoded(i, format); });
  }
}
