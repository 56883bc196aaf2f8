// PTX's floating-point instructions.
#pragma once
#include "numbers.h"

namespace porter::ptx {

template <class F>
constexpr bool is_native = __is_same(F, f32) || __is_same(F, f64);

enum class Operation { Fma, Multiply, Divide, Root };
f64 directed(Operation operation, Round mode, f64 a, f64 b = 0, f64 c = 0);

PTX f32 ftz(f32 a) { return bits<u32>(a) & 0x7f800000 ? a : bits<f32>(bits<u32>(a) & 1u << 31); }
PTX f64 ftz(f64 a) { return bits<u64>(a) << 1 >> 53 ? a : bits<f64>(bits<u64>(a) >> 63 << 63); }
PTX f16 ftz(f16 a) { return a.bits & 0x7c00 ? a : f16{u16(a.bits & 0x8000)}; }
PTX bf16 ftz(bf16 a) { return a.bits & 0x7f80 ? a : bf16{u16(a.bits & 0x8000)}; }

template <class F>
PTX F sat(F a) {
  return widen(a) > 1 ? narrow<F>(1) : widen(a) > 0 ? a : narrow<F>(0);
}

template <class F>
PTX F relu(F a) {
  return widen(a) <= 0 ? narrow<F>(0) : a;
}

PTX f32 neg(f32 a) { return -a; }
PTX f64 neg(f64 a) { return -a; }
PTX f32 abs(f32 a) { return __builtin_fabsf(a); }
PTX f64 abs(f64 a) { return __builtin_fabs(a); }
template <int E, int M>
PTX Narrow<u16, E, M> neg(Narrow<u16, E, M> a) {
  return {u16(a.bits ^ 0x8000)};
}
template <int E, int M>
PTX Narrow<u16, E, M> abs(Narrow<u16, E, M> a) {
  return {u16(a.bits & 0x7fff)};
}

template <class F>
PTX bool is_negative(F a) {
  return __builtin_signbit(widen(a));
}

template <class F>
PTX F copysign(F sign, F magnitude) {
  return is_negative(sign) ? neg(abs(magnitude)) : abs(magnitude);
}

// A double holds the product of two narrower values exactly, and the error of their sum.
template <class F>
PTX F round_sum(f64 a, f64 b, Round mode) {
  const f64 sum = mode == rm ? -(-a - b) : a + b;  // only that mode makes -0 of opposites
  const f64 part = sum - a, error = (a - (sum - part)) + (b - part);
  return narrow<F>(to_odd(sum, error), mode);
}

template <class F>
PTX F fma(F a, F b, F c, Round mode) {
  if constexpr (__is_same(F, f64))
    return mode == rn ? __builtin_fma(a, b, c) : directed(Operation::Fma, mode, a, b, c);
  if constexpr (__is_same(F, f32))
    if (mode == rn) return __builtin_fmaf(a, b, c);
  return round_sum<F>(widen(a) * widen(b), widen(c), mode);
}

template <class F>
PTX F add(F a, F b, Round mode) {
  if constexpr (is_native<F>)
    return mode == rn ? a + b : fma(a, F(1), b, mode);
  else
    return round_sum<F>(widen(a), widen(b), mode);
}

template <class F>
PTX F sub(F a, F b, Round mode) {
  if constexpr (is_native<F>)
    if (mode == rn) return a - b;
  return add(a, neg(b), mode);
}

template <class F>
PTX F mul(F a, F b, Round mode) {
  if constexpr (is_native<F>)
    if (mode == rn) return a * b;
  if constexpr (__is_same(F, f64)) return directed(Operation::Multiply, mode, a, b);
  return narrow<F>(widen(a) * widen(b), mode);
}

// A quotient or a root of singles is never so near a single that a double would hide it.
template <class F>
PTX F div(F a, F b, Round mode) {
  if (mode == rn) return a / b;
  return sizeof(F) == 8 ? directed(Operation::Divide, mode, a, b) : narrow<F>(f64(a) / b, mode);
}

template <class F>
PTX F sqrt(F a, Round mode) {
  if (mode == rn) return sizeof(F) == 8 ? __builtin_sqrt(a) : __builtin_sqrtf(a);
  return sizeof(F) == 8 ? directed(Operation::Root, mode, a) : narrow<F>(__builtin_sqrt(a), mode);
}

template <class F>
PTX F rcp(F a, Round mode) {
  return div(F(1), a, mode);
}

// A NaN loses to a number unless `keeps_nan`, and -0 is less than +0.
template <class F>
PTX F extreme(F a, F b, bool greater, bool keeps_nan) {
  const f64 x = widen(a), y = widen(b);
  if (x < y || x > y) return (x > y) == greater ? a : b;
  if (x == y) return is_negative(a) != greater ? a : b;
  return keeps_nan || (x != x && y != y) ? narrow<F>(__builtin_nan("")) : x != x ? b : a;
}

template <class F>
PTX F xorsign(F a, F b, F magnitude) {
  const bool flips = is_negative(a) != is_negative(b) && widen(magnitude) == widen(magnitude);
  return flips ? neg(magnitude) : magnitude;
}

// The GPU's approximations are good to an ulp or two. Here they are rounded from the exact value:
// to the nearest, or in a run that must differ as another GPU might, toward zero.
#ifdef PORTER_VARIED
constexpr Round kApproximate = rz;
#else
constexpr Round kApproximate = rn;
#endif

#define PTX_APPROXIMATE(name, value)       \
  template <class F>                       \
  PTX F name##_approx(F a) {               \
    const f64 x = widen(a);                \
    return narrow<F>(value, kApproximate); \
  }
PTX_APPROXIMATE(rcp, 1 / x)
PTX_APPROXIMATE(sqrt, __builtin_sqrt(x))
PTX_APPROXIMATE(rsqrt, 1 / __builtin_sqrt(x))
PTX_APPROXIMATE(sin, __builtin_sin(x))
PTX_APPROXIMATE(cos, __builtin_cos(x))
PTX_APPROXIMATE(lg2, __builtin_log2(x))
PTX_APPROXIMATE(ex2, x > 1000 ? __builtin_inf() : __builtin_exp2(x))
PTX_APPROXIMATE(tanh, __builtin_tanh(x))
#undef PTX_APPROXIMATE

PTX f32 div_full(f32 a, f32 b) { return narrow<f32>(f64(a) / b, kApproximate); }
PTX f32 div_approx(f32 a, f32 b) { return abs(b) < 0x1p-126f ? a / b : a * ftz(rcp_approx(b)); }

// With .ftz, the double-precision approximations read and write only the upper word.
PTX f64 upper_word(f64 a) { return bits<f64>(bits<u64>(a) >> 32 << 32); }

template <class F>
PTX bool is_subnormal(F a) {
  return a != 0 && ftz(a) == 0;
}

}  // namespace porter::ptx
