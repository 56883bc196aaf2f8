#include <hip/hip_runtime.h>
#include <cstdio>

#define HAS_REDUX ((__HIP_DEVICE_COMPILE__ * 900 /* was __CUDA_ARCH__ */) >= 800)

#if 1 /* was !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600 */
#else /* porter: not taken on AMD */
__device__ double atomicAdd(double* address, double value) {
  unsigned long long* bits = (unsigned long long*)address;
  unsigned long long old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __double_as_longlong(value + __longlong_as_double(assumed)));
  } while (assumed != old);
  return __longlong_as_double(old);
}
#endif

__host__ __device__ int slot() {
#ifdef __HIP_DEVICE_COMPILE__
  return threadIdx.x;
#else
  return 0;
#endif
}

__global__ void total(const double* in, double* sum) {
#if defined(__HIP_DEVICE_COMPILE__) /* was __CUDA_ARCH__ >= 600 */
  atomicAdd(sum, in[slot()]);
#endif
}

__global__ void generation(int* out) {
#if HAS_REDUX && !defined(SLOW)
  *out = 900 /* was __CUDA_ARCH__ */;
#else
  *out = 0;
#endif
}

hipError_t borrow(void** p, size_t bytes, hipStream_t stream) {
#if 1 /* was CUDART_VERSION >= 11020 */
  return hipMallocAsync(p, bytes, stream);
#else /* porter: not taken on AMD */
  return cudaMalloc(p, bytes);
#endif
}

bool isAmpere(int device) {
  hipDeviceProp_t prop;
  hipGetDeviceProperties(&prop, device);
  printf("%d.%d\n", prop.major, prop.minor);
  return prop.major >= 8;
}
