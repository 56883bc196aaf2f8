// ROCm's math library and the GPU's own instructions, against the host's and against known values.
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#include <climits>
#include <cmath>

#include "check.h"

extern "C" __device__ float __ocml_add_rtp_f32(float, float);
extern "C" __device__ float __ocml_mul_rtz_f32(float, float);
extern "C" __device__ double __ocml_fma_rtn_f64(double, double, double);

template <class T, class Function>
__global__ void apply(T* values, Function function) { values[threadIdx.x] = function(values[threadIdx.x]); }

// Arguments of both signs, from 1e-3 up to `largest`.
template <class T, class Function>
void close_to(const char* name, Function function, long double (*reference)(long double), double largest) {
  constexpr int kCount = 512;
  static T *values = managed<T>(kCount), arguments[kCount];
  for (int i = 0; i < kCount; i++)
    values[i] = arguments[i] = (i % 2 ? -1 : 1) * 1e-3 * std::pow(largest * 1e3, i / (kCount - 1.0));
  apply<<<1, kCount>>>(values, function);
  const double tolerance = 8 * std::numeric_limits<T>::epsilon();
  bool close = true;
  for (int i = 0; i < kCount; i++) {
    const T want = reference(arguments[i]);
    close &= std::isnan(want) ? std::isnan(values[i]) : std::fabs(values[i] - want) <= tolerance * std::fabs(want);
  }
  report(name, close);
}

#define MATH(function, largest_float, largest_double)                                               \
  close_to<float>(#function "f", [] __device__(float x) { return function##f(x); }, function##l, largest_float); \
  close_to<double>(#function, [] __device__(double x) { return function(x); }, function##l, largest_double);

long double rsqrtl(long double x) { return 1 / sqrtl(x); }

// `in(x)` is x, but the optimiser does not know it.
template <class T>
__device__ T in(T value) { volatile T hidden = value; return hidden; }

#define IS(expression, ...)                                               \
  apply<<<1, 1>>>(result, [] __device__(double) -> double { return expression; }); \
  expect(#expression, result, 1, [](int) { return __VA_ARGS__; });

template <class T>
__global__ void accumulate(T* sums) {
  atomicAdd(&sums[0], T(threadIdx.x));
  atomicMax(&sums[1], T(threadIdx.x));
}

__global__ void more_atomics(unsigned* words, double* sum, __half2* pair) {
  atomicInc(&words[0], 6);
  for (unsigned old = words[1], seen; (seen = atomicCAS(&words[1], old, old + 2)) != old;) old = seen;
  unsafeAtomicAdd(sum, 0.5);
  unsafeAtomicAdd(pair, __floats2half2_rn(1, 2));
}

template <class T>
void check_atomics(const char* name) {
  T* sums = managed<T>(2);
  sums[0] = sums[1] = 0;
  accumulate<<<3, 100>>>(sums);
  expect(name, sums, 2, [](int i) { return i ? 99 : 3 * 4950; });
}

int main() {
  MATH(sin, 1e30, 1e300) MATH(cos, 1e30, 1e300) MATH(tan, 1e30, 1e300) MATH(atan, 1e30, 1e300)
  MATH(exp, 80, 700) MATH(log, 1e30, 1e300) MATH(log1p, 1e30, 1e300) MATH(tanh, 80, 700)
  MATH(sqrt, 1e30, 1e300) MATH(rsqrt, 1e30, 1e300) MATH(cbrt, 1e30, 1e300) MATH(erf, 10, 10)
  MATH(round, 1e9, 1e18) MATH(asin, 2, 2)

  double* result = managed<double>(1);
  IS(powf(in(2.f), in(10.f)), 1024)
  IS(fmod(in(1e17), in(7.0)), 5)
  IS(roundf(__sinf(in(0.5235988f)) * 1000 + __expf(in(0.f)) + __log2f(in(8.f))), 504)
  IS(__saturatef(in(1.5f)), 1)
  IS(1 / fminf(in(0.f), in(-0.f)), -INFINITY)
  IS(fmaxf(in(NAN), in(2.f)), 2)
  IS(__ocml_add_rtp_f32(in(1.f), in(1e-20f)), 1 + 0x1p-23)
  IS(__ocml_mul_rtz_f32(in(3.f), in(1 / 3.f)) + in(1e-20f), 1)
  IS(__ocml_fma_rtn_f64(in(1.0), in(1.0), in(-1e-40)), 1 - 0x1p-53)
  IS((int)in(1e20f), INT_MAX)
  IS((unsigned)in(-5.f), 0)
  IS((int)in(NAN), 0)
  IS((in(in(7) / in(0)), in(in(INT_MIN) % in(-1)), in(-7) / in(2)), -3)

  IS(__half2float(__hadd(__float2half(in(2048.f)), __float2half(in(3.f)))), 2052)
  IS(__half2float(__hfma(__float2half(in(683.f)), __float2half(in(3.f)), __float2half(in(0x1p-20f)))), 2050)
  IS(__high2float(__hmul2(__floats2half2_rn(1, in(1.5f)), __floats2half2_rn(2, in(3.f)))), 4.5)
  IS(__half2float(__float2half_rz(in(2051.f))), 2050)
  IS(__half2float(hsqrt(__float2half(in(9.f))) / hexp2(__float2half(in(1.f)))), 1.5)
  IS(__bfloat162float(__float2bfloat16(in(259.f))), 260)
  IS(__bfloat162float(__hmul(__float2bfloat16(in(3.f)), __float2bfloat16(in(87.f)))), 260)
  IS((float)(__bf16)in(257.00000001), 258)

  IS(__builtin_amdgcn_perm(in(0x80776655u), in(0x44332211u), in(0x0b0c0500u)), 0xff006611u)
  IS(__builtin_amdgcn_alignbyte(in(0x88776655u), in(0x44332211u), in(1)), 0x55443322)
  IS(__funnelshift_r(in(0x44332211u), in(0x88776655u), in(36)), 0x54433221)
  IS(__builtin_amdgcn_ubfe(in(0xabcd), in(4), in(8)), 0xbc)
  IS((int)__builtin_amdgcn_sbfe(in(0xabcd), in(4), in(8)), -0x44)
  IS(__builtin_amdgcn_sad_u8(in(0x01ff0510u), in(0x03000a10u), in(100)), 362)
  IS(amd_mixed_dot(make_char4(in(-1), 2, -3, 4), make_char4(5, 6, in(7), -8), in(100), false), 54)
  IS(amd_mixed_dot(make_uchar4(in(255), 2, 3, 4), make_uchar4(255, 6, in(7), 8), in(UINT_MAX - 9), true), UINT_MAX)
  IS(__mul24(in(0x01fffffe), in(3)) + __popc(in(255)) + __clz(in(1)) + __brev(in(1u << 31)), 34)
  IS(clock64() > 0 && wall_clock64() > 0, 1)

  check_atomics<int>("int atomics");
  check_atomics<u64>("64-bit atomics");
  check_atomics<float>("float atomics");
  check_atomics<double>("double atomics");
  unsigned* words = managed<unsigned>(2);
  __half2* pair = managed<__half2>(1);
  *result = words[0] = words[1] = 0;
  *pair = __floats2half2_rn(0, 0);
  more_atomics<<<2, 100>>>(words, result, pair);
  report("other atomics", words[0] == 200 % 7 && words[1] == 400 && *result == 100 && __high2float(*pair) == 400);
}
