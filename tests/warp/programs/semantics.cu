// Every intrinsic against a scalar model of the PTX manual, in a block of three warps.
#include <cuda_runtime.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <type_traits>

constexpr int T = 96;
int failures = 0;
void expect(const char* name, int thread, bool ok) {
  if (!ok && failures++ < 10) printf("%s is wrong in thread %d\n", name, thread);
}

// The lane that PTX's shfl reads. Modes: idx, up, down, bfly.
int sourceLane(int mode, int lane, int b, int width) {
  int segment = (32 - width) & 31, clamp = mode == 1 ? 0 : 31;
  int highest = (lane & segment) | (clamp & ~segment), lowest = lane & segment;
  b &= 31;
  int j = mode == 0 ? lowest | (b & ~segment) : mode == 1 ? lane - b : mode == 2 ? lane + b : lane ^ b;
  return (mode == 1 ? j >= highest : j <= highest) ? j : lane;
}

template <class Operand> __device__ int4 allModes(Operand b, int width) {
  int v = threadIdx.x;
  return make_int4(__shfl_sync(~0u, v, b, width), __shfl_up_sync(~0u, v, b, width),
                   __shfl_down_sync(~0u, v, b, width), __shfl_xor_sync(~0u, v, b, width));
}
__global__ void shuffles(int b, int width, int4* out) {
  out[threadIdx.x] = allModes(b, width);
  out[T + threadIdx.x] = allModes(b + threadIdx.x, 32);
  out[2 * T + threadIdx.x] = allModes(35, 32);
}

struct Metres { float value; __device__ operator float() const { return value; } };
enum Colour { red, green };
__device__ float2 __shfl_xor_sync(unsigned mask, float2 v, int bits) {
  return make_float2(__shfl_xor_sync(mask, v.x, bits), __shfl_xor_sync(mask, v.y, bits));
}
#define GIVES(v, type) static_assert(std::is_same<decltype(__shfl_sync(0, v, 0)), type>::value, "")

__global__ void types(int* ok) {
  const int t = threadIdx.x, u = t ^ 5;
  GIVES(short(), int); GIVES('c', int); GIVES(true, int); GIVES(green, int); GIVES(Metres(), float);
  GIVES(1L, long); GIVES(sizeof(int), size_t); GIVES(1ull, unsigned long long); GIVES(__half(), __half);
  int unset;
  if (t % 32 == 3) unset = t;
  __half2 pair = __shfl_xor_sync(~0u, __floats2half2_rn(t, -t), 5);
  bool good = __shfl_xor_sync(~0u, (signed char)-t, 5) == -u;
  good &= __shfl_xor_sync(~0u, 0x100000001ull * t, 5) == 0x100000001ull * u;
  good &= __shfl_xor_sync(~0u, t / 3.0, 5) == u / 3.0;
  good &= __shfl_xor_sync(~0u, Metres{t * 0.5f}, 5) == u * 0.5f;
  good &= __half2float(__shfl_xor_sync(~0u, __float2half(t), 5)) == u;
  good &= __bfloat162float(__shfl_xor_sync(~0u, __float2bfloat16(t), 5)) == u;
  good &= __shfl_xor_sync(~0u, make_float2(t, 2 * t), 5).y == 2 * u;
  good &= __shfl_sync(~0u, unset, 3) == t / 32 * 32 + 3;
  ok[t] = good && __low2float(pair) == u && __high2float(pair) == -u;
}

// Three groups of lanes use their own masks in one call.
struct Votes { unsigned ballot, same, allSame, sum, bits, active; int any, all, uniform, agree, low, high; };
__host__ __device__ unsigned groupOf(int t) { return 0x49249249u << t % 32 % 3; }
__global__ void groups(const int* in, Votes* out) {
  const int t = threadIdx.x, v = in[t];
  const unsigned mask = groupOf(t);
  Votes& r = out[t];
  r.ballot = __ballot_sync(mask, v & 4);
  r.any = __any_sync(mask, v > 18);
  r.all = __all_sync(mask, v > -19);
  r.uniform = __uni_sync(mask, v > 17);
  r.same = __match_any_sync(mask, (long long)(v % 3) << 40);
  r.allSame = __match_all_sync(mask, t % 32 % 3 ? 0.0f : t & 1 ? 0.0f : -0.0f, &r.agree);
  r.sum = __reduce_add_sync(mask, v);
  r.low = __reduce_min_sync(mask, v);
  r.high = __reduce_max_sync(mask, (unsigned)v);
  r.bits = __reduce_xor_sync(mask, v) + __reduce_and_sync(mask, v | 3) + __reduce_or_sync(mask, v & 48);
  r.active = 0;
  if (v & 1) r.active = __activemask();
}

