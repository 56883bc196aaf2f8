// What the retargeted device code tells the runtime about itself. tables.py writes these.
#pragma once
#include <cstddef>
#include <cstdint>

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i32 = int32_t;
using i64 = int64_t;

// A function that device code calls. intrinsics.py reads the signatures that follow this word:
// llvm.amdgcn.a.b.f32 is answered by porter_a_b_f32 or, failing that, by porter_a_b.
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
  u32 max_threads;
  u32 synchronises;  // 0: no thread ever waits for another
  u32 argument_count;
  u64 dereferenced;  // a bit for each argument that is a pointer and is used only to reach memory
};

struct Symbol {
  const char* name;
  void* address;  // a variable, or a Kernel
  u64 size;       // 0 for a kernel
  u64 unit;       // the source file's number
};

struct Program {
  const char* arch;
  const char* product;
  const Symbol* const* symbols;  // ends with null
  Span shared_window;            // all __shared__ memory lies in here
  char* dynamic_shared;
  u32 wavefront;
  u32 shared_limit;
};

// Fresh memory holds this: huge as an integer, a float and a double.
constexpr int kJunk = 0xcd;

}  // namespace porter

extern "C" const porter::Program porter_program;
