// Each part builds with nvcc, and clang refuses it when it is only renamed.
#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#include <stdbool.h>

#include <map>
#include <utility>
#include "porter_support/bf16.h"
#include "porter_support/language.h"
#include "porter_support/vectors.h"

typedef float3 Point;

template <class T> struct View {
  __host__ __device__ View(T* data) : data(data) {}
  T* data;
};

template <class T> struct Buffer {
  using Viewed = View<T>;
  operator Viewed() const { return Viewed(data); }
  T* data;
};

struct Wide : uint2 { PORTER_AS_NUMBER(Wide, unsigned long long)
  __host__ __device__ Wide(unsigned long long n) { x = n, y = n >> 32; }
  __host__ __device__ operator unsigned long long() const { return (unsigned long long)y << 32 | x; }
  __host__ __device__ int operator-(const Wide&) const { return 7; }
};

int on_host(int x) { return x + 1; }
PORTER_INLINE_ON_DEVICE __host__ __device__ int either(int x) { return x > 0 ? x : on_host(x); }

template <class T> struct Name;
#if 0  // In HIP, the other Name takes the same types.
template <> struct Name<hipError_t> { static int of() { return 1; } };
#endif
template <> struct Name<hipError_t> { static int of() { return 1; } };

template <class T> T nothing() { return T(); }
#define AT(p, n) ((p) + (n))

__global__ void work(View<int> out, half h, long long wide) {
  __shared__ int first;
  __shared__ int sized[2];
   first = 2;
  sized[0] = 3;
  if (out.data > (void*)0) out.data[0] = first + sized[0];
  __hip_bfloat16 b = (__hip_bfloat16)float(h);
  out.data[1] = __half2float(static_cast<half>(float(b)));
  b = porter::ll2bfloat16_rn(wide);
  out.data[2] = __bfloat162float(b);
}

int main() {
  auto allocate = static_cast<hipError_t (*)(void**, size_t, unsigned)>(hipMallocManaged);
  hipDeviceptr_t memory;
  hipFree(0);
  allocate(&memory, 16, hipMemAttachGlobal);
  int* out = (int*)memory;
  work<<<1, 1>>>(Buffer<int>{out}, __float2half(3), 1 << 20);
  hipDeviceSynchronize();
  if (out[0] != 5 || out[1] != 3 || out[2] != 1 << 20) return 1;

  hip_Memcpy2D copy = {};
  copy.srcDevice = AT(static_cast<char*>(memory), 4);
  copy.dstDevice = static_cast<char*>(copy.srcDevice) + 4;
  if ((int*)copy.dstDevice != out + 2 || (size_t)(static_cast<char*>(nothing<hipDeviceptr_t>()) + 4) != 4) return 2;

  std::pair<int, float4> pair{1, {2, 0, 0, 0}};
  std::map<int, Point> points{{1, {2, 0, 0}}};
  if (pair.second.y != 0 || points[1].x != 2 || points[1].z != 0) return 3;

  Wide low(0xffffffff);
  if (low + 1 != 1ull << 32 || (low ^ low) != 0 || (1 | low) != low || low - low != 7) return 4;
  _Bool is_busy = hipGetLastError() == (hipError_t)1275 /* was cudaErrorDevicesUnavailable */;
  if (is_busy || (hipError_t)1275 /* was cudaErrorDevicesUnavailable */ == (hipError_t)1331 /* was cudaErrorNotPermitted */) return 5;
  return either(0) != Name<hipError_t>::of();
}
