// Device memory: the host's own, between pages that fault.
#pragma once
#include <vector>

#include "program.h"

namespace porter {

enum class Kind { Device, Managed, Pinned, Registered, Heap, Variable };

struct Allocation : Span {
  Kind kind;
  bool guarded;
};

// Zeroed pages with a gap on each side. Null if there are none left.
char* map_guarded(u64 size);

// Junk-filled memory that ends as close to a gap as its alignment allows. Null if there is none
// left.
char* allocate(u64 size, Kind kind);

// Makes memory known that came from elsewhere.
void adopt(Span span, Kind kind);

// False unless `start` begins an allocation.
bool release(void* start);

// The allocation that holds this address, or null.
const Allocation* find_allocation(const void* address);

std::vector<Span> device_memory();

// A GPU cannot reach the host's heap and stack. For a pointer into them this gives an address that
// faults; any other pointer comes back as it is.
void* as_seen_by_device(void* pointer);

// An allocation whose padding has been written to since the last call, or null.
const Allocation* find_overrun();

// Says where a faulting address lies, such as "is 4 bytes past the end of ...".
void describe_address(const char* address, char* text, size_t size);

}  // namespace porter
