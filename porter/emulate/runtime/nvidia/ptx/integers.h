// PTX's integer and bit instructions, but for those that are one C++ operator.
#pragma once
#include "numbers.h"

namespace porter::ptx {

template <class T>
PTX T high_product(T a, T b) {
  if constexpr (sizeof(T) < 8) return u64(a) * u64(b) >> width<T>;
  return u128(a) * u128(b) >> 64;
}

// The manual leaves these two open for a divisor of 0.
template <class T>
PTX T quotient(T a, T b) {
  return b == 0 ? T(-1) : is_signed<T> && b == T(-1) ? T(-a) : T(a / b);
}

template <class T>
PTX T remainder(T a, T b) {
  return b == 0 ? T(-1) : is_signed<T> && b == T(-1) ? T(0) : T(a % b);
}

template <class T>
PTX T least(T a, T b) {
  return a < b ? a : b;
}

template <class T>
PTX T greatest(T a, T b) {
  return a > b ? a : b;
}

template <class T>
PTX T distance(T a, T b) {
  return a < b ? b - a : a - b;
}

// T is unsigned.
template <class T>
PTX T add_carry(T a, T b, bool carry_in, bool& carry_out) {
  const u128 sum = u128(a) + b + carry_in;
  carry_out = sum >> width<T>;
  return sum;
}

// The flag is set when nothing is borrowed. The manual says otherwise, but nvcc's own 128-bit
// division counts on this.
template <class T>
PTX T sub_carry(T a, T b, bool carry_in, bool& carry_out) {
  return add_carry<T>(a, ~b, carry_in, carry_out);
}

// `bits` bits of `value` from `position`, extended.
PTX s64 field(u64 value, u32 position, u32 bits, bool is_signed) {
  const u64 top = value << (64 - position - bits);
  return is_signed ? s64(top) >> (64 - bits) : s64(top >> (64 - bits));
}

PTX s64 clamp_to(s128 value, u32 bits, bool is_signed) {
  const s64 high = (s64{1} << (bits - is_signed)) - 1, low = is_signed ? -high - 1 : 0;
  return value < low ? low : value > high ? high : value;
}

template <class T>
PTX T shl(T a, u32 amount) {
  return amount < width<T> ? T(u64(a) << amount) : T(0);
}

template <class T>
PTX T shr(T a, u32 amount) {
  return amount < width<T> ? T(a >> amount) : T(is_signed<T> ? a >> (width<T> - 1) : 0);
}

PTX u32 shf(u32 low, u32 high, u32 amount, bool left, bool clamps) {
  const u64 both = u64{high} << 32 | low;
  amount = clamps ? least(amount, 32u) : amount & 31;
  return left ? both << amount >> 32 : both >> amount;
}

template <class T>
PTX u32 clz(T a) {
  return a ? __builtin_clzll(a) - (64 - width<T>) : width<T>;
}

template <class T>
PTX u32 bfind(T a, bool as_shift) {
  const u64 value = is_signed<T> && s64(a) < 0 ? ~a : a;
  if (!value) return -1;
  const u32 place = 63 - __builtin_clzll(value);
  return as_shift ? width<T> - 1 - place : place;
}

template <class T>
PTX T brev(T a) {
  u64 x = __builtin_bswap64(a);
  x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  return x >> (64 - width<T>);
}

inline u32 fns(u32 mask, u32 base, s32 offset) {
  if (offset == 0) return base < 32 && mask >> base & 1 ? base : -1;
  s64 left = offset < 0 ? -s64{offset} : offset;
  for (u32 place = base; place < 32; place += offset < 0 ? -1 : 1)
    if (mask >> place & 1 && --left == 0) return place;
  return -1;
}

template <class T>
PTX T bfe(T a, u32 position, u32 length) {
  position &= 0xff, length &= 0xff;
  if (!length) return 0;
  if (position >= width<T>) return shr(a, position);
  return field(a, position, least(length, width<T> - position), is_signed<T>);
}

template <class T>
PTX T bfi(T inserted, T base, u32 position, u32 length) {
  const T mask = shl(T(~shl(T(-1), length & 0xff)), position & 0xff);
  return (base & ~mask) | (shl(inserted, position & 0xff) & mask);
}

template <class T>
PTX T szext(T a, u32 bits, bool clamps) {
  bits = clamps ? least(bits, 32u) : bits & 31;
  return bits ? field(a, 0, bits, is_signed<T>) : 0;
}

PTX u32 bmsk(u32 position, u32 length, bool clamps) {
  if (!clamps) position &= 31, length &= 31;
  return shl(~shl(~0u, length), position);
}

PTX u32 lop3(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
#pragma GCC unroll 8
  for (u32 row = 0; row < 8; row++)
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

PTX u32 prmt(u32 low, u32 high, u32 selectors) {
  const u64 bytes = u64{high} << 32 | low;
  u32 result = 0;
#pragma GCC unroll 4
  for (u32 i = 0; i < 4; i++) {
    const u32 selector = selectors >> 4 * i;
    const s8 byte = bytes >> 8 * (selector & 7);
    result |= u32{u8(selector & 8 ? byte >> 7 : byte)} << 8 * i;
  }
  return result;
}

}  // namespace porter::ptx
