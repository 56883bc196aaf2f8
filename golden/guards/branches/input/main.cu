#include <cstdio>

#define HAS_REDUX (__CUDA_ARCH__ >= 800)

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
#else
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
#ifdef __CUDA_ARCH__
  return threadIdx.x;
#else
  return 0;
#endif
}

__global__ void total(const double* in, double* sum) {
#if __CUDA_ARCH__ >= 600
  atomicAdd(sum, in[slot()]);
#endif
}

__global__ void generation(int* out) {
#if HAS_REDUX && !defined(SLOW)
  *out = __CUDA_ARCH__;
#else
  *out = 0;
#endif
}

cudaError_t borrow(void** p, size_t bytes, cudaStream_t stream) {
#if CUDART_VERSION >= 11020
  return cudaMallocAsync(p, bytes, stream);
#else
  return cudaMalloc(p, bytes);
#endif
}

bool isAmpere(int device) {
  cudaDeviceProp prop;
  cudaGetDeviceProperties(&prop, device);
  printf("%d.%d\n", prop.major, prop.minor);
  return prop.major >= 8;
}
