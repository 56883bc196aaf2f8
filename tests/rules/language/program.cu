// Each check holds under nvcc. Renaming alone leaves it uncompilable or wrong.
#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cuComplex.h>
#include <type_traits>

#define CHECK(...) do { if (!(__VA_ARGS__)) printf("FAIL line %d\n", __LINE__); } while (0)
#define SAME(e, type) static_assert(std::is_same<decltype(e), type>::value, #e)
#define DEFINE_HALVING(T) __host__ __device__ void operator/=(T& a, T b) { a.x /= 2 * b.x; }

typedef cuDoubleComplex Complex;
__host__ __device__ Complex operator*(Complex a, Complex b) { return cuCmul(a, b); }
__host__ __device__ void operator*=(Complex& a, const Complex& b) { a = a * b; }
__host__ __device__ float operator*(const float3& a, const float3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__host__ __device__ float3 operator-(const float3& a) { return make_float3(-a.x, a.y, a.z); }
__host__ __device__ float2 operator-(float2 a) { return make_float2(-a.x, a.y); }
DEFINE_HALVING(int2)

__device__ unsigned flat(uint3 i) { return i.x + 8 * i.y; }

__host__ __device__ void everywhere(int negative, unsigned one, size_t big) {
  Complex i = make_cuDoubleComplex(0, 1), z = i;
  z *= i;
  CHECK(z.x == -1 && z.y == 0);
  float3 v = {1, 2};
  CHECK(v * v == 5.0f && (-v).y == 2 && (-make_float2(1, 2)).y == 2);
  int2 p = {8, 8};
  p /= make_int2(2, 2);
  CHECK(p.x == 2 && p.y == 8);
  float4 first{1.5f}, zero = {0}, named = {.y = 2, .w = 4}, copy{first};
  float2 rows[2] = {1, 2, 3};
  struct int4 tagged = {7};
  CHECK(first.y == 0 && zero.w == 0 && copy.x == 1.5f && tagged.y == 0 && rows[1].x == 3);
  CHECK(named.x == 0 && named.w == 4 && named.y == 2);
  CHECK(min(negative, one) == 1 && max(big, big + 1) == big + 1 && max(0.25f, 0.5f) == 0.5f);
  SAME(min(negative, one), unsigned);
  SAME(max(1.0f, 2.0), double);
  SAME(rsqrt(4.0f), float);
  SAME(sqrt(4.0f), float);
  CHECK(fabs(rsqrtf(4.0f) - 0.5f) < 1e-6 && !isnan(1.0f));
}

struct __builtin_align__(16) Counter {
  int count = 5;
  __device__ int twice() const;
};
int Counter::twice() const { return 2 * count; }
int later(int);
__host__ __device__ int later(int x) { return x + 1; }
template <int A, int B> struct Product { static constexpr int value = A * B; };

__global__ void __launch_bounds__(Product<16, 16>::value, 2) kernel() {
  __shared__ Counter counters[2];
  __device__ __shared__ int flag;
  counters[threadIdx.x].count = flag = 3;
#pragma unroll
  __syncthreads();
  CHECK(counters[1 - threadIdx.x].twice() == 6 && later(flag) == 4 && sizeof(counters) == 32);
  register int negative = -1;
  everywhere(negative, 1, size_t(1) << 60);
  uint3 index = threadIdx;
  dim3 size = blockDim;
  CHECK(flat(threadIdx) == index.x && size.x == 2);
}

using namespace std;

bool near(double a, double b) { return fabs(a - b) <= 1e-13 * fabs(b); }

int main() {
  everywhere(-1, 1, size_t(1) << 60);
  CHECK(min(0.5, 0.75) == 0.5 && std::min(1, 2) == 1);
  CHECK(sinpi(3.0) == 0 && cospi(0.5) == 0 && near(sinpi(1.25), -sqrt(0.5)) && near(rcbrt(8.0), 0.5));
  CHECK(near(erfinv(0.5), 0.47693627620446987) && near(erfinv(-1e-20), -8.8622692545275801e-21));
  CHECK(near(erfc(erfcinv(1e-5)), 1e-5) && near(normcdfinv(0.975), 1.959963984540054));
  CHECK(near(normcdf(1.0), 0.84134474606854293) && near(erfcx(30.0), 0.018795888861416751));
  int blocks = later(0);
  dim3 grid{blocks};
  kernel<<<grid, 2>>>();
  cudaDeviceSynchronize();
  printf("done %"PRIu64"\n", uint64_t(1));
}
