// Applies each case to operands read from a file, and writes the results' bits to another.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cstdio>

typedef unsigned long long Bits;

template <class To, class From>
__device__ To as(From from) {
  To to;
  memset((void*)&to, 0, sizeof to);
  memcpy((void*)&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

__device__ Bits with_flags(unsigned value, const bool* flag) {
  return value | Bits(flag[0] + 2 * flag[1]) << 32;
}

#define OPERANDS(T)                                                \
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;        \
  const T a = as<T>(in[3 * thread]), b = as<T>(in[3 * thread + 1]), c = as<T>(in[3 * thread + 2]);
#define CASE(number, call)                           \
  {                                                  \
    bool flag[2] = {};                               \
    out[number * COUNT + thread] = as<Bits>(call);   \
  }

// KERNELS

int main(int, char** paths) {
  Bits *in, *out;
  cudaMallocManaged(&in, TYPES * COUNT * 3 * sizeof(Bits));
  cudaMallocManaged(&out, CASES * COUNT * sizeof(Bits));
  if (!fread(in, TYPES * COUNT * 3 * sizeof(Bits), 1, fopen(paths[1], "rb"))) return 1;
  // LAUNCHES
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  FILE* results = fopen(paths[2], "wb");
  return !fwrite(out, CASES * COUNT * sizeof(Bits), 1, results) || fclose(results);
}
