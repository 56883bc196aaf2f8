// Each part builds with nvcc, and clang refuses it when it is only renamed.
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <stdbool.h>

#include <map>
#include <utility>

typedef float3 Point;

template <class T> struct View {
  __device__ View(T* data) : data(data) {}
  T* data;
};

template <class T> struct Buffer {
  using Viewed = View<T>;
  operator Viewed() const { return Viewed(data); }
  T* data;
};

struct Wide : uint2 {
  __host__ __device__ Wide(unsigned long long n) { x = n, y = n >> 32; }
  __host__ __device__ operator unsigned long long() const { return (unsigned long long)y << 32 | x; }
  __host__ __device__ int operator-(const Wide&) const { return 7; }
};

int on_host(int x) { return x + 1; }
__host__ __device__ int either(int x) { return x > 0 ? x : on_host(x); }

template <class T> struct Name;
template <> struct Name<CUresult> { static int of() { return 1; } };
template <> struct Name<cudaError_t> { static int of() { return 1; } };

template <class T> T nothing() { return T(); }
#define AT(p, n) ((p) + (n))

__global__ void work(View<int> out, half h, long long wide) {
  extern __shared__ int first;
  extern __shared__ int sized[2];
  _Pragma("unroll") first = 2;
  sized[0] = 3;
  if (out.data > 0) out.data[0] = first + sized[0];
  __nv_bfloat16 b = (__nv_bfloat16)h;
  out.data[1] = __half2float(static_cast<half>(b));
  b = wide;
  out.data[2] = __bfloat162float(b);
}

int main() {
  auto allocate = &cuMemAllocManaged;
  CUdeviceptr memory;
  cudaFree(0);
  allocate(&memory, 16, CU_MEM_ATTACH_GLOBAL);
  int* out = (int*)memory;
  work<<<1, 1>>>(Buffer<int>{out}, __float2half(3), 1 << 20);
  cudaDeviceSynchronize();
  if (out[0] != 5 || out[1] != 3 || out[2] != 1 << 20) return 1;

  CUDA_MEMCPY2D copy = {};
  copy.srcDevice = AT(memory, 4);
  copy.dstDevice = copy.srcDevice + 4;
  if ((int*)copy.dstDevice != out + 2 || (size_t)(nothing<CUdeviceptr>() + 4) != 4) return 2;

  std::pair<int, float4> pair{1, {2}};
  std::map<int, Point> points{{1, {2}}};
  if (pair.second.y != 0 || points[1].x != 2 || points[1].z != 0) return 3;

  Wide low(0xffffffff);
  if (low + 1 != 1ull << 32 || (low ^ low) != 0 || (1 | low) != low || low - low != 7) return 4;
  _Bool is_busy = cudaGetLastError() == cudaErrorDevicesUnavailable;
  if (is_busy || cudaErrorDevicesUnavailable == cudaErrorNotPermitted) return 5;
  return either(0) != Name<CUresult>::of();
}
