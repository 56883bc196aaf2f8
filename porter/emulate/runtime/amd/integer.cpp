// Integer instructions, as AMD's instruction set manuals define them.
#include <algorithm>
#include <cstdlib>

#include "program.h"

namespace porter {
namespace {

i64 part(u32 word, u32 index, u32 bits, bool is_signed) {
  const u32 top = word << (32 - bits * (index + 1));
  return is_signed ? i64{static_cast<i32>(top) >> (32 - bits)} : i64{top >> (32 - bits)};
}

i64 dot(u32 a, bool a_signed, u32 b, bool b_signed, u32 parts) {
  i64 sum = 0;
  for (u32 i = 0; i < parts; i++)
    sum += part(a, i, 32 / parts, a_signed) * part(b, i, 32 / parts, b_signed);
  return sum;
}

u32 to_signed(i64 sum, bool clamp) {
  return clamp ? std::clamp<i64>(sum, INT32_MIN, INT32_MAX) : sum;
}
u32 to_unsigned(i64 sum, bool clamp) { return clamp ? std::min<i64>(sum, UINT32_MAX) : sum; }

u32 sum_of_differences(u32 a, u32 b, u32 parts, bool skip_zeros) {
  u32 sum = 0;
  for (u32 i = 0; i < parts; i++) {
    const i64 reference = part(b, i, 32 / parts, false);
    if (reference || !skip_zeros) sum += std::abs(part(a, i, 32 / parts, false) - reference);
  }
  return sum;
}

u64 quad_differences(u64 a, u32 b, u64 sums, bool skip_zeros) {
  u64 result = 0;
  for (u32 i = 0; i < 4; i++)
    result |=
        u64{static_cast<u16>(sum_of_differences(a >> 8 * i, b, 4, skip_zeros) + (sums >> 16 * i))}
        << 16 * i;
  return result;
}

}  // namespace

INTRINSIC u32 porter_perm(u32 high, u32 low, u32 selectors) {
  const u64 bytes = u64{high} << 32 | low;
  u32 result = 0;
  for (u32 shift = 0; shift < 32; shift += 8) {
    const u8 selector = selectors >> shift;
    u8 byte = selector == 12 ? 0 : 0xff;
    if (selector < 8)
      byte = bytes >> 8 * selector;
    else if (selector < 12)
      byte = -(bytes >> (16 * (selector - 8) + 15) & 1);  // a sign, repeated
    result |= u32{byte} << shift;
  }
  return result;
}

INTRINSIC u32 porter_alignbit(u32 high, u32 low, u32 bits) {
  return (u64{high} << 32 | low) >> (bits & 31);
}
INTRINSIC u32 porter_alignbyte(u32 high, u32 low, u32 bytes) {
  return porter_alignbit(high, low, 8 * bytes);
}

INTRINSIC u32 porter_ubfe_i32(u32 value, u32 offset, u32 width) {
  return value >> (offset & 31) & ((1u << (width & 31)) - 1);
}

INTRINSIC i32 porter_sbfe_i32(i32 value, u32 offset, u32 width) {
  return width & 31 ? part(value >> (offset & 31), 0, width & 31, true) : 0;
}

INTRINSIC i32 porter_sffbh_i32(i32 value) {
  return value == 0 || value == -1 ? -1 : __builtin_clz(value < 0 ? ~value : value);
}

INTRINSIC u32 porter_lerp(u32 a, u32 b, u32 round) {
  u32 result = 0;
  for (u32 i = 0; i < 4; i++)
    result |= (part(a, i, 8, false) + part(b, i, 8, false) + (round >> 8 * i & 1)) / 2 << 8 * i;
  return result;
}

INTRINSIC u64 porter_mul_u24(u32 a, u32 b) { return part(a, 0, 24, false) * part(b, 0, 24, false); }
INTRINSIC i64 porter_mul_i24(u32 a, u32 b) { return part(a, 0, 24, true) * part(b, 0, 24, true); }
INTRINSIC u32 porter_mulhi_u24(u32 a, u32 b) { return porter_mul_u24(a, b) >> 32; }
INTRINSIC i32 porter_mulhi_i24(u32 a, u32 b) { return porter_mul_i24(a, b) >> 32; }

INTRINSIC u32 porter_sad_u8(u32 a, u32 b, u32 c) { return sum_of_differences(a, b, 4, false) + c; }
INTRINSIC u32 porter_sad_hi_u8(u32 a, u32 b, u32 c) {
  return (sum_of_differences(a, b, 4, false) << 16) + c;
}
INTRINSIC u32 porter_sad_u16(u32 a, u32 b, u32 c) { return sum_of_differences(a, b, 2, false) + c; }
INTRINSIC u32 porter_msad_u8(u32 a, u32 b, u32 c) { return sum_of_differences(a, b, 4, true) + c; }
INTRINSIC u64 porter_qsad_pk_u16_u8(u64 a, u32 b, u64 c) {
  return quad_differences(a, b, c, false);
}
INTRINSIC u64 porter_mqsad_pk_u16_u8(u64 a, u32 b, u64 c) {
  return quad_differences(a, b, c, true);
}

INTRINSIC u32 porter_sdot2(u32 a, u32 b, i32 c, u32 clamp) {
  return to_signed(dot(a, true, b, true, 2) + c, clamp);
}
INTRINSIC u32 porter_sdot4(u32 a, u32 b, i32 c, u32 clamp) {
  return to_signed(dot(a, true, b, true, 4) + c, clamp);
}
INTRINSIC u32 porter_sdot8(u32 a, u32 b, i32 c, u32 clamp) {
  return to_signed(dot(a, true, b, true, 8) + c, clamp);
}
INTRINSIC u32 porter_udot2(u32 a, u32 b, u32 c, u32 clamp) {
  return to_unsigned(dot(a, false, b, false, 2) + c, clamp);
}
INTRINSIC u32 porter_udot4(u32 a, u32 b, u32 c, u32 clamp) {
  return to_unsigned(dot(a, false, b, false, 4) + c, clamp);
}
INTRINSIC u32 porter_udot8(u32 a, u32 b, u32 c, u32 clamp) {
  return to_unsigned(dot(a, false, b, false, 8) + c, clamp);
}

INTRINSIC u32 porter_sudot4(u32 a_signed, u32 a, u32 b_signed, u32 b, i32 c, u32 clamp) {
  return to_signed(dot(a, a_signed, b, b_signed, 4) + c, clamp);
}

INTRINSIC u32 porter_sudot8(u32 a_signed, u32 a, u32 b_signed, u32 b, i32 c, u32 clamp) {
  return to_signed(dot(a, a_signed, b, b_signed, 8) + c, clamp);
}

INTRINSIC u32 porter_cvt_pk_u16(u32 low, u32 high) {
  return std::min(high, 0xffffu) << 16 | std::min(low, 0xffffu);
}

INTRINSIC u32 porter_cvt_pk_i16(i32 low, i32 high) {
  auto narrow = [](i32 value) -> u32 {
    return static_cast<u16>(std::clamp<i32>(value, INT16_MIN, INT16_MAX));
  };
  return narrow(high) << 16 | narrow(low);
}

}  // namespace porter
