// PTX's types, and conversions between them. From NVIDIA's "Parallel Thread Execution ISA".
// The headers in this folder are compiled with each program, so they include no standard ones.
#pragma once
#include "program.h"

#define PTX [[gnu::always_inline]] inline

namespace porter::ptx {

using s8 = int8_t;
using s16 = int16_t;
using s32 = int32_t;
using s64 = int64_t;
using s128 = __int128;
using u128 = unsigned __int128;
using f32 = float;
using f64 = double;
using pred = bool;

// A format that the host cannot compute in. Its value lies in the top `1 + E + M` bits.
template <class Bits, int E, int M, bool kHasInfinity = true>
struct Narrow {
  Bits bits;
};

using f16 = Narrow<u16, 5, 10>;
using bf16 = Narrow<u16, 8, 7>;
using tf32 = Narrow<u32, 8, 10>;
using e5m2 = Narrow<u8, 5, 2>;
using e4m3 = Narrow<u8, 4, 3, false>;

enum Round { rn, rna, rz, rm, rp };

template <class T>
constexpr bool is_signed = T(-1) < T(0);
template <class T>
constexpr u32 width = 8 * sizeof(T);
template <class T>
constexpr T highest = is_signed<T> ? T((u64{1} << (width<T> - 1)) - 1) : T(-1);
template <class T>
constexpr T lowest = is_signed<T> ? T(-highest<T> - 1) : T(0);

template <class To, class From>
PTX To bits(From value) {
  return __builtin_bit_cast(To, value);
}

template <class T>
PTX T clamp(s128 value) {
  return value < lowest<T> ? lowest<T> : value > highest<T> ? highest<T> : T(value);
}

template <class F>
struct Format;

template <class Bits, int E, int M, bool kHasInfinity>
struct Format<Narrow<Bits, E, M, kHasInfinity>> {
  using F = Narrow<Bits, E, M, kHasInfinity>;
  static constexpr int kUnused = width<Bits> - 1 - E - M, kLeastExponent = 2 - (1 << (E - 1));
  static constexpr u32 kSign = 1u << (E + M), kNaN = kSign - 1;
  static constexpr u32 kLargest = (kHasInfinity ? kSign - (1 << M) : kNaN) - 1;

  PTX static f64 widen(F value) {
    const u32 code = value.bits >> kUnused, magnitude = code & kNaN;
    const int exponent = magnitude >> M ? (magnitude >> M) - 1 : 0;
    f64 wide =
        (magnitude - (exponent << M)) * bits<f64>(u64(1023 + kLeastExponent + exponent - M) << 52);
    if (magnitude > kLargest)
      wide = kHasInfinity && magnitude == kLargest + 1 ? __builtin_inf() : __builtin_nan("");
    return bits<f64>(bits<u64>(wide) | u64(code >> (E + M)) << 63);
  }

  static inline F narrow(f64 value, Round mode, bool stays_finite) {
    if (value != value) return {Bits(kNaN << kUnused)};
    const u64 raw = bits<u64>(value);
    const bool negative = raw >> 63, away = mode == (negative ? rm : rp);
    const int exponent = int(raw >> 52 & 0x7ff) - 1023, below = kLeastExponent - exponent;
    const u64 mantissa = (raw << 12 >> 12) | u64{exponent > -1023} << 52;
    const int dropped = below > M + 11 ? 63 : 52 - M + (below > 0 ? below : 0);
    const u64 kept = mantissa >> dropped, rest = mantissa - (kept << dropped);
    const u64 half = u64{1} << (dropped - 1);
    const bool up = mode == rn    ? rest + (kept & 1) > half
                    : mode == rna ? rest >= half
                                  : rest && away;
    u64 code = (u64(below < 0 ? -below : 0) << M) + kept + up;
    if (code > kLargest)
      code = kLargest + (!stays_finite && (mode <= rna || away || exponent == 1024));
    return {Bits((code | (negative ? kSign : 0)) << kUnused)};
  }
};

template <>
struct Format<f32> {
  PTX static f64 widen(f32 value) { return value; }
  PTX static f32 narrow(f64 value, Round mode, bool) {
    return mode == rn ? f32(value)
                      : bits<f32>(Format<Narrow<u32, 8, 23>>::narrow(value, mode, false));
  }
};

template <>
struct Format<f64> {
  PTX static f64 widen(f64 value) { return value; }
  PTX static f64 narrow(f64 value, Round, bool) { return value; }
};

template <class F>
PTX f64 widen(F value) {
  return Format<F>::widen(value);
}

template <class F>
PTX F narrow(f64 value, Round mode = rn, bool stays_finite = false) {
  return Format<F>::narrow(value, mode, stays_finite);
}

// The neighbour of `nearest` that lies in the direction of `error`.
PTX f64 toward(f64 nearest, f64 error) {
  return bits<f64>(bits<u64>(nearest) + ((error > 0) == (nearest > 0) ? 1 : -1));
}

// An inexact value with its last bit set rounds to any narrower format as the exact one would.
PTX f64 to_odd(f64 nearest, f64 error) {
  return (error > 0 || error < 0) && !(bits<u64>(nearest) & 1) ? toward(nearest, error) : nearest;
}

template <class F, class Integer>
PTX F from_integer(Integer value, Round mode) {
  if constexpr (__is_same(F, f32) || __is_same(F, f64))
    if (mode == rn) return F(value);
  const f64 nearest = value, error = sizeof value < 8 ? 0 : s64(value - s128(nearest));
  if constexpr (__is_same(F, f64)) {
    const bool is_down = mode == rm || (mode == rz && value > 0);
    return (is_down ? error < 0 : error > 0) ? toward(nearest, error) : nearest;
  }
  return narrow<F>(to_odd(nearest, error), mode);
}

PTX f64 whole(f64 value, Round mode) {
  return mode == rn   ? __builtin_rint(value)
         : mode == rz ? __builtin_trunc(value)
         : mode == rm ? __builtin_floor(value)
                      : __builtin_ceil(value);
}

template <class Integer, class F>
PTX Integer to_integer(F source, Round mode) {
  const f64 value = whole(widen(source), mode);
  if (value != value)
    return sizeof(F) == 8 || sizeof(Integer) == 8 ? Integer(u64{1} << (width<Integer> - 1)) : 0;
  if (value <= f64(lowest<Integer>)) return lowest<Integer>;
  return value >= f64(highest<Integer>) ? highest<Integer> : Integer(value);
}

}  // namespace porter::ptx
