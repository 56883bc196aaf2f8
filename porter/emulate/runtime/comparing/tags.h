// What kind of value a byte of the original's memory belongs to. nvidia/tags.py works these out.
#pragma once
#include "program.h"

namespace porter {

// A byte that the host gave, or that nothing wrote, has none.
constexpr u8 kHalf = 1, kBfloat = 2, kSingle = 4, kDouble = 8;
constexpr u8 kRounded = 16, kMoved = 32, kStored = 64, kTimed = 128;

void tag_bytes(u64 address, u32 size, u8 tag);

}  // namespace porter
