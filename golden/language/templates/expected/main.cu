#include <hip/hip_runtime.h>
// nvcc reads these templates rightly, and clang needs help with each.
struct Field {
  using Value = float;
  template <class T> static __device__ T twice(T x) { return 2 * x; }
};

template <class F> __global__ void fill(float* out) { *out = F::twice(1) + typename F::Value(); }

#if defined(__HIPCC__) && defined(__HIP_DEVICE_COMPILE__)
#define ANYWHERE __device__
#else
#define ANYWHERE
#endif
#ifdef __HIPCC__
#undef ANYWHERE
#define ANYWHERE __host__ __device__
#endif
ANYWHERE inline float zero() { return 0; }

struct Grid {};

template <class T> int refine(Grid grid, T level) { return criterion(grid, level); }
extern template int refine<float>(Grid grid, float level);

template <class T> int criterion(Grid, T level) { return level > 1; }

template <class T> __host__ __device__ T blend(T a, T b);
template <class T> __host__ __device__ T blend(T a, T b) { return (a + b) / 2; }
template __host__ __device__ float blend(float a, float b);

template <class T> __global__ void clear(Grid, T* out);
template <class T> void start(T* out) {
  fill<Field><<<1, 1>>>(out);
  clear<<<1, 1>>>(Grid(), out);
}

template <class T> __global__ void clear(Grid, T* out) { *out = blend(*out, zero()); }
template void start(float* out);
template int refine<float>(Grid grid, float level);
