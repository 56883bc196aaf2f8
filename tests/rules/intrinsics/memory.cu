// Checks itself: cache hints, address spaces and atomics. Prints the line of each failure.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cstdio>
#include <cstring>

#define CHECK(test) if (!(test)) atomicMax(&state->failed, __LINE__)

struct State {
  int failed, sum, least, bits;
  unsigned up, down, turns;
  alignas(4) __half halves[2];
  __nv_bfloat16 brains[2];
  __half2 half_pair;
  __nv_bfloat162 brain_pair;
  float2 two;
  float4 four;
  long long ored, anded, xored;
  unsigned short shorts[2];
  alignas(16) unsigned char bytes[11][16];
};

template <class T>
__device__ void copies(State* state) {
  auto row = [&](int i) { return reinterpret_cast<T*>(state->bytes[i]); };
  for (int i = 0; i < 11; i++)
    for (int j = 0; j < 16; j++) state->bytes[i][j] = i ? 0 : j + 1;
  *row(1) = __ldca(row(0));
  *row(2) = __ldcg(row(0));
  *row(3) = __ldcs(row(0));
  *row(4) = __ldlu(row(0));
  *row(5) = __ldcv(row(0));
  *row(6) = __ldg(row(0));
  __stwb(row(7), *row(0));
  __stcg(row(8), *row(0));
  __stcs(row(9), *row(0));
  __stwt(row(10), *row(0));
  for (int i = 1; i < 11; i++)
    for (int j = 0; j < 16; j++) CHECK(state->bytes[i][j] == (j < sizeof(T) ? j + 1 : 0));
}

template <class... T>
__device__ void all_copies(State* state) {
  const int order[] = {(copies<T>(state), 0)...};
}

// An overload of the project's own must not hide CUDA's.
struct Cell { int value; };
__device__ int __ldlu(const Cell* cell) { return -cell->value; }

// HIP has this one too, and the project's must be the one that runs.
static __device__ void atomicMax(float* address, float value);
static __device__ void atomicMax(float* address, float value) { *address = fabsf(value); }

__global__ void alone(State* state, const __grid_constant__ Cell cell) {
  all_copies<char, short, float, double, uchar2, ushort4, float4, longlong2, __half, __half2,
             __nv_bfloat16, __nv_bfloat162>(state);
  CHECK(__ldlu(&cell) == -7);

  __shared__ int shared[4];
  CHECK(__isShared(shared) && !__isGlobal(shared) && !__isLocal(shared));
  CHECK(__isGlobal(state) && !__isShared(state));
  CHECK(__cvta_generic_to_shared(shared + 3) - __cvta_generic_to_shared(shared) == 12);
  CHECK(__cvta_global_to_generic(__cvta_generic_to_global(state)) == state);
  __nanosleep(100);

  float sine, cosine;
  sincospi(0.5f * cell.value, &sine, &cosine);
  CHECK(sine == -1 && cosine == 0);
  sincos(0.f * cell.value, &sine, &cosine);
  CHECK(sine == 0 && cosine == 1);

  atomicMax(&sine, -3.f);
  CHECK(sine == 3);

  // (1 + 2^-12)^2 - (1 + 2^-11) is 0 if the product is rounded, and 2^-24 if it is fused.
  const float x = 1 + (cell.value - 6) / 4096.f;
  CHECK(__fadd_rn(__fmul_rn(x, x), -(1 + 1 / 2048.f)) == 0);
  if (cell.value != 7) __trap();
}

__global__ void together(State* state) {
  const int i = threadIdx.x;
  atomicAdd(&state->halves[i % 2], __float2half(1 + i % 2));
  atomicAdd(&state->brains[i % 2], __float2bfloat16_rn(1 + i % 2));
  atomicAdd(&state->half_pair, __floats2half2_rn(1, -2));
  atomicAdd(&state->brain_pair, make_bfloat162(__float2bfloat16(1), __float2bfloat16(-2)));
#if __CUDA_ARCH__ >= 900
  atomicAdd(&state->two, make_float2(1, 2));
  atomicAdd_block(&state->four, make_float4(1, 2, 3, 4));
#endif
  atomicOr(&state->ored, 1ll << i % 64);
  atomicAnd_system(&state->anded, ~(1ll << i % 63));
  atomicXor_block(&state->xored, 1ll << i % 64);
  atomicInc_system(&state->up, 9u);
  atomicDec_system(&state->down, 9u);
  unsigned short seen = 0, old;
  while ((old = atomicCAS(&state->shorts[1], seen, (unsigned short)(seen + 1))) != seen) seen = old;
  atomicAdd_block(&state->sum, i);
  __nv_atomic_min(&state->least, -i, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_fetch_or(&state->bits, 1 << i % 8, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_BLOCK);
  unsigned turn = __nv_atomic_load_n(&state->turns, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_SYSTEM);
  while (!__nv_atomic_compare_exchange_n(&state->turns, &turn, turn + 1, false, __NV_ATOMIC_RELAXED,
                                         __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE)) {}
  __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_DEVICE);
}

__global__ void after_returns(State* state) {
  const int i = threadIdx.x;
  if (i < 2 || i >= 70) return;
  const int votes[] = {__syncthreads_count(i & 1), __syncthreads_or(i == 69), __syncthreads_and(i > 2)};
  const int old[] = {syncthreads_count(i > 9), syncthreads_or(i == 70), syncthreads_and(i > 1)};
  CHECK(votes[0] == 34 && votes[1] && !votes[2] && old[0] == 60 && !old[1] && old[2]);
}

__global__ void judge(State* state) {
  CHECK(__half2float(state->halves[0]) == 48 && __half2float(state->halves[1]) == 96);
  CHECK(__bfloat162float(state->brains[0]) == 48 && __bfloat162float(state->brains[1]) == 96);
  CHECK(__low2float(state->half_pair) == 96 && __high2float(state->half_pair) == -192);
  CHECK(__low2float(state->brain_pair) == 96 && __high2float(state->brain_pair) == -192);
  CHECK(state->two.x == 96 && state->two.y == 192 && state->four.x == 96 && state->four.w == 384);
  CHECK(state->ored == -1 && state->anded == -0x7fffffffffffffff - 1 && state->xored == -0x100000000);
  CHECK(state->up == 6 && state->down == 4);
  CHECK(state->shorts[0] == 0 && state->shorts[1] == 96);
  CHECK(state->sum == 95 * 48 && state->least == -95 && state->bits == 255 && state->turns == 96);
}

int main() {
  State* state;
  cudaMallocManaged(&state, sizeof(State));
  memset((void*)state, 0, sizeof(State));
  state->anded = -1;
  alone<<<1, 1>>>(state, Cell{7});
  together<<<1, 96>>>(state);
  after_returns<<<1, 192>>>(state);
  judge<<<1, 1>>>(state);
  const bool ran = cudaDeviceSynchronize() == cudaSuccess;
  if (state->failed) printf("line %d\n", state->failed);
  puts(ran && !state->failed ? "PASS" : "FAIL");
}
