// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// HIP's hipCabs and hipCdiv square their operands, which overflows or underflows for half of the
// exponents. CUDA's scale them first.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#if !defined(__CUDACC__) || defined(__HIP__)
#include <hip/hip_complex.h>
#endif
#include <math.h>

#ifndef PORTER_COMPLEX_PORTER_CABSF
#define PORTER_COMPLEX_PORTER_CABSF
__host__ __device__ static inline float porter_cabsf(hipFloatComplex z) { return hypotf(z.x, z.y); }
#endif

#ifndef PORTER_COMPLEX_PORTER_CDIVF
#define PORTER_COMPLEX_PORTER_CDIVF
__host__ __device__ static inline hipFloatComplex porter_cdivf(hipFloatComplex p, hipFloatComplex q) {
  const float scale = 1 / (fabsf(q.x) + fabsf(q.y));
  const float a = p.x * scale, b = p.y * scale, c = q.x * scale, d = q.y * scale;
  const float inverse = 1 / (c * c + d * d);
  return make_hipFloatComplex((a * c + b * d) * inverse, (b * c - a * d) * inverse);
}
#endif

#ifndef PORTER_COMPLEX_PORTER_CABS
#define PORTER_COMPLEX_PORTER_CABS
__host__ __device__ static inline double porter_cabs(hipDoubleComplex z) { return hypot(z.x, z.y); }
#endif

#ifndef PORTER_COMPLEX_PORTER_CDIV
#define PORTER_COMPLEX_PORTER_CDIV
__host__ __device__ static inline hipDoubleComplex porter_cdiv(hipDoubleComplex p, hipDoubleComplex q) {
  const double scale = 1 / (fabs(q.x) + fabs(q.y));
  const double a = p.x * scale, b = p.y * scale, c = q.x * scale, d = q.y * scale;
  const double inverse = 1 / (c * c + d * d);
  return make_hipDoubleComplex((a * c + b * d) * inverse, (b * c - a * d) * inverse);
}
#endif
