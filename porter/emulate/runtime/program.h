// What the device code tells the runtime about itself. program.py writes these tables.
#pragma once
#include <cstddef>
#include <cstdint>

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i32 = int32_t;
using i64 = int64_t;

// A function that device code calls by its plain name.
#define INTRINSIC extern "C"

namespace porter {

struct Span {
  char* start;
  u64 size;
};

struct Kernel {
  const char* name;
  void (*entry)(void** arguments);
  const Span* shared;  // the __shared__ variables that it can reach
  u32 shared_count;
  u32 shared_bytes;
  char* dynamic_shared;
  Span zeroed_shared;  // the driver's own, which each block finds cleared
  u32 max_threads;
  bool synchronises;  // false: no thread ever waits for another
  u32 argument_count;
  u64 dereferenced;  // a bit for each argument that is a pointer and is used only to reach memory
};

struct Symbol {
  const char* name;  // null ends the table
  void* address;     // a variable, or a Kernel
  u64 size;          // 0 for a kernel
  u64 unit;          // the source file's number
};

struct Program {
  const char* arch;
  const Symbol* symbols;
  Span shared_window;  // all __shared__ memory lies in here
  u32 wavefront;
  u32 shared_limit;
};

// Fresh memory holds this: huge as an integer, a float and a double.
constexpr int kJunk = 0xcd;
constexpr u64 kJunkWord = u64{0x0101010101010101} * kJunk;

}  // namespace porter

extern "C" const porter::Program porter_program;
