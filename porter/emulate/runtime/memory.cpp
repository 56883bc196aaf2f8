#include "memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

#include "failure.h"
#include "machine.h"

namespace porter {
namespace {

constexpr u64 kGapBytes = 1 << 20;
constexpr u64 kAlignment = 256;
// Past this many, allocations come from malloc, so that the process keeps some mappings to spare.
constexpr size_t kMaxGuarded = 8192;

// Never destroyed: the program's own destructors may still free memory.
std::map<const char*, Allocation>& allocations() {
  static auto& all = *new std::map<const char*, Allocation>;
  return all;
}

// The latest frees, to explain a fault.
Span freed[256];
size_t freed_count = 0;

u64 round_up(u64 size, u64 unit) { return (size + unit - 1) / unit * unit; }
u64 whole_pages(u64 size) { return round_up(size, sysconf(_SC_PAGESIZE)); }
u64 padding_before(u64 size) { return whole_pages(size) - round_up(size, kAlignment); }

}  // namespace

char* map_guarded(u64 size) {
  void* all = mmap(nullptr, size + 2 * kGapBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (all == MAP_FAILED) return nullptr;
  char* start = static_cast<char*>(all) + kGapBytes;
  if (mprotect(start, size, PROT_READ | PROT_WRITE) == 0) return start;
  munmap(all, size + 2 * kGapBytes);
  return nullptr;
}

char* allocate(u64 size, Kind kind) {
  if (size > static_cast<u64>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE)) return nullptr;
  const bool guarded = kind != Kind::Heap && allocations().size() < kMaxGuarded;
  const u64 length = guarded ? whole_pages(size) : round_up(size, kAlignment);
  char* start = guarded ? map_guarded(length) : static_cast<char*>(aligned_alloc(kAlignment, length));
  if (!start) return nullptr;
  memset(start, kJunk, length);
  if (guarded) start += padding_before(size);
  allocations()[start] = {{start, size}, kind, guarded};
  return start;
}

void adopt(Span span, Kind kind) { allocations()[span.start] = {span, kind, false}; }

bool release(void* start) {
  auto found = allocations().find(static_cast<char*>(start));
  if (found == allocations().end()) return false;
  const Allocation& old = found->second;
  if (old.guarded) {  // its addresses stay reserved, so that a later use faults
    mmap(old.start - padding_before(old.size), whole_pages(old.size), PROT_NONE,
         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    freed[freed_count++ % std::size(freed)] = old;
  } else if (old.kind != Kind::Registered && old.kind != Kind::Variable) {
    free(start);
  }
  allocations().erase(found);
  return true;
}

const Allocation* find_allocation(const void* address) {
  auto after = allocations().upper_bound(static_cast<const char*>(address));
  if (after == allocations().begin()) return nullptr;
  const Allocation& before = std::prev(after)->second;
  return address < before.start + before.size ? &before : nullptr;
}

std::vector<Span> device_memory() {
  std::vector<Span> spans;
  for (auto& [start, allocation] : allocations()) spans.push_back(allocation);
  for (auto symbol = porter_program.symbols; *symbol; symbol++)
    spans.push_back({static_cast<char*>((*symbol)->address), (*symbol)->size});
  return spans;
}

void describe_address(const char* address, char* text, size_t size) {
  auto within = [&](const char* start, u64 length) { return static_cast<u64>(address - start) < length; };
  auto say = [&](const char* format, size_t first = 0, size_t second = 0) {
    snprintf(text, size, format, first, second);
  };
  if (within(nullptr, 1 << 16)) return say("is a null pointer, or near one");
  const char* stack = running.lane->fiber.stack.start;
  if (stack && within(stack - kGapBytes, kGapBytes)) return say("is past the end of the thread's stack");
  for (Span old : freed)
    if (within(old.start, old.size)) return say("is in an allocation of %zu bytes that has been freed", old.size);
  for (auto& [start, allocation] : allocations()) {
    if (!allocation.guarded) continue;
    const char* end = start + allocation.size;
    if (within(end, kGapBytes))
      return say("is %zu bytes past the end of an allocation of %zu bytes", address - end, allocation.size);
    if (within(start - kGapBytes, kGapBytes))
      return say("is %zu bytes before an allocation of %zu bytes", start - address, allocation.size);
  }
  say("is in no memory that the kernel may use in this way");
}

INTRINSIC void* porter_heap_allocate(u64 size) { return size ? allocate(size, Kind::Heap) : nullptr; }

INTRINSIC void porter_heap_free(void* address) {
  if (address && !release(address)) fail(Failure::MemoryFault, "free(%p) of memory that is not allocated", address);
}

}  // namespace porter