__device__ int volatileScan(volatile int* s, int t) {
  const int lane = t & 31;
  for (int d = 1; d < 32; d *= 2)
    if (lane >= d) s[t] = s[t - d] + s[t];
  return s[t];
}
__global__ void warpSynchronous(const int* in, int* scan, int* total) {
  __shared__ int s[128];
  const int t = threadIdx.x;
  s[t] = in[t];
  scan[t] = volatileScan(s, t);
  __syncthreads();
  s[t] = in[t];
  __syncthreads();
  if (t < 32) {
    volatile int* v = s;
    v[t] += v[t + 32] + v[t + 64];
    if (t < 16) v[t] += v[t + 16];
    if (t < 8) v[t] += v[t + 8];
    v[t] += v[t + 4]; v[t] += v[t + 2]; v[t] += v[t + 1];
    if (t == 0) *total = v[0];
  }
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  cudaDeviceGetAttribute(&value, which, 0);
  return value;
}

int main() {
  int4* lanes; int *in, *out; Votes* votes;
  cudaMallocManaged(&lanes, 3 * T * sizeof(int4));
  cudaMallocManaged(&in, T * sizeof(int));
  cudaMallocManaged(&out, (T + 1) * sizeof(int));
  cudaMallocManaged(&votes, T * sizeof(Votes));
  for (int t = 0; t < T; t++) in[t] = (t * t * 31 + t * 7) % 41 - 20;

  for (int width : {1, 2, 4, 8, 16, 32, 64})
    for (int b : {0, 1, 3, 8, 17, 31, 32, 33, 63, 64, 100, -1, -7}) {
      shuffles<<<1, T>>>(b, width, lanes);
      cudaDeviceSynchronize();
      for (int i = 0; i < 3 * T; i++) {
        int t = i % T, got[4] = {lanes[i].x, lanes[i].y, lanes[i].z, lanes[i].w};
        for (int mode = 0; mode < 4; mode++) {
          int lane = sourceLane(mode, t % 32, i < T ? b : i < 2 * T ? b + t : 35, i < T ? width : 32);
          expect("shuffle", t, got[mode] == t / 32 * 32 + lane);
        }
      }
    }

  types<<<1, T>>>(out);
  groups<<<1, T>>>(in, votes);
  cudaDeviceSynchronize();
  for (int t = 0; t < T; t++) {
    expect("types", t, out[t]);
    Votes want = {0, 0, t % 32 % 3 ? groupOf(t) : 0, 0, 0, 0, 0, 1, 1, t % 32 % 3 != 0, in[t], in[t]};
    unsigned odd = 0, every = ~0u, some = 0;
    for (int lane = 0; lane < 32; lane++) {
      int v = in[t / 32 * 32 + lane];
      want.active |= unsigned(v & in[t] & 1) << lane;
      if (!(groupOf(t) >> lane & 1)) continue;
      want.ballot |= unsigned((v & 4) != 0) << lane;
      want.same |= unsigned(v % 3 == in[t] % 3) << lane;
      want.any |= v > 18, want.all &= v > -19, want.uniform &= (v > 17) == (in[t] > 17);
      want.sum += v, want.low = std::min(want.low, v), want.high = std::max<unsigned>(want.high, v);
      odd ^= v, every &= v | 3, some |= v & 48;
    }
    want.bits = odd + every + some;
    expect("groups", t, !memcmp(&want, &votes[t], sizeof want));
  }

  warpSynchronous<<<1, T>>>(in, out, out + T);
  cudaDeviceSynchronize();
  for (int t = 0, run = 0; t < T; t++) {
    run = (t % 32 ? run : 0) + in[t];
    out[T] -= in[t];
    expect("volatile scan", t, out[t] == run);
  }
  expect("volatile sum", 0, out[T] == 0);

  cudaDeviceProp properties[1];
  cudaGetDeviceProperties(properties, 0);
  int direct = 0;
  cudaDeviceGetAttribute(&direct, cudaDevAttrWarpSize, 0);
  expect("host", 0, properties[0].warpSize == 32 && direct == 32 && attribute(cudaDevAttrWarpSize) == 32);
  expect("other attributes", 0, attribute(cudaDevAttrMaxThreadsPerBlock) == 1024);
  puts(failures ? "FAIL" : "PASS");
  return failures != 0;
}
