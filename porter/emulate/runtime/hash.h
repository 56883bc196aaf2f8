#pragma once
#include <cstring>

#include "program.h"

namespace porter {

// Tells states apart. It is not for keys that someone else chooses.
struct Hash {
  u64 value = 1;

  void add(u64 word) {
    value = (value ^ word) * 0x9e3779b97f4a7c15;
    value ^= value >> 29;
  }

  // Four strands at once keep the CPU's multiplier busy.
  void add(const char* start, const char* end) {
    Hash strands[4];
    for (u64 words[4]; end - start >= 32; start += 32) {
      memcpy(words, start, 32);
      for (int i = 0; i < 4; i++) strands[i].add(words[i]);
    }
    for (Hash strand : strands) add(strand.value);
    while (start < end) add(*start++);
  }
};

}  // namespace porter
