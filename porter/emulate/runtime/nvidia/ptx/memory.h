// PTX's loads, stores and atomics. All state spaces lie in the one address space of the host.
#pragma once
#include "integers.h"

namespace porter::ptx {

[[noreturn]] void misaligned(u64 address, u32 size);

PTX u64 aligned(u64 address, u32 size) {
  if (__builtin_expect(address % size, 0)) misaligned(address, size);
  return address;
}

template <class T>
PTX T get(u64 address) {
  T value;
  __builtin_memcpy(&value, reinterpret_cast<void*>(address), sizeof value);
  return value;
}

template <class T>
PTX void put(u64 address, T value) {
  __builtin_memcpy(reinterpret_cast<void*>(address), &value, sizeof value);
}

PTX u32 atomic_inc(u32 old, u32 bound) { return old >= bound ? 0 : old + 1; }
PTX u32 atomic_dec(u32 old, u32 bound) { return old == 0 || old > bound ? bound : old - 1; }

// The copy is done at once, which is one of the times that cp.async allows.
PTX void copy_async(u64 to, u64 from, u32 size, u32 given) {
  __builtin_memset(reinterpret_cast<void*>(aligned(to, size)), 0, size);
  if (given)
    __builtin_memcpy(reinterpret_cast<void*>(to), reinterpret_cast<void*>(aligned(from, size)),
                     least(given, size));
}

// The manual leaves the 64 bits of an mbarrier opaque. An arrival's token is a copy of them.
struct Mbarrier {
  u64 pending : 31, expected : 31, phase : 1;
};

PTX void mbarrier_init(u64 address, u32 count) { put(address, Mbarrier{count, count, 0}); }

inline u64 mbarrier_arrive(u64 address, u32 count, bool drops) {
  const u64 token = get<u64>(address);
  Mbarrier barrier = get<Mbarrier>(address);
  if (drops) barrier.expected -= count;
  barrier.pending -= count;
  if (!barrier.pending) barrier.pending = barrier.expected, barrier.phase ^= 1;
  put(address, barrier);
  return token;
}

PTX bool mbarrier_is_past(u64 address, u32 parity) {
  return get<Mbarrier>(address).phase != (parity & 1);
}

// system_calls.cpp. The first parameter is the result's address.
void system_vprintf(u64 result, u64 format, u64 packed);
void system_malloc(u64 result, u64 size);
void system_free(u64, u64 address);
void system_assertfail(u64, u64 condition, u64 file, u64 line, u64 function, u64);

}  // namespace porter::ptx
