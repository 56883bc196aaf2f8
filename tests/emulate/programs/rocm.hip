// Where an AMD GPU and its runtime differ from this machine. The expected values are worked out
// from the instructions that clang emits for gfx942, and from the source of ROCm's runtime.
#include <cmath>
#include <cstring>

#include "check.h"

__global__ void shifts(u64* out, int n) {
  typedef unsigned pair __attribute__((ext_vector_type(2)));
  out[0] = 1u << (n + 1), out[1] = -64 >> (n + 2), out[2] = 1ull << (2 * n + 3);
  *(pair*)(out + 3) = pair{1, 1} << pair{unsigned(n), unsigned(n + 4)};
}

__global__ void converts(long long* out, float one, float nan) {
  const _Float16 large = 60000 * one;
  out[0] = (unsigned char)(-3.5f * one), out[1] = (unsigned short)(-5 * one), out[2] = (short)(4e4f * one);
  out[3] = (short)large, out[4] = (long long)nan, out[5] = (long long)(-1e30f * one);
  out[6] = (u64)(-5.f * one), out[7] = (long long)(1e30 * one), out[8] = (long long)(-7e9f * one);
}

__global__ void fuses(float* out, float a, float c, _Float16 h, _Float16 g) {
  const float product = a * a;
  out[0] = product, out[1] = product - c, out[2] = h * h - g;
}

__global__ void underflows(float* out, float tiny) { out[0] = tiny * 0.25f, out[1] = out[2] > 0; }
__global__ void divides(float* out, float a, float b) { *out = a / b; }

__global__ void follows_an_int(u64* out) {
  __shared__ int counter;
  extern __shared__ char bytes[];
  *out = (size_t)bytes % 16 + 0 * atomicAdd(&counter, 1);
}

__global__ void declares_alignment(u64* out) {
  __shared__ int counter;
  extern __shared__ double doubles[];
  volatile size_t address = (size_t)doubles;
  *out = address % 16 + 0 * atomicAdd(&counter, 1);
}

__device__ void store_five(u64* out) { *out = 5; }
__device__ void (*action)(u64*) = store_five;
__global__ void calls_by_pointer(u64* out) { action(out); }

__constant__ int symbol;
__global__ void reads(int* out) { *out = symbol; }

int main() {
  u64* words = managed<u64>(16);
  float* floats = managed<float>(4);
  shifts<<<1, 1>>>(words, 32);
  expect("shift counts", words, 4, [](int i) { return (u64[]){2, u64(-16), 8, 16ull << 32 | 1}[i]; });
  converts<<<1, 1>>>((long long*)words, 1, NAN);
  const long long converted[] = {253, 0, -25536, 32767, 0, 1ll << 32, 0xffffffff, 0x7fffffffll << 32, -7000000000};
  expect("conversions", (long long*)words, 9, [&](int i) { return converted[i]; });
  fuses<<<1, 1>>>(floats, 1 + 0x1p-12f, 1 + 0x1p-11f, 1 + 0x1p-6f, 1 + 0x1p-5f);
  report("fused products", floats[1] == 0x1p-24f && floats[2] == 0x1p-12f);
  floats[2] = 0x1p-130f;
  underflows<<<1, 1>>>(floats, 0x1p-126f);
  report("denormals", floats[0] == (FAST ? 0 : 0x1p-128f) && floats[1] == !FAST);
  divides<<<1, 1>>>(floats, 41, 41);
  report("division", floats[0] == (FAST ? 1 - 0x1p-24f : 1));
  follows_an_int<<<1, 1, 8>>>(words), declares_alignment<<<1, 1, 8>>>(words + 1);
  report("dynamic shared memory", words[0] == 4 && words[1] == 8);
  calls_by_pointer<<<1, 1>>>(words);
  report("a call with no result, by pointer", *words == 5);

  int value = 1, blocks;
  report("symbol copies", hipMemcpyToSymbol((void*)&symbol, &value, 4, 0, hipMemcpyDefault) == hipErrorInvalidMemcpyDirection &&
                              hipMemcpyFromSymbolAsync(&value, (void*)&symbol, 4, 0, hipMemcpyDefault) == hipErrorInvalidMemcpyDirection);
  hipDeviceSynchronize();
  report("the last error", (hipGetLastError() == hipSuccess) == (HIP_VERSION_MAJOR < 7));
  void *empty, *arguments[] = {&words};
  report("no bytes", hipMallocManaged(&empty, 0) && hipMemPrefetchAsync(words, 0, 0) && !hipMemPrefetchAsync(words, 8, 0));
  hipStream_t stream;
  hipStreamCreate(&stream), hipStreamDestroy(stream);
  report("destroyed streams", hipStreamSynchronize(stream) == hipErrorContextIsDestroyed && hipStreamDestroy(stream) &&
                                  hipLaunchKernel((void*)reads, 1, 1, arguments, 0, stream));
  size_t stack;
  report("limits", !hipDeviceGetLimit(&stack, hipLimitStackSize) && stack == 1024 && hipDeviceSetLimit(hipLimitStackSize, 1 << 17) &&
                       hipDeviceSetLimit(hipLimitPrintfFifoSize, 1 << 20) == hipErrorUnsupportedLimit);
  hipDeviceProp_t device;
  hipGetDeviceProperties(&device, 0);
  hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reads, 256, 0);
  auto cooperate = [&](int grid) { return hipLaunchCooperativeKernel((void*)reads, grid, 256, arguments, 0, 0); };
  blocks *= device.multiProcessorCount;
  report("cooperative grids", !cooperate(blocks) && cooperate(blocks + 1) == hipErrorCooperativeLaunchTooLarge);
  hipFuncAttributes attributes;
  hipFuncGetAttributes(&attributes, (void*)reads);
  report("properties", device.maxBlocksPerMultiProcessor == 2 && attributes.binaryVersion == 94 && attributes.numRegs > 0);
}
