// Memory, symbols, streams, arguments and printf. Built with second.hip and plain.c.
#include <cstring>
#include <thread>
#include <vector>

#include "check.h"

extern "C" int from_c(void);
int from_second_file();

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int total;
__managed__ int both_sides = 5;
static __device__ int same_name = 1;  // second.hip has its own

static __global__ void read_own(int* out) { *out = same_name; }
__global__ void use_symbols() { total = table[1] + table[3] + both_sides++; }

struct Mixed {
  char c;
  double d;
  short s[3];
};
struct Empty {};

__global__ void arguments(double* out, bool b, Empty, signed char c, Mixed m, float4 v, unsigned short u) {
  m.s[threadIdx.x] += 1;  // each thread has a copy
  out[threadIdx.x] = b + c + m.c + m.d + m.s[0] + m.s[1] + v.w + u;
}

__global__ void reverse(int* values) {
  __shared__ int fixed[64];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = values[threadIdx.x];
  dynamic[threadIdx.x] = 1000;
  __syncthreads();
  values[threadIdx.x] = fixed[63 - threadIdx.x] + dynamic[63 - threadIdx.x];
}

__global__ void unwritten_shared(int* out) {
  extern __shared__ int dynamic[];
  out[blockIdx.x] = dynamic[0];
  dynamic[0] = 0;
}

__global__ void positions(int* out) {
  int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[block * 6 + thread] = block * 6 + thread;
}

struct Shape {
  __device__ virtual int sides() = 0;
};
struct Square : Shape {
  __device__ int sides() override { return 4; }
};
__global__ void create(Shape** shape) { *shape = new Square; }
__global__ void ask(Shape** shape, int* out) { *out = (*shape)->sides(), free(*shape); }

__global__ void __launch_bounds__(64) bounded() {}
__global__ void print(const char* text) { printf("[%5d|%-4s|%.2f|%llx|%c|%*d|%%|@addrspace(3)]\n", -42, text, 2.5f, 1ull << 40, 'z', 3, 7); }

int main(int argc, char** argv) {
  int *values = managed<int>(256), number = 20;

  hipMemcpyToSymbol(table, &number, sizeof number, sizeof(int));
  both_sides = 100;
  use_symbols<<<1, 1>>>();
  hipMemcpyFromSymbol(&number, total, sizeof number);
  report("symbols", number == 124 && both_sides == 101);
  report("symbol bounds", hipMemcpyToSymbol(total, values, 8) == hipErrorInvalidValue && hipGetLastError() && !hipGetLastError());

  read_own<<<1, 1>>>(values);
  report("several files", *values == 1 && from_second_file() == 2 && from_c() == 3);

  double* sums = managed<double>(2);
  arguments<<<1, 2>>>(sums, true, {}, -3, {10, 0.5, {100, 200}}, make_float4(0, 0, 0, 0.25f), 60000);
  expect("arguments", sums, 2, [](int) { return 60309.75; });

  for (int i = 0; i < 64; i++) values[i] = i;
  reverse<<<1, 64, 64 * sizeof(int)>>>(values);
  expect("shared memory", values, 64, [](int i) { return 1063 - i; });

  unwritten_shared<<<2, 1, sizeof(int)>>>(values);
  report("fresh memory holds junk", values[0] && values[1] && *managed<int>(1));

  positions<<<dim3(2, 3, 4), dim3(1, 2, 3)>>>(values);
  expect("3-D grid", values, 144, [](int i) { return i; });

  Shape** shape = managed<Shape*>(1);
  create<<<1, 1>>>(shape);
  ask<<<1, 1>>>(shape, values);
  report("device heap and virtual calls", *values == 4);

  char *pitched, *pinned;
  size_t pitch;
  hipMallocPitch(&pitched, &pitch, 3, 2);
  hipHostMalloc(&pinned, 7);
  hipMemcpy2D(pitched, pitch, "abcdef", 3, 3, 2, hipMemcpyHostToDevice);
  hipMemset2D(pitched + 1, pitch, '-', 1, 2);
  hipMemcpy2D(pinned, 3, pitched, pitch, 3, 2, hipMemcpyDeviceToHost);
  report("2-D copies", pitch > 3 && memcmp(pinned, "a-cd-f", 6) == 0);
  report("copy bounds", hipMemcpy(pinned, values, 8, hipMemcpyDefault) == hipErrorInvalidValue);
  report("double free", hipFree(pitched) == hipSuccess && hipFree(pitched) == hipErrorInvalidValue);

  hipStream_t stream;
  hipEvent_t start, stop;
  float elapsed = -1;
  hipStreamCreate(&stream), hipEventCreate(&start), hipEventCreate(&stop);
  hipEventRecord(start, stream);
  hipMemsetAsync(values, 0, 8, stream);
  read_own<<<1, 1, 0, stream>>>(values);
  hipLaunchHostFunc(stream, [](void* data) { ++*static_cast<int*>(data); }, values);
  hipEventRecord(stop, stream);
  hipEventSynchronize(stop);
  hipEventElapsedTime(&elapsed, start, stop);
  report("streams and events", values[0] == 2 && values[1] == 0 && elapsed >= 0);

  std::vector<std::thread> threads;
  for (int i = 0; i < 256; i++) values[i] = i;
  for (int i = 0; i < 4; i++) threads.emplace_back([=] { reverse<<<1, 64, 256>>>(values + 64 * i); });
  for (auto& thread : threads) thread.join();
  expect("host threads", values, 256, [](int i) { return 1000 + (i ^ 63); });

  bounded<<<1, 65>>>();
  report("launch bounds", hipGetLastError() == hipErrorLaunchFailure);
  reverse<<<1, 64, 65536>>>(values);
  report("shared memory limit", hipGetLastError() == hipErrorInvalidValue);

  hipDeviceProp_t device;
  hipGetDeviceProperties(&device, 0);
  printf("%s %d.%d %d lanes\n", device.gcnArchName, device.major, device.minor, device.warpSize);
  print<<<1, 1>>>(strcpy(pinned, "hi"));
  printf("%d", GREETING);
  for (int i = 1; i < argc; i++) printf(" <%s>", argv[i]);
  printf(" %c\n", getchar());
  return 7;
}
